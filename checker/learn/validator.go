package learn

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/internal/whatif"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// This file finds out which malformed messages a target's validator lets through, so that as few as
// possible have to be omitted: single rules, or a part of malformed where it lets much of that through.

// check is one way for a message to be malformed.
type check struct {
	part protocol.Feature
	rule *model.Rule
}

// isValidation is false for a well-formed message, and for terms that only an option rules out.
func (one check) isValidation() bool {
	return one.part != "" && one.rule.ID != "terms.no_pool" && one.rule.ID != "terms.lump_only"
}

// validation has each check that has come up. If the target has failed it, the value is the shortest
// transcript that ends in that; otherwise it has no steps.
type validation map[check]traces.Transcript

func (c *corpus) validation(d *protocol.Dialect) validation {
	checks := validation{}
	for _, t := range c.transcripts {
		world := model.New(under(d, t).Init)
		for i, step := range t.Steps {
			want := world.Apply(step.Message)
			agrees := c.agrees(want, step.Reply)
			one := check{want.Fault(), want.Decision}
			shortest := checks[one]
			if !agrees && (shortest.Steps == nil || i+1 < len(shortest.Steps)) {
				shortest = under(d, t)
				shortest.Steps, shortest.Profile = t.Steps[:i+1], c.profile
			}
			if one.isValidation() {
				checks[one] = shortest
			}
			if !agrees {
				break
			}
		}
	}
	return checks
}

// failures returns what to omit for the checks that the target fails, each with its shortest transcript.
func (v validation) failures() map[protocol.Feature]traces.Transcript {
	failures := map[protocol.Feature]traces.Transcript{}
	inOrder := func(a, b check) int { return cmp.Or(cmp.Compare(a.part, b.part), cmp.Compare(a.rule.ID, b.rule.ID)) }
	for _, one := range slices.SortedFunc(maps.Keys(v), inOrder) {
		t, feature := v[one], v.featureFor(one)
		if shortest, found := failures[feature]; t.Steps != nil && (!found || len(t.Steps) < len(shortest.Steps)) {
			failures[feature] = t
		}
	}
	return failures
}

// featureFor is what to omit for a check that the target fails.
func (v validation) featureFor(one check) protocol.Feature {
	const fewRules = 3 // are omitted one by one; more show that the target doesn't check that part at all
	failing := 0
	for other, failure := range v {
		if other.part == one.part && failure.Steps != nil {
			failing++
		}
	}
	rule := protocol.Feature(one.rule.ID)
	if rule.IsRule() && (failing <= fewRules || one.part == protocol.MalformedConsistency) { // whose rules are in no other part
		return rule
	}
	return one.part
}

// omitUnvalidated proposes features until fresh transcripts show no more. A transcript
// ends at the first malformed message that is let through, so one batch can't show them all.
func (l *learner) omitUnvalidated() error {
	for {
		failures := l.validation(l.Dialect).failures()
		if len(failures) == 0 {
			return nil
		}
		var proposals []Proposal
		for _, feature := range slices.Sorted(maps.Keys(failures)) {
			proposals = append(proposals, Proposal{Omits: feature, Shown: checker.Judge(failures[feature], whatif.RepliesOnly())})
		}
		l.propose(proposals...)
		if err := l.gather(l.Dialect, moreTranscripts); err != nil {
			return err
		}
	}
}
