package engine

import (
	"errors"
	"flag"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/props"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

type Engine struct{ world *model.World }

// failed is set by the bugs that strike again once shrinking has begun.
var failed bool

func New(world protocol.Init) *Engine {
	if failed && os.Getenv("BUG") == "slow" {
		time.Sleep(500 * time.Millisecond)
	}
	if _, err := os.Stat(flag.Lookup("props.out").Value.String()); failed && err == nil && os.Getenv("BUG") == "exit" {
		os.Exit(9)
	}
	return &Engine{model.New(world)}
}

func (e *Engine) Handle(m protocol.Message) protocol.Reply {
	reply := e.world.Handle(m)
	switch bug := os.Getenv("BUG"); {
	case bug == "panic" && reply.OK && m.Type() == protocol.TypeRefuse:
		panic("no refusals")
	case bug == "to" && m.Type() == protocol.TypeAccept:
		reply.To = nil
	case (bug == "exit" || bug == "slow") && reply.OK && m.Type() == protocol.TypeSettle:
		reply.To, failed = nil, true
	}
	return reply
}

func TestEngine(t *testing.T) { props.Check(t, New) }

// TestTwice fails twice, after another process has saved a failure.
func TestTwice(t *testing.T) {
	time.Sleep(50 * time.Millisecond) // files' times are coarse
	if err := os.WriteFile("../twice.jsonl", []byte("theirs"), 0o600); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		t.Run("", func(t *testing.T) { props.Check(t, New) })
	}
}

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

// useless is an engine, and the options under which it would pass without a floor.
func useless() (func(protocol.Init) protocol.Engine, props.Option) {
	correct := func(world protocol.Init) protocol.Engine { return New(world) }
	rejecting := func(protocol.Init) protocol.Engine { return rejecter{} }
	var all checker.Known
	for _, rule := range model.Rules() {
		all = append(all, checker.Waiver{Rule: rule.ID})
	}
	switch os.Getenv("BUG") {
	case "waived":
		return rejecting, props.Judging(checker.Options{Known: all})
	case "silent":
		return correct, props.Judging(checker.Options{Known: checker.Known{{Rule: "form.well_formed", Silent: true}}})
	case "properties":
		return rejecting, props.Judging(checker.Options{PropertiesOnly: true})
	case "coverage":
		return correct, props.MinCoverage(100)
	}
	return correct, props.MinCoverage(1)
}

type rejecter struct{}

func (rejecter) Handle(protocol.Message) protocol.Reply { return protocol.Reply{} }

func TestStrength(t *testing.T) {
	engine, option := useless()
	terms := protocol.Terms{Checklist: []protocol.Item{{ID: "i", Predicate: protocol.ArtifactPresent, Name: "log"}}, Cash: 1, Expires: 5, Deadline: 5, Version: protocol.V03}
	deal := traces.New(protocol.Init{Version: protocol.V03}, []protocol.Message{protocol.Offer("d", "C", terms), protocol.Accept("d", "A"), protocol.Hold("d", "E", "", 1)})
	dir := t.TempDir()
	if err := traces.Save(dir+"/deal.jsonl", deal); err != nil {
		t.Fatal(err)
	}
	t.Run("Check", func(t *testing.T) { props.Check(t, engine, option) })
	t.Run("Replay", func(t *testing.T) { props.Replay(t, dir, engine, option) })
	t.Run("Judge", func(t *testing.T) { props.Judge(t, engine, deal, option) })
	if os.Getenv("BUG") != "properties" { // a history is judged by the model
		t.Run("Concurrent", func(t *testing.T) {
			props.Concurrent(t, func(world protocol.Init) *locked { return &locked{engine: engine(world)} }, option)
		})
	}
}

func FuzzStrength(f *testing.F) {
	engine, option := useless()
	props.Fuzz(f, engine, option)
}

type locked struct {
	sync.Mutex
	engine protocol.Engine
}

func (l *locked) Handle(m protocol.Message) protocol.Reply {
	runtime.Gosched()
	l.Lock()
	defer l.Unlock()
	return l.engine.Handle(m)
}

// TestDialect's engines follow the dialect that they are given or, with a bug, only its base.
func TestDialect(t *testing.T) {
	dialect := protocol.Preset(protocol.V03)
	dialect.States = map[protocol.State]protocol.State{protocol.Offered: "Open"}
	offer := generators.Generate(generators.Bytes(nil), generators.Config{Version: protocol.V03})
	deal, dir := traces.New(offer.Init, offer.Messages), t.TempDir()
	if err := errors.Join(traces.Save(dir+"/deal.jsonl", deal), os.WriteFile(dir+"/ours.yaml", []byte("states: {Offered: Open}"), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Run("Check", func(t *testing.T) { props.Check(t, inDialect, props.Dialect(dialect)) })
	t.Run("File", func(t *testing.T) { props.Check(t, inDialect, props.DialectFile(dir+"/ours.yaml")) })
	t.Run("Judge", func(t *testing.T) { props.Judge(t, inDialect, deal, props.Dialect(dialect)) })
	t.Run("Replay", func(t *testing.T) { props.Replay(t, dir, inDialect, props.Dialect(dialect)) })
	t.Run("Concurrent", func(t *testing.T) { props.Concurrent(t, inDialect, props.Dialect(dialect)) })
}

func FuzzDialect(f *testing.F) {
	dialect := protocol.Preset(protocol.V03)
	dialect.States = map[protocol.State]protocol.State{protocol.Offered: "Open"}
	props.Fuzz(f, inDialect, props.Dialect(dialect))
}

func inDialect(world protocol.Init) *locked {
	if os.Getenv("BUG") == "base" {
		world.Dialect = nil
	}
	return &locked{engine: New(world)}
}

func TestBadDialect(t *testing.T) {
	odd := protocol.Preset(protocol.V03)
	odd.Rejection = "shrug"
	for _, options := range [][]props.Option{
		{props.Dialect(nil)}, {props.Dialect(odd)}, {props.DialectFile("missing.yaml")}, {props.DialectFile("v0.3"), props.Versions(protocol.V02)},
	} {
		t.Run("", func(t *testing.T) { props.Check(t, New, options...) })
	}
}
