// Package diagram lays a transcript out as messages between parties, and draws it
// as SVG or Mermaid. Every text in a [Diagram] is printable and on one line.
package diagram

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Past these a picture is unreadable, and Mermaid refuses it.
const (
	mostSteps = 100 // the last are shown
	mostLanes = 8   // the last stands for all other parties
)

// None is the lane of a message without a sender, or without a recipient.
const None = -1

// Diagram is a transcript, ready to draw.
type Diagram struct {
	Lanes []Lane
	Steps []Step
	Notes []string // what a reader must know to read it rightly

	// Of a failure, which is at the last step.
	Title, Rule string
	Findings    []Finding
}

// Lane is a party.
type Lane struct{ Name, Role string }

// Step is a message, and what came of it.
type Step struct {
	report.Row
	Sender, Addressee int   // lanes, or None
	Copies            []int // the lanes of the other recipients
	Rejected, Failing bool
	Cash              string // each party's net cash afterwards, and what is held
	CashMoved         bool
	Clock             string // what a Tick did to it
}

// Finding is one line of what is wrong.
type Finding struct{ Label, Text string }

// New lays out a transcript.
func New(t traces.Transcript) *Diagram {
	chosen, hidden := report.Fold(t, mostSteps)
	f := follow(t.Init)
	shown := t
	shown.Steps = slices.Clone(t.Steps)
	var routes []route
	d := &Diagram{}
	for i, step := range t.Steps {
		before := f.world.Now()
		reply, moved := f.step(step, t.Profile)
		if next := len(d.Steps); i == chosen[next].Index {
			shown.Steps[i].Reply = reply
			routes = append(routes, f.route(step.Message, reply))
			d.Steps = append(d.Steps, Step{Rejected: reply != nil && !reply.OK, Cash: f.cash(), CashMoved: moved, Clock: clock(before, f.world.Now(), reply)})
		}
	}
	lane := d.addLanes(f, routes)
	for i := range chosen {
		step := &d.Steps[i]
		step.Row, step.Sender, step.Addressee = chosen[i].Row(shown), lane(routes[i].from), lane(routes[i].to)
		if step.Addressee == step.Sender {
			step.Addressee = None
		}
		for _, party := range routes[i].copies {
			if n := lane(party); n != step.Sender && n != step.Addressee && !slices.Contains(step.Copies, n) {
				step.Copies = append(step.Copies, n)
			}
		}
		if shown.Steps[chosen[i].Index].Reply == nil {
			step.Outcome = cmp.Or(step.Outcome, "no reply")
		}
	}
	d.Notes = notes(t, hidden)
	return d
}

func clock(before, after int64, reply *protocol.Reply) string {
	if before == after || reply == nil || !reply.OK {
		return ""
	}
	return fmt.Sprintf("time passes: the clock goes from %d to %d", before, after)
}

// OfFailure lays out a counterexample, with its last step marked.
func OfFailure(f report.Failure) *Diagram {
	d := New(f.Transcript)
	d.Title, d.Rule = describe.Printable(cmp.Or(f.Rule, f.Property)+" ("+f.About()+")"), describe.Printable(f.Text)
	if len(d.Steps) > 0 {
		d.Steps[len(d.Steps)-1].Failing = true
	}
	add := func(label, text string) { d.Findings = append(d.Findings, Finding{label, describe.Printable(text)}) }
	const mostDifferences = 8
	for i, difference := range f.Differences {
		if i == mostDifferences {
			add("and", describe.Count(len(f.Differences)-i, "more difference"))
			break
		}
		add("expected", difference.Expected)
		add("got", difference.Got)
	}
	for _, v := range f.Violations {
		add("breaks", v.Property+": "+v.Detail)
	}
	if f.Fault != nil {
		add("got", f.Fault.Detail)
	}
	return d
}

// addLanes gives a lane to each party that sends or receives, and returns the way to find it.
func (d *Diagram) addLanes(f *follower, routes []route) func(party string) int {
	var parties []string
	seen := map[string]bool{"": true}
	add := func(names ...string) {
		for _, party := range names {
			if !seen[party] {
				seen[party], parties = true, append(parties, party)
			}
		}
	}
	for _, r := range slices.Backward(routes) { // the last steps matter most, so they get their lanes first
		add(r.from, r.to)
	}
	for _, r := range routes {
		add(r.copies...)
	}
	others := 0
	if len(parties) > mostLanes {
		parties, others = parties[:mostLanes-1], len(parties)-mostLanes+1
	}
	slices.SortFunc(parties, func(a, b string) int {
		return cmp.Or(cmp.Compare(f.rank(a), f.rank(b)), cmp.Compare(a, b))
	})
	for _, party := range parties {
		d.Lanes = append(d.Lanes, Lane{describe.Name(party), roleNames[f.roles[party]]})
	}
	if others > 0 {
		d.Lanes = append(d.Lanes, Lane{Name: describe.Count(others, "other")})
	}
	return func(party string) int {
		if i := slices.Index(parties, party); i >= 0 || party == "" {
			return i
		}
		return len(parties)
	}
}

func notes(t traces.Transcript, hidden int) []string {
	var all []string
	if funds := report.Funds(t.Init); funds != "" {
		all = append(all, "Funds at the start: "+funds+".")
	}
	if hidden > 0 {
		all = append(all, "Not shown: "+describe.Count(hidden, "earlier message")+".")
	}
	for _, part := range []struct {
		field protocol.ReplyField
		name  string
	}{{protocol.FieldState, "states"}, {protocol.FieldEvents, "events and the cash"}, {protocol.FieldTo, "recipients"}} {
		if !t.Profile.Compares(part.field) {
			all = append(all, "The "+part.name+" are the model's: the target does not report them.")
		}
	}
	return all
}
