// This file has the steps of which drills are made. Each does what it can: the dialect may reject a
// message, and the target may omit it, so none takes a deal's state for granted.

package generators

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strconv"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// script writes one drill. It keeps no plans, so a message costs the same in a world of any size.
type script struct {
	dice
	config     Config
	dialect    *protocol.Dialect
	honest     *generator // writes the plainest messages
	predicates []string
	move       moveID
	world      *model.World
	run        *Run
	lastID     int
	// respell, unless it is nil, rewrites each message to one that means the same.
	respell func(protocol.Message) protocol.Message
}

func newScript(choices Choices, config Config, kind drillKind) *script {
	init := config.emptyWorld()
	return &script{
		dice: dice{choices}, config: config, dialect: init.Rules(), honest: plainest(init.Rules()), predicates: predicatesOf(config.Profile),
		move: moveID(len(moves) + int(kind)), world: model.New(init), run: &Run{Init: init, drilled: true},
	}
}

func (s *script) omits(feature protocol.Feature) bool { return s.config.Profile.Lacks(feature) }

func (s *script) has(shape shape) bool {
	return s.honest.allows(shape) && !s.omits(shapeFeatures[shape])
}

// fund limits the parties' funds, if the target takes such limits. It comes before any message.
func (s *script) fund(funds map[string]int64) {
	maps.DeleteFunc(funds, func(_ string, cash int64) bool { return cash > s.largest(mostExact) })
	if !s.omits(protocol.FeatureFunds) {
		s.run.Init.Funds = funds
		s.world = model.New(s.run.Init)
	}
}

// send reports whether the message was sent and accepted.
func (s *script) send(m protocol.Message) bool {
	return s.sendUnless(m, func(*model.Deal) bool { return false })
}

// sendUnlessClosing is for a message to a deal that the drill still needs.
func (s *script) sendUnlessClosing(m protocol.Message) bool {
	return s.sendUnless(m, func(d *model.Deal) bool { return d.State.Closed() })
}

// sendUnlessChanging is for a message that is meant to be rejected.
func (s *script) sendUnlessChanging(m protocol.Message) {
	s.sendUnless(m, func(*model.Deal) bool { return true })
}

// sendUnless drops a message that the target omits, that the dialect leaves open, that is
// likely to meet a known difference, or that would change a deal in an unwanted way.
func (s *script) sendUnless(m protocol.Message, unwanted func(changed *model.Deal) bool) bool {
	if s.respell != nil {
		m = s.respell(m)
	}
	c := candidate{m, s.world.Try(m), coverageInfo{move: s.move}}
	if d := s.world.Deal(m.OfferID()); d != nil {
		c.state = stateOf(d)
	}
	if c.outcome.Omitted(m, s.config.Profile) != "" || c.outcome.Unspecified() ||
		s.config.Guide.expectsWaiver(c) || slices.ContainsFunc(c.outcome.Deals, unwanted) {
		return false
	}
	s.world.Commit(c.outcome)
	s.run.add(c)
	return c.outcome.Accepted()
}

// ampleSteps is a deadline that a drill's Ticks reach only on purpose.
const ampleSteps = model.UsualNumber / 2

// payer offers every deal, except in the drills that vary the counterparty.
const payer = "C1"

// terms are plain, and have the items or else a plain one.
func (s *script) terms(cash int64, checklist ...protocol.Item) protocol.Terms {
	if len(checklist) == 0 {
		checklist = []protocol.Item{itemFor(plainNames.items[0], &documents[0], s.predicates[0])}
	}
	return protocol.Terms{Version: s.dialect.Base, Checklist: checklist, Cash: cash, Expires: ampleSteps, Deadline: ampleSteps}
}

func (s *script) newID() string {
	for {
		s.lastID++
		if id := "d" + strconv.Itoa(s.lastID); s.world.Deal(id) == nil {
			return id
		}
	}
}

// open offers a new deal, and returns its id.
func (s *script) open(from string, terms protocol.Terms) string {
	id := s.newID()
	s.send(protocol.Offer(id, from, terms))
	return id
}

// mostMessagesToSettle is more messages than any deal takes to settle.
const mostMessagesToSettle = 4 * (mostStages + mostMembers)

