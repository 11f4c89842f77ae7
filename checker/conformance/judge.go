package conformance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Mismatch is one thing that a case expects and the replies don't show.
type Mismatch struct {
	Step     int    `json:"step"`  // the number of the message, from 1
	Field    string `json:"field"` // a part of the reply, or errors, final state, property or reply
	Expected string `json:"expected"`
	Got      string `json:"got"`
}

func (m Mismatch) String() string {
	return fmt.Sprintf("message %d, %s: expected %s, got %s", m.Step, m.Field, m.Expected, m.Got)
}

// judgement holds a transcript against a case.
type judgement struct {
	profile    protocol.Profile
	mismatches []Mismatch
	unseen     []string // what the case expects and the target does not report
	// equivalent gives the rules' own reply for one whose error the dialect allows in its place.
	equivalent map[*protocol.Reply]*protocol.Reply
}

func judge(c Case, t traces.Transcript) judgement {
	j := judgement{profile: t.Profile}
	if i := slices.IndexFunc(t.Steps, func(s traces.Step) bool { return s.Fault != nil }); i >= 0 {
		j.differs(i+1, "reply", "an answer", describe.Printable(t.Steps[i].Fault.Detail))
		return j
	}
	j.equivalent = c.equivalents(t)
	for _, want := range c.Replies {
		step := int(want.Get("step").IntOr(0))
		j.reply(step, want, t.Steps[step-1].Reply)
	}
	j.errors(c.Errors, t.Steps)
	if step, state := finalState(t.Steps); j.sees(protocol.FieldState) && state != c.FinalState && !j.noted(step, "state") {
		j.differs(step, "final state", describe.State(c.FinalState), describe.State(state))
	}
	j.properties(c.Properties, t)
	slices.SortStableFunc(j.mismatches, func(a, b Mismatch) int { return a.Step - b.Step })
	return j
}

func (j *judgement) differs(step int, field, expected, got string) {
	j.mismatches = append(j.mismatches, Mismatch{step, field, expected, got})
}

func (j *judgement) noted(step int, field string) bool {
	return slices.ContainsFunc(j.mismatches, func(m Mismatch) bool { return m.Step == step && m.Field == field })
}

// sees reports whether the target reports a field that the case needs.
func (j *judgement) sees(field protocol.ReplyField) bool {
	if !j.profile.Compares(field) && !slices.Contains(j.unseen, string(field)) {
		j.unseen = append(j.unseen, string(field))
	}
	return j.profile.Compares(field)
}

// finalState returns the last state in a reply, and the number of its message.
func finalState(steps []traces.Step) (int, protocol.State) {
	for i, step := range slices.Backward(steps) {
		if step.Reply != nil && step.Reply.State != "" {
			return i + 1, step.Reply.State
		}
	}
	return len(steps), ""
}

// errs reports whether a reply counts among a transcript's errors.
func errs(r *protocol.Reply) bool { return r != nil && (!r.OK || r.Error != nil) }

// errors reports the first error that is not the next one expected.
func (j *judgement) errors(want []string, steps []traces.Step) {
	for i, step := range steps {
		if !errs(step.Reply) {
			continue
		}
		next := ""
		if len(want) > 0 {
			next, want = want[0], want[1:]
		}
		if !j.errorFits(next, step.Reply) {
			if !j.noted(i+1, "error") {
				j.wrongError(i+1, next, step.Reply)
			}
			return
		}
	}
	if len(want) > 0 && j.sees(protocol.FieldErrorKind) && !slices.ContainsFunc(j.mismatches, func(m Mismatch) bool { return m.Field == "error" }) {
		j.differs(len(steps), "errors", describe.Printable(strings.Join(want, ", then ")), "no such error by the end")
	}
}

// errorFits reports whether the reply may have the expected error, which is "" for none.
func (j *judgement) errorFits(expected string, got *protocol.Reply) bool {
	if expected == "" {
		return !errs(got)
	}
	if own := j.equivalent[got]; own != nil && j.errorFits(expected, own) {
		return true
	}
	if e := got.Error; e != nil && j.spelledExactly(expected, e) {
		return true
	}
	want, e := parseError(expected), got.Error
	if e == nil {
		e = new(protocol.Error)
	}
	if j.sees(protocol.FieldErrorKind) && e.Kind != want.kind || want.code != "" && j.sees(protocol.FieldErrorCode) && e.Code != want.code {
		return false
	}
	// Without a message, the words could only be in the code.
	return want.hasWords(e) || e.Message == "" && !j.sees(protocol.FieldErrorCode)
}

