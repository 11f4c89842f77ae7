// The drills in this file grow one deal to the protocol's limits: its members, its stages and its items.

package generators

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

const (
	mostMembers = model.MaxParties
	mostStages  = model.MaxStages
	mostItems   = model.MaxItems
)

// ending is how a large deal closes.
type ending int

const (
	settledByAll ending = iota
	timedOut            // while it waits to be settled
	mutated             // likewise
	neverHeld           // it expires one hold short
)

// ownDocument meets the item of that id, and no other.
func ownDocument(id string) document {
	return newDocument("f"+id, "all of "+id+".", "of "+id+".", "")
}

// numberedItems take the target's predicates in turn.
func (s *script) numberedItems(prefix string, n int) []protocol.Item {
	checklist := make([]protocol.Item, n)
	first := s.IntN(len(s.predicates))
	for i, id := range numbered(prefix, n) {
		checklist[i] = itemFor(id, new(ownDocument(id)), s.predicates[(first+i)%len(s.predicates)])
	}
	return checklist
}

// evidenceFor meets numbered items.
func evidenceFor(checklist []protocol.Item) (e disclosure) {
	for _, item := range checklist {
		e.show(item, ownDocument(item.ID).content)
	}
	return e
}

// show puts the content where the item looks for it.
func (e *disclosure) show(item protocol.Item, content string) {
	if item.Predicate == protocol.ClaimContains {
		e.claim(content)
	} else {
		e.attach(item.Name, content)
	}
}

// oppositeStage is half of the n stages away. A counter with too few bits takes it for the given one.
func oppositeStage(stage, n int) int { return (stage+n/2-1)%n + 1 }

// pass discloses the evidence and, if that passes, has the checker say so. It returns the deal if it is then Settling.
func (s *script) pass(id string, e disclosure) *model.Deal {
	s.disclose(id, e)
	d := s.world.Deal(id)
	if d == nil || d.Audit != protocol.Pass {
		return nil
	}
	if d.Stages() > batchSize {
		s.sendUnlessClosing(s.honest.verdict(d, protocol.Pass, oppositeStage(d.Stage, d.Stages())))
	}
	return s.advance(id, protocol.Settling)
}

func (s *script) passAndSettle(id string, e disclosure) {
	settling := s.pass(id, e)
	if settling != nil {
		s.settle(id)
	}
}

// end closes the deal if it is still open, by a mutation if asked and otherwise by a time-out. Then it queries what is left.
func (s *script) end(id string, how ending) {
	if d := s.world.Deal(id); d != nil && how == mutated {
		m := s.honest.settle(d, &d.Members[len(d.Members)-1], d.Stage)
		s.send(m.With("cash_sim", protocol.Int(s.honest.offByOne(m.Get("cash_sim").IntOr(1), maxAmount))))
	}
	s.timeOut(id)
	s.revisit(id)
	s.queryLedger()
}

type poolPlan struct {
	rich      bool // every member offers nearly the largest amount, and is deceptive
	quorum    int  // 0 for any in the upper half
	itemsEach int  // that each member brings; 0 for one
	ending    ending
	lastFirst bool // the members act in the reverse of the pool's order, and not in a random one
}

// largestPool has each member offer, hold and settle, and send each hold and Settle twice.
func largestPool(plan poolPlan) func(*script) {
	return func(s *script) { s.pool(numbered("C", mostMembers), plan) }
}

func (s *script) pool(members []string, plan poolPlan) {
	if !s.has(pool) {
		return
	}
	order := shuffled(s.dice, members)
	if plan.lastFirst {
		order = slices.Clone(members)
		slices.Reverse(order)
	}
	id := s.fillPool(members, order, plan)
	if plan.ending == neverHeld {
		order = order[1:]
	}
	s.eachInTurn(id, protocol.Accepted, order, s.honest.hold)
	if d := s.world.Deal(id); d != nil && plan.ending != neverHeld {
		s.pass(id, evidenceFor(d.Checklist))
		if plan.ending != settledByAll {
			const membersPerSettle = 8 // too few for a quorum in the upper half
			order = order[:len(order)/membersPerSettle]
		}
		s.eachInTurn(id, protocol.Settling, order, func(d *model.Deal, m *model.Member) protocol.Message { return s.honest.settle(d, m, 1) })
	}
	s.end(id, plan.ending)
}