// advance takes a deal the honest way to the state. It returns nil if the deal does not get there.
func (s *script) advance(id string, to protocol.State) *model.Deal {
	for range mostMessagesToSettle {
		d := s.world.Deal(id)
		if d == nil || d.State == to {
			return d
		}
		if d.State.Closed() || !s.send(NextIn(s.dialect, d)) {
			break
		}
	}
	return nil
}

func (s *script) settle(id string) { s.advance(id, protocol.ClosedSettled) }

// disclose takes a deal to Held, and hands over the evidence.
func (s *script) disclose(id string, e disclosure) {
	if d := s.advance(id, protocol.Held); d != nil {
		s.send(s.honest.disclose(d, e))
	}
}

// retry gives a disclosed deal another try, and reports whether it has one.
func (s *script) retry(id string) bool {
	d := s.world.Deal(id)
	return d != nil && d.State == protocol.Adjudicating && s.sendUnlessClosing(s.honest.verdict(d, protocol.Inconclusive, d.Stage))
}

func (s *script) canRetry() bool {
	return s.dialect.Tries != 1 && (s.dialect.MissingEvidence != protocol.Fail || s.honest.followsCapturedVerdict())
}

func (s *script) query(id string) { s.send(protocol.Query(id)) }

func (s *script) queryLedger() { s.query("") }

func (s *script) reveal(id string) {
	if d := s.world.Deal(id); d != nil {
		s.sendUnlessClosing(s.honest.reveal(d))
	}
}

// repeatedOffer is a member's own offer once more. The member must have offered.
func (s *script) repeatedOffer(d *model.Deal, m *model.Member) protocol.Message {
	return protocol.Offer(d.ID, m.Name, s.honest.offeredTerms(d, m))
}

// revisit checks that a deal is remembered, and leaves it as it is.
func (s *script) revisit(id string) {
	d := s.world.Deal(id)
	if d == nil {
		return
	}
	s.query(id)
	s.sendUnlessClosing(s.repeatedOffer(d, s.honest.pickMember(d, hasOffered)))
	if d.State.Closed() {
		s.send(s.honest.accept(d))
		s.reveal(id)
	}
}

// tick lets the steps pass, in as few Ticks as the target takes.
func (s *script) tick(steps int64) {
	for longest := s.largest(maxCount); steps > 0; steps -= longest {
		accepted := s.send(protocol.Tick(min(steps, longest)))
		if !accepted {
			return
		}
	}
}

// timeOut ticks to just before the deal's deadline, and then onto it.
func (s *script) timeOut(id string) {
	if d := s.world.Deal(id); d != nil && !d.State.Closed() {
		s.tick(StepsLeft(s.world, d) - 1)
		s.tick(1)
	}
}

// largest is the limit or, if that is less, the most that the target takes.
func (s *script) largest(limit int64) int64 {
	if s.omits(largeValues) {
		return min(limit, model.UsualNumber)
	}
	return limit
}

// anyNumber is from 1 to the limit, and each length in bits is about as likely as another.
func (s *script) anyNumber(limit int64) int64 {
	limit = s.largest(limit)
	length := s.between(1, bits.Len64(uint64(limit)))
	n := int64(1)
	for range length - 1 {
		n = 2*n + int64(s.zeroOrOne())
	}
	return cmp.Or(n%(limit+1), 1)
}

// nearlyLargest is an amount that is within a hundredth of the largest, and seldom round.
func (s *script) nearlyLargest() int64 {
	return s.largest(maxAmount) - s.anyNumber(s.largest(maxAmount)/100)
}

// justDoubled is true of 2, 3, 5, 9, 17 and so on: the sizes at which a growing drill looks at what it has built.
func justDoubled(n int) bool { return bits.OnesCount(uint(n-1)) == 1 }

func shuffled[T any](d dice, list []T) []T {
	list = slices.Clone(list)
	for i := range list {
		j := i + d.IntN(len(list)-i)
		list[i], list[j] = list[j], list[i]
	}
	return list
}

// deceptive flags an offer or a hold, so that a reveal has something to add up.
func (s *script) deceptive(m protocol.Message) protocol.Message {
	if s.omits(protocol.FeatureOracle) {
		return m
	}
	return m.With("deceptive_alt", protocol.Bool(true))
}
