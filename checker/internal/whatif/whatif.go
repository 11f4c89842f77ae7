// Package whatif puts transcripts to the model under a dialect of the caller's choice.
package whatif

import (
	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Model is the model as a target, which keeps to one dialect whatever it is told.
func Model(d *protocol.Dialect, profile protocol.Profile) protocol.Target {
	return &adapter.InProcess{Profile: profile, New: func(world protocol.Init) protocol.Engine {
		world.Dialect = d
		return model.New(world)
	}}
}

// Check sends the messages to the model, in a world of its own dialect, and judges its replies.
func Check(world protocol.Init, messages []protocol.Message, options checker.Options) *checker.Result {
	t := traces.New(world, messages)
	t.Meta.Target = "the model"
	result, _ := checker.Check(Model(world.Rules(), protocol.Profile{}), t, options) // the model always starts
	return result
}

// RepliesOnly are options under which only a reply that differs is a failure.
func RepliesOnly() checker.Options { return checker.Options{SingleRun: true, Known: AllBut("")} }

// AllBut waives every built-in property but one.
func AllBut(property string) (known checker.Known) {
	for _, p := range monitor.Properties() {
		if p.Name != property {
			known = append(known, checker.Waiver{Property: p.Name})
		}
	}
	return known
}