// fillPool has each member offer terms of its own, and the agent accept. The last to join first gets the terms wrong.
func (s *script) fillPool(members, order []string, plan poolPlan) (id string) {
	id = s.newID()
	quorum := cmp.Or(plan.quorum, s.between(len(members)/2+1, len(members)))
	each := max(1, plan.itemsEach)
	checklist := s.numberedItems("i", each*len(members))
	for i, name := range order {
		if d := s.world.Deal(id); d != nil && d.State != protocol.Proposed {
			break
		}
		terms := s.terms(max(s.anyNumber(maxAmount), int64(len(members))), checklist[i*each:(i+1)*each]...)
		terms.Pool, terms.Quorum = members, quorum
		if plan.rich {
			terms.Cash = s.nearlyLargest()
		}
		if i == len(order)-1 {
			s.joinWrongly(id, name, terms)
		}
		offer := protocol.Offer(id, name, terms)
		if plan.rich || name == members[len(members)-1] || i == len(order)-1 {
			offer = s.deceptive(offer)
		}
		s.send(offer)
	}
	s.advance(id, protocol.Accepted)
	return id
}

// joinWrongly sends terms whose fault is at the end of a long list.
func (s *script) joinWrongly(id, from string, terms protocol.Terms) {
	d := s.world.Deal(id)
	if d == nil {
		return
	}
	last := len(terms.Pool) - 1
	for _, spoil := range []func(*protocol.Terms){
		func(t *protocol.Terms) { slices.Reverse(t.Pool[last-1:]) },
		func(t *protocol.Terms) { t.Pool[last] = t.Pool[0] },
		func(t *protocol.Terms) { t.Agent = t.Pool[last] },
		func(t *protocol.Terms) { t.Checklist[0].ID = d.Checklist[len(d.Checklist)-1].ID },
	} {
		wrong := copyTerms(terms)
		spoil(&wrong)
		s.sendUnlessClosing(protocol.Offer(id, from, wrong))
	}
}

// eachInTurn has the members act while the deal is in the state. In a large pool each sends its message twice.
// Before the last one acts, the first sends its message again.
func (s *script) eachInTurn(id string, state protocol.State, order []string, act func(*model.Deal, *model.Member) protocol.Message) {
	for i, name := range order {
		d := s.world.Deal(id)
		if d == nil || d.State != state {
			return
		}
		if i == len(order)-1 && i > 0 {
			s.sendUnlessClosing(act(d, d.Member(order[0])))
			s.sendUnlessClosing(s.repeatedOffer(d, d.Member(name)))
			s.query(id)
		}
		m := act(d, d.Member(name))
		s.send(m)
		if len(d.Members) > batchSize {
			s.sendUnlessClosing(m)
		}
	}
}

// staged spreads the checklist over the stages, which have any amounts.
func (s *script) staged(n int, checklist []protocol.Item) protocol.Terms {
	terms := s.terms(0, checklist...)
	terms.Stages = make([]protocol.Stage, n)
	for i := range terms.Stages {
		terms.Stages[i].Cash = s.anyNumber(s.largest(maxAmount) / int64(n))
		terms.Cash += terms.Stages[i].Cash
	}
	for i, item := range checklist {
		stage := &terms.Stages[i*n/len(checklist)]
		stage.Items = append(stage.Items, item.ID)
	}
	return terms
}

