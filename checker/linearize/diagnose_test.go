package linearize_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// oneByOne is a history without overlap, with the replies of a world that has seen only what is given as the past.
type oneByOne struct{ traces.Transcript }

func (h *oneByOne) add(m protocol.Message, past ...protocol.Message) *traces.Step {
	world, at := model.New(h.Init), int64(2*len(h.Steps))
	for _, earlier := range past {
		world.Apply(earlier)
	}
	h.Steps = append(h.Steps, traces.Step{Message: m, Reply: new(world.Handle(m)), Call: &traces.Call{Start: at, Return: at + 1}})
	return &h.Steps[len(h.Steps)-1]
}

func (h *oneByOne) diagnosis(t *testing.T) linearize.Diagnosis {
	r, err := linearize.Judge(t.Context(), h.Transcript, checker.Options{})
	require.NoError(t, err)
	require.True(t, r.Failed())
	if r.Conflict == nil {
		return linearize.Diagnose(r.Ordered.Counterexample())
	}
	return r.Diagnose()
}

func TestADiagnosisNamesTheBrokenPromise(t *testing.T) {
	start := func() *oneByOne { return &oneByOne{traces.Transcript{Init: protocol.Init{Version: protocol.V03}}} }
	offered, accept, tick, clock := offer("d"), protocol.Accept("d", "A"), protocol.Tick(1), protocol.Query("")

	lost := start()
	lost.add(offered)
	lost.add(accept, offered)
	lost.add(protocol.Query("d"), offered, accept)
	lost.add(clock).Call.Restart = true
	lost.add(protocol.Query("d"), offered)
	assert.Equal(t, linearize.Diagnosis{Lost: []int{1}}, lost.diagnosis(t))

	lied := start()
	lied.add(offered).Delivery = &protocol.Delivery{Refused: []int{503}}
	lied.add(accept, offered, accept).Delivery = &protocol.Delivery{Refused: []int{503}}
	assert.Equal(t, linearize.Diagnosis{Applied: []int{1}}, lied.diagnosis(t))

	twice := start()
	step := twice.add(tick)
	step.Reply, step.Delivery = nil, &protocol.Delivery{Unknown: protocol.UnknownDrop}
	twice.add(clock, tick, tick)
	assert.Equal(t, linearize.Diagnosis{Twice: []int{0}}, twice.diagnosis(t))

	neither := start()
	neither.add(offered).Delivery = &protocol.Delivery{Refused: []int{503}}
	neither.add(clock).Call.Restart = true
	neither.add(clock, tick)
	assert.Equal(t, linearize.Diagnosis{}, neither.diagnosis(t))
}
