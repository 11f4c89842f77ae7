package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// tamper changes the reply to a message, whose number is from 1.
type tamper func(step int, m protocol.Message, r *protocol.Reply)

type tampered struct {
	world  *model.World
	change tamper
	step   int
}

func (e *tampered) Handle(m protocol.Message) protocol.Reply {
	r := e.world.Handle(m)
	if r.Error != nil {
		r.Error = new(*r.Error) // the model's replies share theirs
	}
	if e.step++; e.change != nil {
		e.change(e.step, m, &r)
	}
	return r
}

// target is the model, with its replies changed.
func target(change tamper) *adapter.InProcess {
	return &adapter.InProcess{New: func(world protocol.Init) protocol.Engine { return &tampered{world: model.New(world), change: change} }}
}

func at(step int, change func(*protocol.Reply)) tamper {
	return func(n int, _ protocol.Message, r *protocol.Reply) {
		if n == step {
			change(r)
		}
	}
}

func published(t *testing.T, id string) Case {
	t.Helper()
	cases := Published()
	i := slices.IndexFunc(cases, func(c Case) bool { return c.ID == id })
	require.GreaterOrEqual(t, i, 0)
	return cases[i]
}

func runAll(t *testing.T, target protocol.Target, cases []Case, known ...checker.Waiver) *Results {
	t.Helper()
	results, err := Run(t.Context(), target, cases, known)
	require.NoError(t, err)
	return results
}

func runOne(t *testing.T, target protocol.Target, c Case, known ...checker.Waiver) Result {
	t.Helper()
	return runAll(t, target, []Case{c}, known...).Results[0]
}

func withStatus(r *Results, status Status) (ids []string) {
	for _, result := range r.Results {
		if result.Status == status {
			ids = append(ids, result.ID)
		}
	}
	return ids
}
