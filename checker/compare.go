package checker

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Difference is one part of a reply that is not what the rules give.
type Difference struct {
	Field    string `json:"field"` // ok, error, state, events, view or to
	Expected string `json:"expected"`
	Got      string `json:"got"`
	// Rules are those that it may belong to, the likeliest first.
	Rules []*model.Rule `json:"-"`

	parts Fields // finer than Field, for an error
}

// fields are those that a waiver must allow to differ.
func (d Difference) fields() Fields { return cmp.Or(d.parts, Fields(d.Field)) }

// Cosmetic reports whether both worlds can still be the same after it.
func (d Difference) Cosmetic() bool { return d.Field == "to" || d.Field == "error" }

// Compare lists how a reply to the message differs from the model's outcome, in
// the fields that the target reports. The first difference is the earliest cause.
func Compare(m protocol.Message, want *model.Outcome, got *protocol.Reply, profile protocol.Profile) []Difference {
	if Agree(want.Nearest(got, profile), got, profile) {
		return nil
	}
	c := comparison{outcome: want, want: want.Nearest(got, profile), got: got, profile: profile, offerID: m.OfferID(), tick: want.Reply.OK && m.Type() == protocol.TypeTick}
	c.decision()
	c.state()
	c.events()
	c.checklistError()
	c.view()
	c.recipients()
	c.flaws()
	return c.differences
}

type comparison struct {
	outcome     *model.Outcome
	want, got   *protocol.Reply
	profile     protocol.Profile
	offerID     string
	tick        bool // each deal that it closes has a rule of its own
	differences []Difference
	cause       []*model.Rule // once the decision or the state differs, the rest follows from it
}

func (c *comparison) add(field, expected, got string, rules ...*model.Rule) {
	if c.cause != nil {
		rules = c.cause
	}
	d := Difference{Field: field, Expected: expected, Got: got, Rules: rules}
	if field == "error" {
		d.parts = c.errorParts()
	}
	c.differences = append(c.differences, d)
}

func (c *comparison) errorParts() (parts Fields) {
	want, got := reported(c.want.Error, c.profile), reported(c.got.Error, c.profile)
	if want.Kind != got.Kind {
		parts = parts.with(Fields(protocol.FieldErrorKind))
	}
	if want.Code != got.Code {
		parts = parts.with(Fields(protocol.FieldErrorCode))
	}
	return parts
}

func (c *comparison) decision() {
	field, gotError := "ok", reported(c.got.Error, c.profile)
	if c.want.OK == c.got.OK {
		if field = "error"; c.want.OK || reported(c.want.Error, c.profile) == gotError {
			return
		}
	}
	rules := c.outcome.RulesForDecision(c.got.OK, &gotError)
	expected := describe.Decision(c.want)
	if c.outcome.Field != "" {
		expected += ", because of " + c.outcome.Field
	}
	c.add(field, expected, describe.Decision(c.got), rules...)
	// Two rejections have the same effect whatever their errors, unless one is for a breach.
	if field == "ok" || isBreach(c.want.Error) || isBreach(c.got.Error) {
		c.cause = rules
	}
}

func isBreach(e *protocol.Error) bool {
	return e != nil && (e.Kind == protocol.BreachDetected || e.Code == protocol.CodeTermMutation)
}

// checklistError compares the error of an accepted message, which follows from its audit.
func (c *comparison) checklistError() {
	if !c.want.OK || !c.got.OK || reported(c.want.Error, c.profile) == reported(c.got.Error, c.profile) {
		return
	}
	rules := c.outcome.RulesForDecision(true, nil)
	if len(c.differences) > 0 {
		rules = c.differences[0].Rules
	}
	c.add("error", describe.Error(c.want.Error), describe.Error(c.got.Error), rules...)
}

func (c *comparison) state() {
	if c.want.State == c.got.State || !c.profile.Compares(protocol.FieldState) {
		return
	}
	rule, bothGiven := c.outcome.RuleForState(c.got.State), c.want.State != "" && c.got.State != ""
	if c.tick && bothGiven {
		rule = c.ruleForStateAfterTick()
	}
	c.add("state", describe.State(c.want.State), describe.State(c.got.State), rule)
	if bothGiven && !c.tick && c.cause == nil {
		c.cause = []*model.Rule{rule}
	}
}

// ruleForStateAfterTick looks only at the deal that the Tick names. If its events are right, the state alone is wrong.
func (c *comparison) ruleForStateAfterTick() *model.Rule {
	differs := func(u *unmatched) bool { return u.offerID == c.offerID && len(u.missing)+len(u.extra) > 0 }
	if c.profile.Compares(protocol.FieldEvents) && !slices.ContainsFunc(unmatchedEvents(c.want.Events, c.got.Events), differs) {
		return c.outcome.RuleForState("")
	}
	return c.outcome.RuleForDeal(c.offerID)
}

func (c *comparison) view() {
	if sameView(c.want.View, c.got.View, c.profile) || !c.profile.Compares(protocol.FieldView) {
		return
	}
	expected, got := viewDifference(comparedView(c.want.View, c.profile), comparedView(c.got.View, c.profile))
	c.add("view", expected, got, c.outcome.Decision)
}

// viewDifference describes two views, without the parts that they share if they have the same ones.
func viewDifference(a, b *protocol.View) (string, string) {
	a, b, shared := describe.ViewsApart(a, b)
	want, got := describe.View(a), describe.View(b)
	if differing := lacking(want, got); len(want) == len(got) && len(differing) > 0 {
		want, got = differing, lacking(got, want)
	}
	return strings.Join(want, ", ") + describe.Besides(shared), strings.Join(got, ", ") + describe.Besides(shared)
}

func lacking(all, present []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(present, s) })
}

func (c *comparison) recipients() {
	if !c.profile.Compares(protocol.FieldTo) || protocol.SameNames(c.want.To, c.got.To) {
		return
	}
	expected, got := recipientsDifference(c.want.To, c.got.To)
	c.add("to", expected, got, c.outcome.RuleForTo())
}

func recipientsDifference(a, b []string) (string, string) {
	a, b, shared := describe.NamesApart(a, b)
	return sentTo(a) + describe.Besides(shared), sentTo(b) + describe.Besides(shared)
}

func sentTo(names []string) string {
	return "sent to " + describe.Names(slices.Sorted(slices.Values(names)))
}

func (c *comparison) flaws() {
	for _, flaw := range c.got.Flaws {
		field, _, _ := strings.Cut(string(flaw.Field), ".")
		if !c.profile.Compares(flaw.Field) {
			continue
		}
		rules := []*model.Rule{c.outcome.Decision}
		if i := slices.IndexFunc(c.differences, func(d Difference) bool { return d.Field == field }); i >= 0 {
			rules = c.differences[i].Rules
		}
		c.add(field, "well-formed "+string(flaw.Field), describe.Printable(flaw.Detail), rules...)
		c.differences[len(c.differences)-1].parts = Fields(flaw.Field)
	}
}
