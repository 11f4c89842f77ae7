package engine

import (
	"os"
	"testing"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/props"
	"github.com/dealverify/dealverify/protocol"
)

type Engine struct{ world *model.World }

func New(world protocol.Init) *Engine { return &Engine{model.New(world)} }

func (e *Engine) Handle(m protocol.Message) protocol.Reply {
	reply := e.world.Handle(m)
	switch bug := os.Getenv("BUG"); {
	case bug == "panic" && reply.OK && m.Type() == protocol.TypeRefuse:
		panic("no refusals")
	case bug == "to" && m.Type() == protocol.TypeAccept:
		reply.To = nil
	}
	return reply
}

func TestEngine(t *testing.T) { props.Check(t, New) }

func TestCorpus(t *testing.T) { props.Replay(t, ".", New) }

func FuzzEngine(f *testing.F) { props.Fuzz(f, New) }

func waiving(rule string) props.Option {
	return props.Judging(checker.Options{Known: checker.Known{{Rule: rule}}})
}

func TestNarrow(t *testing.T) {
	props.Check(t, New, waiving("to.participants"), props.Versions(protocol.V03))
	props.Check(t, New, props.Profile(protocol.Profile{Reports: []protocol.ReplyField{protocol.FieldState, protocol.FieldErrorKind, protocol.FieldErrorCode, protocol.FieldEvents, protocol.FieldView}}))
}

func TestMisspelled(t *testing.T) {
	for _, option := range []props.Option{waiving("to.all"), props.Profile(protocol.Profile{Omits: []protocol.Feature{"pools"}}), props.Versions("v3"),
		props.Judging(checker.Options{Demand: []string{"performer_paid"}})} {
		t.Run("", func(t *testing.T) { props.Check(t, New, option) })
	}
}
