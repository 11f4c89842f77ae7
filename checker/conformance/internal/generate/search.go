package main

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

const (
	mostRuns   = 200_000
	candidates = 12 // to shrink, and choose the plainest of
)

// search returns a short transcript whose last message shows the rule at work.
func search(rule *model.Rule, version protocol.Version) (traces.Transcript, error) {
	shows := func(t traces.Transcript) (int, error) { return showsAfter(rule, t), nil }
	var found []traces.Transcript
	for seed := uint64(0); seed < mostRuns && len(found) < candidates; seed++ {
		run := generators.Generate(generators.Seeded(seed), generators.Config{Version: version})
		if !slices.ContainsFunc(run.Outcomes, func(o *model.Outcome) bool { return o.Rules.Has(rule) }) {
			continue
		}
		if n := showsAfter(rule, traces.New(run.Init, run.Messages)); n > 0 {
			t, _ := shrink.Minimize(traces.New(run.Init, run.Messages[:n]), shows) // only the predicate could fail
			found = append(found, tidied(t))
		}
	}
	if len(found) == 0 {
		return traces.Transcript{}, errors.New("no generated transcript applies it: add a move that does")
	}
	return slices.MinFunc(found, func(a, b traces.Transcript) int {
		return cmp.Or(features(a.Messages()...)-features(b.Messages()...), len(a.Steps)-len(b.Steps), size(a)-size(b))
	}), nil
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

// moment is a message, with the deal that it names as it was before.
type moment struct {
	*model.Outcome
	message protocol.Message
	before  *model.Deal
}

// showsAfter returns the number of the first message that shows the rule, or 0.
func showsAfter(rule *model.Rule, t traces.Transcript) int {
	world := model.New(t.Init)
	for i, m := range t.Messages() {
		before := world.Deal(m.OfferID())
		now := moment{world.Apply(m), m, before}
		if e := now.Reply.Error; e != nil && (e.Code == protocol.CodeMalformed || e.Code == protocol.CodeUnsupportedVersion) {
			return 0 // a target that omits the checks of form could not take the case
		}
		if now.Rules.Has(rule) && tells(rule, now) {
			return i + 1
		}
	}
	return 0
}

// tells reports whether the rule makes a difference here, for those rules that can apply and make none.
func tells(rule *model.Rule, now moment) bool {
	switch rule.ID {
	case "evidence.replaces":
		return auditWouldDiffer(now, func(e *model.Evidence, a protocol.Artifact) { // if the first of a name stayed
			if e.Content(a.Name) == "" {
				put(e, a)
			}
		}) && !slices.Contains(slices.Collect(maps.Values(now.Reply.Events[0].ChecklistResults)), protocol.Missing)
	case "evidence.empty_is_absent":
		return auditWouldDiffer(now, func(e *model.Evidence, a protocol.Artifact) { // if an empty one counted
			put(e, protocol.Artifact{Name: a.Name, Content: cmp.Or(a.Content, " ")})
		})
	case "deadline.restarts":
		return now.Deals[0].Due != now.before.Due
	case "query.ledger":
		return len(now.Reply.View.Net) > 0
	case "query.open_deal":
		return len(now.Reply.View.Held) > 0
	case "query.closed_deal":
		return now.Reply.View.Paid > 0
	case "reveal.deceptive":
		return now.Reply.Events[0].Unbacked > 0
	case "reject.changes_nothing", "reply.state", "to.nobody":
		return now.before != nil && !now.before.State.Closed()
	case "offer.fills_pool":
		return len(now.Deals[0].Checklist) > len(now.before.Checklist)
	case "allow.large_number":
		return now.Reply.OK && strings.Contains(now.message.String(), `"cash_sim":1000000000000`)
	case "allow.any_name":
		return now.Reply.OK && len(now.message.OfferID()) == 256
	case "allow.unlisted_field", "allow.null", "allow.whole_float":
		return now.Reply.OK && now.message.Type() == protocol.TypeOffer
	}
	if strings.HasPrefix(rule.ID, "item.") {
		return now.Reply.Error == nil
	}
	return now.Reply.OK || !aboutForm(rule)
}

// auditWouldDiffer reports whether an engine that adds artifacts in another way would judge some item differently.
func auditWouldDiffer(now moment, add func(*model.Evidence, protocol.Artifact)) bool {
	after := now.Deals[0]
	other := model.Evidence{Claims: after.Evidence.Claims, Artifacts: slices.Clone(now.before.Evidence.Artifacts)}
	for _, a := range now.message.Get("artifacts").Items() {
		add(&other, protocol.Artifact{Name: a.Get("name").Text(), Content: a.Get("content").Text()})
	}
	return slices.ContainsFunc(after.StageItems(), func(item protocol.Item) bool { return other.Judge(item) != after.Evidence.Judge(item) })
}

func put(e *model.Evidence, a protocol.Artifact) {
	e.Artifacts = append(slices.DeleteFunc(e.Artifacts, func(old protocol.Artifact) bool { return old.Name == a.Name }), a)
}