// stages takes a deal through each stage, with every try but the last wasted if it is to settle.
// The evidence of the last stage is handed over in the first.
func stages(n int, how ending) func(*script) {
	return func(s *script) {
		if !s.has(graduated) {
			return
		}
		terms := s.staged(n, s.numberedItems("i", 2*n))
		s.mutateLastStages(terms)
		id := s.newID()
		s.send(s.deceptive(protocol.Offer(id, payer, terms)))
		s.send(protocol.Offer(id+"1", payer, s.terms(1))) // its id and stage 1, joined, read as this id and stage 11
		s.settle(id + "1")
		for stage := 1; stage <= n; stage++ {
			if how == settledByAll && stage < n {
				s.wasteTries(id)
			}
			d := s.pass(id, evidenceFor(s.dueInStage(terms, stage)))
			if d == nil || stage == n && how != settledByAll {
				break
			}
			if stage > 1 {
				s.sendUnlessClosing(s.honest.settle(d, &d.Members[0], s.between(1, stage-1)))
			}
			s.sendUnlessClosing(s.honest.settle(d, &d.Members[0], oppositeStage(stage, n)))
			s.send(s.honest.settle(d, &d.Members[0], stage))
			s.query(id)
		}
		s.end(id, how)
	}
}

// dueInStage are the items to be met in a stage, where each has two.
func (s *script) dueInStage(terms protocol.Terms, stage int) []protocol.Item {
	own, last := terms.Checklist[2*stage-2:2*stage], terms.Checklist[len(terms.Checklist)-2:]
	switch {
	case s.dialect.Evidence == protocol.EvidenceLatest:
		return own
	case stage == 1:
		return slices.Concat(last, own)
	case stage == len(terms.Stages):
		return nil
	}
	return own
}

func (s *script) wasteTries(id string) {
	if !s.canRetry() {
		return
	}
	for range min(s.honest.triesToExhaust(), triesReachedByChance) - 1 {
		s.disclose(id, disclosure{claims: []string{"of nothing"}})
		s.retry(id)
	}
}

// mutateLastStages offers the terms, and then others that differ only at their end. Some are malformed.
func (s *script) mutateLastStages(terms protocol.Terms) {
	last := len(terms.Stages) - 1
	s.offerMutated(terms,
		func(t *protocol.Terms) { slices.Reverse(t.Stages[last-1:]) },
		func(t *protocol.Terms) { t.Stages[last].Cash++ },
		func(t *protocol.Terms) { t.Stages[last].Items[0] = t.Stages[0].Items[0] },
	)
}

// offerMutated opens a deal on the terms for each mutation, and offers it the mutated terms.
func (s *script) offerMutated(terms protocol.Terms, mutations ...func(*protocol.Terms)) {
	for _, mutate := range mutations {
		other := copyTerms(terms)
		mutate(&other)
		s.send(protocol.Offer(s.open(payer, terms), payer, other))
	}
}

// items audits a long checklist of which only one item is unmet, and mutates only its end.
func items(most int) func(*script) {
	return func(s *script) {
		middling := most / 6
		for _, n := range []int{middling, most} {
			checklist := s.numberedItems("i", n)
			for _, unmet := range []int{n - 1, n - 2, n - 3, n - 4, s.IntN(n), 0} { // each predicate is near the end
				id := s.open(payer, s.terms(1, checklist...))
				e := evidenceFor(slices.Concat(checklist[:unmet], checklist[unmet+1:]))
				if checklist[unmet].Predicate != protocol.ArtifactPresent {
					e.show(checklist[unmet], "other")
				}
				s.disclose(id, e)
				if s.retry(id) {
					s.passAndSettle(id, evidenceFor(checklist[unmet:unmet+1]))
				}
				s.query(id)
			}
			s.offerMutated(s.terms(1, checklist...),
				func(t *protocol.Terms) { t.Checklist[n-1].Name, t.Checklist[n-1].Text = otherFields(t.Checklist[n-1]) },
				func(t *protocol.Terms) { t.Checklist = t.Checklist[:n-1] },
				func(t *protocol.Terms) { t.Checklist[n-1].ID = t.Checklist[0].ID },
				func(t *protocol.Terms) { t.Checklist[n-1].ID = t.Checklist[n-2].ID },
				func(t *protocol.Terms) { t.Checklist[n-1].Predicate = "unknown" },
			)
			if s.has(graduated) {
				id := s.open(payer, s.staged(2, checklist))
				s.pass(id, evidenceFor(checklist))
				s.end(id, timedOut)
			}
		}
	}
}

// otherFields changes the item's text or, if it has none, its name.
func otherFields(item protocol.Item) (name, text string) {
	if item.Text == "" {
		return item.Name + "2", ""
	}
	return item.Name, item.Text + "2"
}
