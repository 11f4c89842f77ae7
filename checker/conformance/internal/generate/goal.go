package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// goal is a rule to show at work in a setting.
type goal struct {
	rule *model.Rule
	setting
}

// setting is a kind of deal in which the plainest case proves little. The zero setting is any deal.
type setting struct {
	name, sentence string // what it adds to a case's id and description
	fits           func(*model.Deal) bool
}

func settingsFor(rule *model.Rule, version protocol.Version) []setting {
	if version == protocol.V02 || aboutForm(rule) || strings.HasPrefix(rule.ID, "item.") || strings.HasPrefix(rule.ID, "supersede.") {
		return nil
	}
	return []setting{
		{".in_pool", " Here, in a pool with unequal amounts and a quorum short of all.", func(d *model.Deal) bool {
			unequal := func(m model.Member) bool { return m.Terms != nil && m.Terms.Cash != d.Terms.Cash }
			return d.Terms.Quorum < len(d.Members) && slices.ContainsFunc(d.Members, unequal)
		}},
		{".later_stage", " Here, in a later stage whose amount is not the first's.", func(d *model.Deal) bool {
			return d.Stage > 1 && d.Members[0].Owes(d.Stage) != d.Members[0].Owes(1)
		}},
	}
}

// surrounds reports whether the deal that the message names, or else the one that it changes, is of the setting.
func (s setting) surrounds(now moment) bool {
	if s.fits == nil {
		return true
	}
	if now.before != nil {
		return s.fits(now.before)
	}
	return len(now.Deals) == 1 && s.fits(now.Deals[0])
}

// moment is a message, with the deal that it names as it was before.
type moment struct {
	*model.Outcome
	message protocol.Message
	before  *model.Deal
}

// metAfter returns the number of the first message that meets the goal, or 0.
func (g goal) metAfter(t traces.Transcript) int {
	world := model.New(t.Init)
	for i, m := range t.Messages() {
		before := world.Deal(m.OfferID())
		now := moment{world.Apply(m), m, before}
		if ofForm(now.Reply.Error) {
			return 0 // a target that omits the checks of form could not take the case
		}
		if now.Rules.Has(g.rule) && tells(g.rule, now) && g.surrounds(now) {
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
