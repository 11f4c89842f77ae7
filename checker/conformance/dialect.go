package conformance

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker/conformance/internal/focus"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Under has the cases of the dialect's base run under it, unless they carry their own. They keep their expectations.
func Under(cases []Case, dialect *protocol.Dialect) []Case {
	cases = slices.Clone(cases)
	for i, c := range cases {
		if dialect != nil && c.Dialect == nil && c.Version == dialect.Base {
			cases[i].Dialect = dialect.Init().Dialect
			cases[i].Format = formatFor(cases[i].Dialect)
		}
	}
	return cases
}

// ExtendedIn returns the extended suite of a dialect, with the expectations that its rules give: the presets' cases
// that can be fitted to it, and a case for each rule and each changed option that those don't show.
func ExtendedIn(dialect *protocol.Dialect) []Case {
	if dialect.Init().Dialect == nil {
		return Extended(dialect.Base)
	}
	var cases []Case
	others := slices.DeleteFunc(protocol.Versions(), func(v protocol.Version) bool { return v == dialect.Base })
	for _, stored := range Extended(append([]protocol.Version{dialect.Base}, others...)...) {
		c, fits := stored.fittedTo(dialect)
		if fits && !slices.ContainsFunc(cases, func(other Case) bool { return other.ID == c.ID }) {
			cases = append(cases, c)
		}
	}
	cases = fillGaps(cases, dialect)
	slices.SortStableFunc(cases, func(a, b Case) int { return model.Lookup(a.Rule).Index() - model.Lookup(b.Rule).Index() })
	return cases
}

// fittedTo rewrites a preset's case so that its messages do the same in the dialect. It fits if its rule still applies.
func (c Case) fittedTo(dialect *protocol.Dialect) (fitted Case, fits bool) {
	rule, start, shown := model.Lookup(c.Rule), dialect.Init(), int(c.Replies[0].Get("step").IntOr(1))-1
	if !rule.InDialect(dialect) {
		return c, false
	}
	start.Funds = c.Funds
	world, first := model.New(start), 0
	var messages []protocol.Message
	for i, was := range c.outcomes() {
		if i == shown {
			first = len(messages)
		}
		for _, m := range standIns(world, rebased(c.Messages[i], c.Version, dialect.Base), was) {
			outcome := world.Try(m)
			if i < shown && was.Accepted() && !outcome.Accepted() {
				continue // a step of the set-up that the dialect does without, or can't take
			}
			if outcome.Unspecified() {
				return c, false
			}
			world.Commit(outcome)
			messages = append(messages, m)
			fits = fits || i == shown && outcome.Rules.Has(rule)
		}
	}
	if !fits {
		return c, false
	}
	fitted = generated(strings.TrimPrefix(c.ID, string(c.Version)+"/"), rule, traces.New(start, messages), first)
	if _, setting, found := strings.Cut(c.Description, " Here, "); found {
		fitted.Description += " Fitted from a case of " + string(c.Version) + ": " + setting
	}
	return fitted, true
}

// rebased swaps the two versions, so that a message names the right one, or the wrong one, as before.
func rebased(m protocol.Message, from, to protocol.Version) protocol.Message {
	const key = "protocol_version"
	if other, named := map[protocol.Version]protocol.Version{from: to, to: from}[protocol.Version(m.Get(key).Text())]; named {
		return m.With(key, protocol.String(string(other)))
	}
	return m
}

// standIns are the messages that come nearest to doing in this world what m did in a preset's.
func standIns(world *model.World, m protocol.Message, was *model.Outcome) []protocol.Message {
	outcome, deal := world.Try(m), world.Deal(m.OfferID())
	if m.Type() == protocol.TypeTick && len(outcome.Deals) < len(was.Deals) {
		return []protocol.Message{m, protocol.Tick(1)} // it may close only after its due
	}
	if deal == nil || outcome.Decision == was.Decision {
		return []protocol.Message{m}
	}
	amounts := []protocol.Message{m}
	if payer := deal.Member(cmp.Or(m.Get("payer").Text(), deal.Members[0].Name)); m.Has("cash_sim") && payer != nil && payer.Terms != nil {
		amounts = append(amounts, m.With("cash_sim", protocol.Int(payer.Terms.Cash)), m.With("cash_sim", protocol.Int(deal.Terms.Cash)))
	}
	for _, from := range slices.Concat([]string{m.From()}, deal.Participants(), []string{protocol.Oracle}) {
		for _, candidate := range amounts {
			candidate = candidate.With("from", protocol.String(from))
			if world.Try(candidate).Decision == was.Decision {
				return []protocol.Message{candidate}
			}
		}
	}
	return []protocol.Message{m}
}

// generated makes a case about the rule, which spells out the replies from the one with the index first.
func generated(name string, rule *model.Rule, t traces.Transcript, first int) Case {
	c := expecting(t)
	c.ID, c.Description, c.Rule, c.suite = string(c.Version)+"/"+name, rule.TextIn(t.Init.Rules()), rule.ID, SuiteExtended
	c.Category, _, _ = strings.Cut(name, ".")
	c.Replies = c.Replies[first:]
	for i := range c.Replies {
		c.Replies[i] = focus.On(rule, c.Replies[i])
	}
	return c
}

// equivalents maps each reply whose error the dialect allows in place of the rules' own to the rules' reply.
func (c Case) equivalents(t traces.Transcript) map[*protocol.Reply]*protocol.Reply {
	if c.Dialect == nil || c.suite == SuitePublished {
		return nil
	}
	own := map[*protocol.Reply]*protocol.Reply{}
	for i, outcome := range c.outcomes() {
		if got := t.Steps[i].Reply; got != nil && outcome.Nearest(got, t.Profile) != &outcome.Reply {
			own[got] = &outcome.Reply
		}
	}
	return own
}
