package main

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker/conformance/internal/focus"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// goal is a rule to show at work in a setting.
type goal struct {
	rule *model.Rule
	setting
}

// moment is a message, with the deal that it names, or else the one deal that it changes.
type moment struct {
	*model.Outcome
	message       protocol.Message
	before, after *model.Deal // nil where there is no such deal
	retries       int         // the deal's inconclusive verdicts so far, in all its stages
}

// moments replays messages. It stops at a malformed one, which a target that omits the checks of form could not take.
func moments(t traces.Transcript) iter.Seq2[int, moment] {
	return func(yield func(int, moment) bool) {
		world, retries := model.New(t.Init), map[string]int{}
		for i, m := range t.Messages() {
			outcome, id := world.Try(m), m.OfferID()
			if m.Type() == protocol.TypeTick { // it may name a deal that it leaves alone
				if id = ""; len(outcome.Deals) == 1 {
					id = outcome.Deals[0].ID
				}
			}
			before := world.Deal(id)
			world.Commit(outcome)
			now := moment{outcome, m, before, world.Deal(id), retries[id]}
			if ofForm(now.Reply.Error) || !yield(i, now) {
				return
			}
			if before != nil && now.after.Tries > before.Tries {
				retries[id]++
			}
		}
	}
}

// metAfter returns the number of the first message that meets the goal, or 0.
func (g goal) metAfter(t traces.Transcript) int {
	for i, now := range moments(t) {
		if now.Rules.Has(g.rule) && tells(g.rule, now) && (g.fits == nil || now.before != nil && g.fits(now)) {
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
		return now.message.OfferID() != "" && now.before != nil && !now.before.State.Closed()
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
	return now.Reply.OK || !focus.AboutForm(rule)
}

// auditWouldDiffer reports whether an engine that adds artifacts in another way would judge some item differently.
func auditWouldDiffer(now moment, add func(*model.Evidence, protocol.Artifact)) bool {
	after := now.Deals[0]
	other := model.Evidence{Claims: after.Evidence.Claims, Artifacts: slices.Clone(now.before.Evidence.Artifacts)}
	for _, a := range disclosed(now.message).Artifacts {
		add(&other, a)
	}
	return judgesOtherwise(other, after)
}

// judgesOtherwise reports whether other evidence than the deal's would change the result of an item of its stage.
func judgesOtherwise(other model.Evidence, d *model.Deal) bool {
	return slices.ContainsFunc(d.StageItems(), func(item protocol.Item) bool { return other.Judge(item) != d.Evidence.Judge(item) })
}

func put(e *model.Evidence, a protocol.Artifact) {
	e.Artifacts = append(slices.DeleteFunc(e.Artifacts, func(old protocol.Artifact) bool { return old.Name == a.Name }), a)
}

// disclosed is the evidence in one message.
func disclosed(m protocol.Message) (e model.Evidence) {
	for _, claim := range m.Get("claims").Items() {
		e.Claims = append(e.Claims, claim.Text())
	}
	for _, a := range m.Get("artifacts").Items() {
		e.Artifacts = append(e.Artifacts, protocol.Artifact{Name: a.Get("name").Text(), Content: a.Get("content").Text()})
	}
	return e
}
