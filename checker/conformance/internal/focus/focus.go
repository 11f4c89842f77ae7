// Package focus narrows a generated case to what one rule decides.
package focus

import (
	"slices"
	"strings"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// On drops what the rule does not decide, so that one fault fails few cases, and a target that
// reports little can still be judged on many.
func On(rule *model.Rule, want protocol.Object) protocol.Object {
	if rule.ShowsIn != protocol.FieldTo {
		want = want.Without("to")
	}
	if len(want.Get("events").Items()) == 0 && (rule.Error != nil || want.Has("view") || AboutForm(rule)) || rule.ShowsIn == protocol.FieldTo {
		want = want.Without("events")
	}
	return want
}

// AboutForm reports whether the rule says what is well-formed.
func AboutForm(rule *model.Rule) bool {
	return strings.HasPrefix(rule.ID, "allow.") || strings.HasPrefix(rule.ID, "form.")
}

// Probes are the queries that show those effects of the last message that its reply does not.
func Probes(rule *model.Rule, t traces.Transcript) (queries []protocol.Message) {
	if rule.Error != nil || rule.ShowsIn != "" || AboutForm(rule) {
		return nil
	}
	world, last := Replay(t)
	ticks := t.Steps[len(t.Steps)-1].Message.Type() == protocol.TypeTick // its reply has no state
	for _, d := range world.Deals() {
		if !d.State.Closed() || ticks {
			queries = append(queries, protocol.Query(d.ID))
		}
	}
	movesCash := slices.ContainsFunc(last.Reply.Events, func(e protocol.Event) bool { return e.Type == protocol.EventTransfer })
	if movesCash || ticks {
		queries = append(queries, protocol.Query(""))
	}
	return queries
}

// Replay returns the world after the transcript, and its last outcome.
func Replay(t traces.Transcript) (world *model.World, last *model.Outcome) {
	world = model.New(t.Init)
	for _, m := range t.Messages() {
		last = world.Apply(m)
	}
	return world, last
}
