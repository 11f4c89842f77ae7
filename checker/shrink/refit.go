package shrink

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// refit mends a transcript after an edit. A hold that matched its offer matches
// the new offer, a Tick that hit a deadline hits the new deadline, and so on. A
// message that moved its deal and no longer can is dropped.
func refit(start protocol.Init, steps []step) candidate {
	c, world := candidate{world: start}, model.New(start)
	for i, st := range steps {
		m := st.message
		if st.outcome != nil {
			m = st.refit(world)
		}
		outcome, last := world.Try(m), i == len(steps)-1
		if !last && st.outcome != nil && st.outcome.Reply.OK && len(st.outcome.Deals) > 0 && (!outcome.Reply.OK || len(outcome.Deals) == 0) {
			if m = st.otherCloser(world); m == nil {
				continue
			}
			outcome = world.Try(m)
		}
		if now, payer, limited := slack(world, m); last && limited && st.outcome != nil {
			c.world.Funds = maps.Clone(start.Funds)
			c.world.Funds[payer] = max(0, start.Funds[payer]-now+max(-1, min(st.slack, 1)))
		}
		world.Commit(outcome)
		c.messages = append(c.messages, m)
	}
	return c
}

// otherCloser stands in for a Refuse that now comes too late. It is nil for any other message.
func (st step) otherCloser(world *model.World) protocol.Message {
	d := world.Deal(st.message.OfferID())
	if d == nil || st.message.Type() != protocol.TypeRefuse || d.State.Closed() {
		return nil
	}
	return mutation(d, d.Members[slices.IndexFunc(d.Members, hasOffered)].Name)
}

func hasOffered(m model.Member) bool { return m.Terms != nil }

// slack is what a hold's payer has beyond the hold, if its funds are limited.
func slack(world *model.World, m protocol.Message) (cash int64, payer string, limited bool) {
	d := world.Deal(m.OfferID())
	if d == nil || m.Type() != protocol.TypeEscrowHold {
		return 0, "", false
	}
	payer = payerOf(m, d)
	cash, limited = world.Available(payer)
	return cash - m.Get("cash_sim").IntOr(0), payer, limited
}

func payerOf(hold protocol.Message, d *model.Deal) string {
	return hold.Get("payer").TextOr(d.Members[0].Name)
}

func (st step) refit(world *model.World) protocol.Message {
	m, old, d := st.message, st.before, world.Deal(st.message.OfferID())
	if st.outcome.Field != "" && m.Type() == protocol.TypeTick {
		return m
	}
	if m.Type() == protocol.TypeTick {
		return st.refitTick(world)
	}
	if old == nil || d == nil {
		return m
	}
	m = refitSender(m, old, d)
	switch m.Type() {
	case protocol.TypeOffer:
		if was := st.outcome.Reply.Error; was != nil && was.Code == protocol.CodeTermMutation && world.Try(m).Reply.OK {
			return mutation(d, m.From())
		}
		if sender := d.Member(m.From()); st.outcome.Reply.OK && st.idle() && sender != nil && hasOffered(*sender) && !world.Try(m).Reply.OK {
			return protocol.Offer(d.ID, sender.Name, *sender.Terms) // it was a repeat
		}
	case protocol.TypeEscrowHold:
		if payer := m.Get("payer").Text(); old.Member(payer) != nil && d.Member(payer) == nil {
			m = m.Without("payer")
		}
		return refitNumber(m, "cash_sim", owed(old, payerOf(st.message, old), 0), owed(d, payerOf(m, d), 0))
	case protocol.TypeDisclosure, protocol.TypeDisclose:
		return st.refitDisclosure(m, world)
	case protocol.TypeVerdict:
		if m.Get("result").Text() == old.Audit && old.Audit != "" {
			m = m.With("result", protocol.String(cmp.Or(d.Audit, old.Audit)))
		}
		return refitNumber(m, "stage", int64(old.Stage), int64(d.Stage))
	case protocol.TypeSettle:
		m = refitNumber(m, "stage", int64(old.Stage), int64(d.Stage))
		return refitNumber(m, "cash_sim",
			owed(old, st.message.From(), st.message.Get("stage").IntOr(1)), owed(d, m.From(), m.Get("stage").IntOr(1)))
	}
	return m
}

func refitSender(m protocol.Message, old, d *model.Deal) protocol.Message {
	role := old.Role(m.From())
	if role == "" || d.Role(m.From()) == role {
		return m
	}
	holders := map[string]string{
		protocol.RoleAgent: d.Terms.Agent, protocol.RoleChecker: d.Terms.Checker,
		protocol.RoleEscrow: d.Terms.Escrow, protocol.RoleCounterparty: d.Members[0].Name,
	}
	return m.With("from", protocol.String(holders[role]))
}

// owed is a counterparty's amount for a stage, its total for stage 0, or 0 if there is none.
func owed(d *model.Deal, name string, stage int64) int64 {
	switch m := d.Member(name); {
	case m == nil || m.Terms == nil || stage < 0 || stage > int64(d.Stages()):
		return 0
	case stage == 0:
		return m.Terms.Cash
	default:
		return m.Owes(int(stage))
	}
}

// refitNumber keeps a field right if it was right, and otherwise just below or above.
func refitNumber(m protocol.Message, key string, was, is int64) protocol.Message {
	n, whole := m.Get(key).AsInt()
	if key == "stage" && m.Get(key).Absent() {
		n, whole = 1, true
	}
	if !whole || n < 1 || was == is || was == 0 || is == 0 {
		return m
	}
	if n = is + int64(cmp.Compare(n, was)); n == 0 {
		n = is + 1
	}
	if key == "stage" && n == 1 {
		return m.Without(key)
	}
	return m.With(key, protocol.Int(n))
}

func (st step) refitDisclosure(m protocol.Message, world *model.World) protocol.Message {
	d, now := world.Deal(m.OfferID()), world.Try(m)
	if !st.outcome.Reply.OK || !now.Reply.OK || st.outcome.Deals[0].Audit == now.Deals[0].Audit {
		return m
	}
	if st.outcome.Deals[0].Audit == protocol.Pass {
		return generators.Next(d)
	}
	return protocol.Disclose(d.ID, m.From(), nil, nil)
}

func (st step) refitTick(world *model.World) protocol.Message {
	var steps int64
	for _, closed := range st.outcome.Deals {
		if d := world.Deal(closed.ID); d != nil && !d.State.Closed() {
			steps = max(steps, d.Due-world.Now()+min(st.outcome.Now-closed.Due, 1))
		}
	}
	if steps == 0 || steps == st.message.Get("steps").IntOr(1) {
		return st.message
	}
	return st.message.With("steps", protocol.Tick(min(steps, maxSteps)).Get("steps"))
}

const maxSteps = 1_000_000

// mutation is the shortest message with which a counterparty changes its terms.
func mutation(d *model.Deal, from string) protocol.Message {
	terms := *d.Terms
	if m := d.Member(from); m != nil && m.Terms != nil {
		terms = *m.Terms
	}
	terms.Expires = terms.Expires%maxSteps + 1
	return protocol.Offer(d.ID, from, terms)
}