// spelledExactly covers a dialect's kinds and codes that have a colon, which a pattern would take for the start of words.
func (j *judgement) spelledExactly(expected string, e *protocol.Error) bool {
	return j.profile.Compares(protocol.FieldErrorKind) && (expected == e.Kind || expected == expectedError(e, j.profile))
}

func (j *judgement) wrongError(step int, expected string, r *protocol.Reply) {
	got := describe.Decision(r)
	if r.Error != nil && len(parseError(expected).words) > 0 {
		got += " and the message " + describe.Quoted(r.Error.Message)
	}
	if expected == "" {
		expected = "no error"
	}
	j.differs(step, "error", describe.Printable(expected), got)
}

func (j *judgement) reply(step int, want protocol.Object, got *protocol.Reply) {
	ok, hasOK := want.Get("ok").AsBool()
	if expected := want.Get("error").Text(); want.Has("error") && !j.errorFits(expected, got) {
		j.wrongError(step, expected, got)
	} else if hasOK && ok != got.OK {
		j.differs(step, "ok", describe.Decision(&protocol.Reply{OK: ok}), describe.Decision(got))
	}
	for _, field := range []protocol.ReplyField{protocol.FieldState, protocol.FieldEvents, protocol.FieldTo, protocol.FieldView} {
		if !want.Has(string(field)) || !j.sees(field) {
			continue
		}
		if i := slices.IndexFunc(got.Flaws, func(f protocol.Flaw) bool { return f.Field == field }); i >= 0 {
			j.differs(step, string(field), "well-formed "+string(field), describe.Printable(got.Flaws[i].Detail))
		} else if expected, actual, agree := compare(field, j.expectation(field, want), got); !agree {
			j.differs(step, string(field), expected, actual)
		}
	}
}

// expectation is a pattern's field, less the times in a shared target's view.
func (j *judgement) expectation(field protocol.ReplyField, pattern protocol.Object) protocol.Value {
	want := pattern.Get(string(field))
	if view, isObject := want.AsObject(); isObject && field == protocol.FieldView && j.profile.Shared {
		return view.Without("now").Without("due").Value()
	}
	return want
}

// compare holds one field of a reply against its pattern, and words the parts that differ.
func compare(field protocol.ReplyField, want protocol.Value, got *protocol.Reply) (expected, actual string, agree bool) {
	switch field {
	case protocol.FieldState:
		state := protocol.State(want.Text())
		return describe.State(state), describe.State(got.State), state == got.State
	case protocol.FieldEvents:
		missing, extra := unpaired(want.Items(), eventValues(got.Events), func(pattern, event protocol.Value) bool {
			fields, _ := pattern.AsObject()
			o, _ := event.AsObject()
			return fits(fields, o)
		})
		return wordEvents(missing), wordEvents(extra), len(missing)+len(extra) == 0
	case protocol.FieldTo:
		return describe.Value(protocol.List(want.Items()...)), describe.Value(protocol.Strings(got.To...)), same(want, protocol.Strings(got.To...))
	}
	pattern, expectsView := want.AsObject()
	switch {
	case got.View == nil:
		return describe.Value(want), "no view", !expectsView
	case !expectsView:
		return "no view", describe.Value(got.View.Object().Value()), false
	}
	var wrong, shown protocol.Object
	view := got.View.Object()
	for _, f := range pattern {
		if value := view.Get(f.Key); !same(f.Value, value) {
			wrong, shown = append(wrong, f), append(shown, protocol.Field{Key: f.Key, Value: value})
		}
	}
	return describe.Value(wrong.Value()), describe.Value(shown.Value()), wrong == nil
}

func eventValues(events []protocol.Event) []protocol.Value {
	values := make([]protocol.Value, len(events))
	for i, e := range events {
		values[i] = e.Object().Value()
	}
	return values
}

func wordEvents(events []protocol.Value) string {
	if len(events) == 0 {
		return "no such event"
	}
	return describe.Value(protocol.List(events...))
}

func (j *judgement) properties(names []string, t traces.Transcript) {
	if len(names) == 0 {
		return
	}
	options := checker.Options{PropertiesOnly: true, Demand: names}
	for _, p := range monitor.Properties() {
		if !slices.Contains(names, p.Name) {
			options.Known = append(options.Known, checker.Waiver{Property: p.Name})
		} else if !monitor.Observable(t.Profile).Has(p) {
			j.unseen = append(j.unseen, "what shows "+p.Name)
		}
	}
	if failure := checker.Judge(t, options).Failure; failure != nil {
		for _, v := range failure.Violations {
			j.differs(failure.Step+1, "property", v.Property, describe.Printable(v.Detail))
		}
	}
}
