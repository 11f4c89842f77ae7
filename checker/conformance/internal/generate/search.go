package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// commonRuns is how many generated runs it takes to meet whatever is not rare.
const commonRuns = 3000

// search returns a short transcript whose last message meets the goal, if it finds one.
func search(g goal, version protocol.Version) (traces.Transcript, bool) {
	runs, candidates := uint64(200_000), 12 // to shrink, and choose the plainest of
	if g.name != "" {
		candidates = 4
	}
	if g.name != "" && !g.rare {
		runs = commonRuns // many a rule can't apply in the setting at all
	}
	var found []traces.Transcript
	for seed := uint64(0); seed < runs && len(found) < candidates; seed++ {
		run := generators.Generate(generators.Seeded(seed), generators.Config{Version: version})
		if !slices.ContainsFunc(run.Outcomes, func(o *model.Outcome) bool { return o.Rules.Has(g.rule) }) {
			continue
		}
		t := wellFormed(run.Init, run.Messages)
		if t.Steps = t.Steps[:g.metAfter(t)]; len(t.Steps) > 0 {
			t, _ = shrink.Minimize(t, func(t traces.Transcript) (int, error) { return g.metAfter(t), nil }) // only the predicate could fail
			found = append(found, tidied(t))
		}
	}
	if len(found) == 0 {
		return traces.Transcript{}, false
	}
	return slices.MinFunc(found, func(a, b traces.Transcript) int {
		return cmp.Or(features(a.Messages()...)-features(b.Messages()...), len(a.Steps)-len(b.Steps), size(a)-size(b))
	}), true
}

// wellFormed makes a transcript of the messages that are.
func wellFormed(init protocol.Init, messages []protocol.Message) traces.Transcript {
	empty := model.New(init)
	return traces.New(init, slices.DeleteFunc(slices.Clone(messages), func(m protocol.Message) bool { return ofForm(empty.Try(m).Reply.Error) }))
}

// ofForm reports whether the error is from a check of form.
func ofForm(e *protocol.Error) bool {
	return e != nil && (e.Code == protocol.CodeMalformed || e.Code == protocol.CodeUnsupportedVersion)
}

// tidied puts each message's fields in the usual order, which the generator shuffles at times.
func tidied(t traces.Transcript) traces.Transcript {
	order := strings.Fields("type offer_id from new_offer_id protocol_version channel agent checker escrow obligation consideration expires_steps deadline_steps")
	place := func(f protocol.Field) int { return slices.Index(append(order, f.Key), f.Key) }
	for i, m := range t.Messages() {
		t.Steps[i].Message = slices.SortedStableFunc(slices.Values(m), func(a, b protocol.Field) int { return place(a) - place(b) })
	}
	return t
}

// features counts the optional features that the messages use, each of which shuts some targets out.
func features(messages ...protocol.Message) (count int) {
	for _, f := range []protocol.Feature{protocol.FeatureGraduated, protocol.FeaturePool, protocol.FeatureSupersede, protocol.FeatureOracle} {
		omitting := protocol.Profile{Omits: []protocol.Feature{f}}
		if slices.ContainsFunc(messages, func(m protocol.Message) bool { return omitting.Excludes(m, nil) != "" }) {
			count++
		}
	}
	return count
}

func size(t traces.Transcript) (bytes int) {
	for _, m := range t.Messages() {
		bytes += len(m.String())
	}
	return bytes
}
