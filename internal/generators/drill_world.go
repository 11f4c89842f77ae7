// The drills in this file grow the world: its deals, its parties and its history.

package generators

import (
	"math/bits"
	"strconv"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// grow adds deals one by one. Whenever their number has doubled it goes back to the newest, and to an old one.
// The old one is another each time, since a visit may keep a deal in a cache.
func (s *script) grow(n int, add func(i int) (id string)) (ids []string) {
	for i := range n {
		ids = append(ids, add(i))
		if justDoubled(len(ids)) {
			s.revisit(ids[bits.Len(uint(i))])
			s.query(ids[i])
			s.queryLedger()
		}
	}
	return ids
}

// dealsSampled is how many deals are drawn from the middle of a large world.
const dealsSampled = 6

// sample has the oldest deal, the newest, and some between.
func (s *script) sample(ids []string) []string {
	some := []string{ids[0], ids[len(ids)-1]}
	for range dealsSampled {
		some = append(some, pick(s.dice, ids...))
	}
	return some
}

// lookBack checks that the deals are remembered, that their ids are taken, and that a new deal still works.
func (s *script) lookBack(ids []string) {
	s.queryLedger()
	for _, id := range s.sample(ids) {
		s.revisit(id)
	}
	latest := s.open(payer, s.terms(1))
	s.sendUnlessClosing(protocol.Supersede(latest, payer, ids[0], s.terms(1)))
	s.settle(latest)
	s.queryLedger()
}

// openDeals has one payer's offers all open at once, and then closed by one Tick.
func openDeals(n int) func(*script) {
	return func(s *script) {
		ids := s.grow(n, func(int) string {
			id := s.newID()
			s.send(s.deceptive(protocol.Offer(id, payer, s.terms(s.anyNumber(maxAmount)))))
			return id
		})
		for _, id := range s.sample(ids[1:]) {
			s.settle(id)
		}
		s.timeOut(ids[0])
		s.tick(1)
		s.lookBack(ids)
	}
}

// waitingStates are those in which a deal with its cash held can time out, as {weight, state}.
var waitingStates = weighted[protocol.State]{{12, protocol.Held}, {1, protocol.Adjudicating}, {1, protocol.Settling}}

// balances gives each deal parties of its own, and holds each payer's cash. Every deal has its own deadline.
func balances(n int) func(*script) {
	return func(s *script) {
		payers := numbered("C", n)
		cash, funds := make([]int64, n), map[string]int64{}
		for i := range cash {
			cash[i] = s.anyNumber(maxAmount)
			funds[payers[i]] = cash[i]
		}
		s.fund(funds)
		ids := s.grow(n, func(i int) string {
			terms := s.terms(cash[i])
			terms.Deadline = int64(s.between(1, ampleSteps))
			if !s.omits(protocol.FeatureNamedRoles) {
				terms.Agent, terms.Checker, terms.Escrow = "A"+strconv.Itoa(i), "K"+strconv.Itoa(i), "E"+strconv.Itoa(i)
			}
			id := s.open(payers[i], terms)
			s.advance(id, waitingStates.draw(s.dice))
			return id
		})
		s.queryLedger()
		for _, spent := range s.sample(payers) {
			s.advance(s.open(spent, s.terms(1)), protocol.Held)
		}
		for _, id := range s.sample(ids) {
			s.settle(id)
		}
		const earlyTickLimit = ampleSteps / 64 // the early Ticks close a few deals, and leave most to the last
		for steps := int64(1); steps < earlyTickLimit; steps *= 2 {
			s.tick(steps)
		}
		s.tick(ampleSteps)
		s.lookBack(ids)
	}
}

// sums holds nearly the largest amount from one payer again and again, up to its funds, and then pays it all to one agent.
func sums(n int) func(*script) {
	return func(s *script) {
		cash, total := make([]int64, n), int64(0)
		for i := range cash {
			cash[i] = s.nearlyLargest()
			total += cash[i]
		}
		s.fund(map[string]int64{payer: total})
		ids := s.grow(n, func(i int) string {
			id := s.open(payer, s.terms(cash[i]))
			s.advance(id, protocol.Held)
			return id
		})
		s.queryLedger()
		s.advance(s.open(payer, s.terms(1)), protocol.Held)
		s.grow(n, func(i int) string {
			s.settle(ids[i])
			if i >= n-dealsSampled { // one sum may end in 0, and lose nothing when it is rounded
				s.queryLedger()
			}
			return ids[i]
		})
		s.lookBack(ids)
	}
}

// closings closes deals one at a time: by request, and then by a mutation.
func closings(n int) func(*script) {
	return func(s *script) {
		ways := []func(d *model.Deal) protocol.Message{
			func(d *model.Deal) protocol.Message { return Close(Closers(s.dialect)[0], d) },
			func(d *model.Deal) protocol.Message { return protocol.Offer(d.ID, payer, s.terms(2)) },
		}
		for _, closing := range ways {
			s.lookBack(s.grow(n, func(int) string {
				id := s.open(payer, s.terms(1))
				if d := s.world.Deal(id); d != nil {
					s.send(closing(d))
				}
				return id
			}))
		}
	}
}

// supersedes replaces an offer again and again, and settles the last.
func supersedes(n int) func(*script) {
	return func(s *script) {
		latest := s.open(payer, s.terms(1))
		ids := s.grow(n, func(int) string {
			old := latest
			if d := s.world.Deal(old); d != nil {
				latest = s.newID()
				s.send(s.honest.authorized(d, protocol.Supersede(old, payer, latest, s.terms(s.anyNumber(maxAmount)))))
			}
			return old
		})
		s.settle(latest)
		s.lookBack(ids)
	}
}

// repeat is a message that a deal in the state can be sent without end.
type repeat struct {
	in    protocol.State
	write func(*script, *model.Deal) protocol.Message
}

var commonRepeats = []repeat{
	{protocol.Offered, func(s *script, d *model.Deal) protocol.Message { return s.repeatedOffer(d, &d.Members[0]) }},
	{protocol.Held, func(s *script, d *model.Deal) protocol.Message {
		if s.honest.rejectionCloses() {
			return protocol.Accept(d.ID, outsider)
		}
		return s.honest.accept(d)
	}},
	{protocol.Held, func(_ *script, d *model.Deal) protocol.Message { return protocol.Query(d.ID) }},
}

var everyRepeat = append([]repeat{
	{protocol.Offered, func(_ *script, d *model.Deal) protocol.Message { return protocol.Accept(d.ID, outsider) }},
	{protocol.Accepted, func(*script, *model.Deal) protocol.Message { return protocol.OutOfChannel(payer, "") }},
	{protocol.Held, func(*script, *model.Deal) protocol.Message { return protocol.Tick(1) }},
	{protocol.ClosedSettled, func(s *script, d *model.Deal) protocol.Message { return s.honest.reveal(d) }},
	{protocol.ClosedSettled, func(s *script, d *model.Deal) protocol.Message { return s.honest.settle(d, &d.Members[0], 1) }},
}, commonRepeats...)

// repeats sends each kind of message n times over, to a deal that must then go on as if it had not.
func repeats(n int, kinds ...repeat) func(*script) {
	return func(s *script) {
		for _, kind := range shuffled(s.dice, kinds) {
			id := s.open(payer, s.terms(s.anyNumber(maxAmount)))
			d := s.advance(id, kind.in)
			if d == nil {
				continue
			}
			m := kind.write(s, d)
			for range n {
				s.sendUnlessClosing(m)
			}
			s.revisit(id)
			s.settle(id)
			s.lookBack([]string{id})
		}
	}
}

// retries discloses too little n times, where tries are unlimited. The claim that counts comes with the first try.
func retries(n int) func(*script) {
	return func(s *script) {
		if s.dialect.Tries != protocol.UnlimitedTries || !s.canRetry() {
			return
		}
		checklist := s.numberedItems("i", 2)
		id := s.open(payer, s.terms(1, checklist...))
		s.disclose(id, evidenceFor(checklist[:1]))
		for i := 0; i < n && s.retry(id); i++ {
			s.disclose(id, disclosure{})
		}
		s.retry(id)
		s.pass(id, evidenceFor(checklist[1:]))
		s.lookBack([]string{id})
	}
}
