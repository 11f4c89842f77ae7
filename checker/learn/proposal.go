package learn

import (
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/internal/whatif"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// This file tells what a target lacks from what it gets wrong. A feature or a field is proposed only
// if the target never showed it, or if the difference is no more than where a validator draws its line.

// unreported lists the fields that the target claims to report, and has never filled when the rules do.
// Events count as unreported if some type of them never comes.
func (c *corpus) unreported(d *protocol.Dialect) (fields []protocol.ReplyField) {
	due, seen := map[replyPart]bool{}, map[replyPart]bool{}
	for _, t := range c.transcripts {
		world := model.New(under(d, t).Init)
		inStep := true
		for _, step := range t.Steps {
			want := world.Apply(step.Message)
			inStep = inStep && want.Reply.OK == step.Reply.OK
			if inStep {
				noteParts(due, &want.Reply)
			}
			noteParts(seen, step.Reply)
		}
	}
	for _, field := range everyField {
		for part := range due {
			if part.field == field && !seen[part] && c.profile.Compares(field) && !slices.Contains(fields, field) {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// firstWithout returns the shortest failure in which a field is all that differs, or nil.
func (c *corpus) firstWithout(d *protocol.Dialect, field protocol.ReplyField) *checker.Result {
	profile := protocol.Profile{Reports: []protocol.ReplyField{field}}
	return c.shortestFailure(d, profile, func(r *checker.Result) bool { return r.Failure.Differences[0].Field != "ok" })
}

// firstUsing returns the shortest failure at a message that uses a feature, or nil.
func (c *corpus) firstUsing(d *protocol.Dialect, feature protocol.Feature) *checker.Result {
	return c.shortestFailure(d, c.profile, func(r *checker.Result) bool { return firstUse(r.Transcript, feature) == r.Failure.Step })
}

func (c *corpus) shortestFailure(d *protocol.Dialect, profile protocol.Profile, matches func(*checker.Result) bool) (shortest *checker.Result) {
	for _, t := range c.transcripts {
		t.Profile = profile
		result := checker.Judge(under(d, t), whatif.RepliesOnly())
		if result.Failure != nil && matches(result) && (shortest == nil || result.Failure.Step < shortest.Failure.Step) {
			shortest = result
		}
	}
	return shortest
}

// wholeFeatures are those that a target which lacks them refuses outright. Pools and stages have options.
var wholeFeatures = []protocol.Feature{
	protocol.FeatureSupersede, protocol.FeatureOracle, protocol.FeatureTick, protocol.FeatureQuery, protocol.FeatureOutOfChannel,
	protocol.ArtifactPresent, protocol.ClaimContains, protocol.ArtifactContains, protocol.ArtifactSHA256,
}

// unheardOf lists the features whose every use the target has refused, and always with the same error.
func (c *corpus) unheardOf(d *protocol.Dialect) (features []protocol.Feature) {
	const enoughUses = 3
	if !c.tookAnOffer() {
		return nil
	}
	for _, feature := range wholeFeatures {
		replies := c.repliesToUsesOf(feature)
		differs := func(r *protocol.Reply) bool { return r.OK || errorOf(r) != errorOf(replies[0]) }
		if len(replies) >= enoughUses && !slices.ContainsFunc(replies, differs) && c.firstUsing(d, feature) != nil {
			features = append(features, feature)
		}
	}
	return features
}

func (c *corpus) tookAnOffer() bool {
	return slices.ContainsFunc(c.transcripts, func(t traces.Transcript) bool {
		return slices.ContainsFunc(t.Steps, func(s traces.Step) bool { return s.Message.Type() == protocol.TypeOffer && s.Reply.OK })
	})
}

func (c *corpus) repliesToUsesOf(feature protocol.Feature) (replies []*protocol.Reply) {
	lacking := protocol.Profile{Omits: []protocol.Feature{feature}}
	for _, t := range c.transcripts {
		for _, step := range t.Steps {
			// A target without an oracle may well ignore its flag.
			if lacking.Excludes(step.Message.Without("deceptive_alt"), nil) != "" {
				replies = append(replies, step.Reply)
			}
		}
	}
	return replies
}

func errorOf(r *protocol.Reply) protocol.Error {
	if r.Error == nil {
		return protocol.Error{}
	}
	return protocol.Error{Kind: r.Error.Kind, Code: r.Error.Code}
}

func (c *corpus) stopComparing(field protocol.ReplyField) {
	unreported := append(c.profile.Unreported(), field)
	c.profile.Reports = slices.DeleteFunc(slices.Clone(everyField), func(f protocol.ReplyField) bool { return slices.Contains(unreported, f) })
}

type replyPart struct {
	field     protocol.ReplyField
	eventType string
}

func noteParts(parts map[replyPart]bool, r *protocol.Reply) {
	for field, filled := range map[protocol.ReplyField]bool{
		protocol.FieldState:     r.State != "",
		protocol.FieldErrorKind: r.Error != nil && r.Error.Kind != "",
		protocol.FieldErrorCode: r.Error != nil && r.Error.Code != "",
		protocol.FieldTo:        len(r.To) > 0,
		protocol.FieldView:      r.View != nil,
	} {
		if filled {
			parts[replyPart{field: field}] = true
		}
	}
	for _, e := range r.Events {
		if slices.Contains(eventsOfEveryDialect, e.Type) {
			parts[replyPart{protocol.FieldEvents, e.Type}] = true
		}
	}
}

var eventsOfEveryDialect = []string{protocol.EventTransfer, protocol.EventAudit, protocol.EventClosed, protocol.EventBreachNotice}

// strictness lists the features that a validator with tighter limits refuses only in part.
var strictness = []protocol.Feature{protocol.FeatureUnlistedFields, protocol.FeatureLargeValues, protocol.FeatureOddText}

// lacked returns the feature whose lack accounts for a shrunk failure, or "".
func (c *corpus) lacked(d *protocol.Dialect, found *checker.Result) protocol.Feature {
	if found.Failure.Rule == nil {
		return ""
	}
	t := found.Counterexample()
	last := t.Steps[len(t.Steps)-1]
	world := model.New(t.Init)
	var want *model.Outcome
	for _, step := range t.Steps {
		want = world.Apply(step.Message)
	}
	refused := !last.Reply.OK && (want.Accepted() || errorOf(last.Reply).Kind == protocol.ValidationError)
	strict := slices.IndexFunc(strictness, func(f protocol.Feature) bool { return uses(last.Message, want, f) })
	switch one := (check{want.Fault(), want.Decision}); {
	case one.isValidation():
		return c.validation(d).featureFor(one)
	case firstUse(t, protocol.FeatureNamedRoles) < len(t.Steps) && c.ignoresNames(t):
		return protocol.FeatureNamedRoles
	case refused && strict >= 0:
		return strictness[strict]
	case !want.Accepted() && want.Decision.Error.Code == protocol.CodeInsufficientFunds && c.neverAgreed(d, want.Decision):
		return protocol.FeatureFunds
	}
	return ""
}

// neverAgreed reports whether the target has never followed a rule.
func (c *corpus) neverAgreed(d *protocol.Dialect, rule *model.Rule) bool {
	never := true
	c.agreements(d, func(_ traces.Transcript, _ int, want *model.Outcome) { never = never && want.Decision != rule })
	return never
}

// ignoresNames reports whether the target answered as the rules do when a role is not named, or refused to have it named.
func (c *corpus) ignoresNames(t traces.Transcript) bool {
	if len(t.Steps) == 1 {
		return !t.Steps[0].Reply.OK
	}
	return slices.ContainsFunc([]string{"agent", "checker", "escrow"}, func(role string) bool {
		unnamed := t
		unnamed.Steps = slices.Clone(t.Steps)
		for i, step := range t.Steps {
			unnamed.Steps[i].Message = step.Message.Without(role)
		}
		return c.explains(t.Init.Rules(), unnamed)
	})
}
