package conformance

import (
	"errors"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Export turns a transcript into a case that expects what the rules give, never what was recorded.
// It expects every reply in full, in the fields that the transcript's target reports. A
// counterexample's rule or property gives the case its id and its description.
func Export(t traces.Transcript) (Case, error) {
	switch {
	case t.Concurrent():
		return Case{}, errors.New("a concurrent history can't be a case, whose messages are sent one at a time")
	case len(t.Steps) == 0:
		return Case{}, errors.New("the transcript has no messages")
	}
	c := expecting(t)
	about := t.Meta
	if failure := checker.Judge(t, checker.Options{}).Failure; failure != nil {
		about.Rule, about.Property = failure.RuleID(), failure.Property()
	}
	if p := monitor.Lookup(about.Property); p != nil {
		c.ID, c.Description, c.Properties = p.Name, p.Text, []string{p.Name}
	}
	if rule := model.Lookup(about.Rule); rule != nil {
		c.ID, c.Description, c.Rule = rule.ID, rule.TextIn(t.Init.Rules()), rule.ID
	}
	return c, nil
}

// expecting returns the case that expects each reply as the rules give it.
func expecting(t traces.Transcript) Case {
	c := Case{
		Format: formatFor(t.Init.Dialect), ID: "exported", Description: "Each reply is what the rules give.",
		Version: t.Init.Version, Dialect: t.Init.Dialect, Funds: t.Init.Funds, Messages: t.Messages(),
	}
	for i, outcome := range c.outcomes() {
		reply := &outcome.Reply
		c.Replies = append(c.Replies, expectation(i+1, c.Messages[i], reply, t.Steps[i].Reply, t.Profile))
		if reply.State != "" {
			c.FinalState = reply.State
		}
		if reply.Error != nil {
			c.Errors = append(c.Errors, expectedError(reply.Error, t.Profile))
		}
	}
	return c
}

func expectedError(e *protocol.Error, profile protocol.Profile) string {
	if !profile.Compares(protocol.FieldErrorCode) {
		return e.Kind
	}
	return describe.Error(e)
}

// expectation spells out the reply r. That there is no view goes without saying, unless the recorded reply has one.
func expectation(step int, m protocol.Message, r, recorded *protocol.Reply, profile protocol.Profile) protocol.Object {
	want := protocol.Object{}.With("step", protocol.Int(int64(step))).With("ok", protocol.Bool(r.OK))
	expect := func(field protocol.ReplyField, v protocol.Value) {
		if profile.Compares(field) {
			want = want.With(string(field), v)
		}
	}
	expect(protocol.FieldState, textOrNull(string(r.State)))
	if r.Error != nil && profile.Compares(protocol.FieldErrorKind) {
		want = want.With("error", protocol.String(expectedError(r.Error, profile)))
	}
	expect(protocol.FieldEvents, protocol.List(eventValues(r.Events)...))
	expect(protocol.FieldTo, protocol.Strings(r.To...))
	switch {
	case r.View != nil && r.View.Stages > 0 && r.View.Stage == 0:
		expect(protocol.FieldView, r.View.Object().With("stage", protocol.Null()).With("due", protocol.Null()).Value())
	case r.View != nil:
		expect(protocol.FieldView, r.View.Object().Value())
	case m.Type() == protocol.TypeQuery || recorded != nil && recorded.View != nil:
		expect(protocol.FieldView, protocol.Null())
	}
	return want
}
