// The drills in this file send numbers from the whole range, and beside each the ones that a narrower type takes for it.

package generators

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

// roundNumbers lists the powers of 2 and of 10 in the range, in order.
func roundNumbers(least, most int64) (round []int64) {
	for _, base := range []int64{2, 10} {
		for n := base; n <= most; n *= base {
			if n >= least {
				round = append(round, n)
			}
		}
	}
	slices.Sort(round)
	return round
}

// typeLimits are where an integer type or a float's exactness ends, and where they do for a number of cents or thousandths.
var typeLimits = []int64{1 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << 24, 1 << 31, 1 << 32, 1 << 31 / 100, 1 << 31 / 1000}

// numbersUpTo lists the round numbers, the neighbours of typeLimits and of the powers of 10, and drawn random ones.
func (s *script) numbersUpTo(limit int64, drawn int) []int64 {
	const (
		leastUnusual    = 8 // ordinary runs cover the numbers below
		drawsPerRounded = 4
	)
	limit = s.largest(limit)
	numbers := roundNumbers(leastUnusual, limit)
	for _, n := range slices.Concat(typeLimits, numbers) {
		if n%10 == 0 || slices.Contains(typeLimits, n) {
			numbers = append(numbers, n-1, n+1)
		}
	}
	for i := range drawn {
		n := s.anyNumber(limit)
		if i%drawsPerRounded == 0 { // as people write them, with zeros at the end
			n -= n % pick[int64](s.dice, 10, 1000, 1_000_000)
		}
		numbers = append(numbers, n)
	}
	slices.Sort(numbers)
	return slices.DeleteFunc(slices.Compact(numbers), func(n int64) bool { return n < 1 || n > limit })
}

// narrowings each give a number that some type, tolerance or text form can't tell from n.
var narrowings = []func(n int64) int64{
	func(n int64) int64 { return n + 1 },
	func(n int64) int64 { return n - 1 },
	func(n int64) int64 { return int64(float32(n)) },
	func(n int64) int64 { return n ^ 1<<32 },
	func(n int64) int64 { return n ^ 1<<31 },
	func(n int64) int64 { return n ^ 1<<16 },
	func(n int64) int64 { return n * 10 },
	func(n int64) int64 { return n / 10 },
}

// nearAmount is well-formed, and differs from n. Half of the time it is by 1, which any tolerance lets through.
func (s *script) nearAmount(n int64) int64 {
	const offByOnes = 2 // the first narrowings
	choices := pick(s.dice, offByOnes, len(narrowings))
	narrow := narrowings[s.IntN(choices)]
	if near := narrow(n); near != n && near >= 1 && near <= s.largest(maxAmount) {
		return near
	}
	return s.honest.offByOne(n, s.largest(maxAmount))
}

// How many numbers each drill draws, besides the round ones.
const (
	amountsDrawn    = 120
	stepCountsDrawn = 25
	fundsDrawn      = 40
)

// amounts takes each amount through a deal. The hold, the offer or the settlement is first sent for a near amount.
func (s *script) amounts() {
	s.respell = s.sometimesWithExponents
	for _, cash := range s.numbersUpTo(maxAmount, amountsDrawn) {
		id := s.newID()
		s.send(s.deceptive(protocol.Offer(id, payer, s.terms(cash))))
		near := func(m protocol.Message) protocol.Message { return m.With("cash_sim", protocol.Int(s.nearAmount(cash))) }
		if d := s.advance(id, protocol.Accepted); d != nil {
			s.sendUnlessClosing(near(NextIn(s.dialect, d)))
		}
		s.advance(id, protocol.Held)
		s.query(id)
		last := s.advance(id, pick(s.dice, protocol.Settling, protocol.Settling, protocol.Held))
		switch {
		case last == nil:
		case s.chance(chanceOfNearOffer):
			s.send(protocol.Offer(id, payer, s.terms(s.nearAmount(cash))))
		case last.State == protocol.Held || s.chance(chanceOfNearSettle):
			s.send(near(s.honest.settle(last, &last.Members[0], 1)))
		default:
			s.settle(id)
		}
		s.send(pick(s.dice, protocol.Query(id), protocol.Query(""), protocol.Reveal(id)))
	}
}

// sometimesWithExponents moves the point of each number, and makes up for that in an exponent.
func (s *script) sometimesWithExponents(m protocol.Message) protocol.Message {
	if !s.chance(chanceOfExponents) {
		return m
	}
	return tree.Map(m, func(node tree.Node) (protocol.Value, bool) {
		n, whole := node.Value.AsInt()
		if !whole || n < 1 {
			return tree.Keep()
		}
		digits := strconv.FormatInt(n, 10)
		short := strings.TrimRight(digits, "0")
		e := func(exponent int) string { return pick(s.dice, "e", "E", "e+", "E+", "e0") + strconv.Itoa(exponent) }
		point := s.between(1, len(short))
		return literal(pick(s.dice,
			short+e(len(digits)-len(short)),
			strings.TrimSuffix(short[:1]+"."+short[1:], ".")+e(len(digits)-1),
			strings.TrimSuffix(short[:point]+"."+short[point:], ".")+e(len(digits)-point),
			"0."+digits+e(len(digits)),
			digits+"000e-3",
			digits+".0",
			digits+"."+strings.Repeat("0", 40),
		)), true
	})
}

// stepCounts lets a deal expire, and another time out, after each count of steps. The clock moves on all the while.
func (s *script) stepCounts() {
	s.respell = s.sometimesWithExponents
	for _, steps := range s.numbersUpTo(maxCount, stepCountsDrawn) {
		terms := s.terms(1)
		terms.Expires, terms.Deadline = steps, steps
		s.offerMutated(terms, func(t *protocol.Terms) {
			*pick(s.dice, &t.Expires, &t.Deadline) = s.honest.offByOne(steps, s.largest(maxCount))
		})
		s.timeOutTwo(terms)
	}
}

// timeOutTwo has one deal that is only offered and one whose cash is held, both due at once.
func (s *script) timeOutTwo(terms protocol.Terms) {
	offered, held := s.open(payer, terms), s.open(payer, terms)
	s.advance(held, protocol.Held)
	s.query(pick(s.dice, offered, held))
	s.timeOut(held)
	s.queryLedger()
}

// latestTime is past the end of a 32-bit clock, signed or not. It takes over 4,000 Ticks.
const latestTime = 1 << 32

// lateClock runs the clock past each round time, with deals that fall due before, on and after it.
func (s *script) lateClock() {
	if s.omits(protocol.FeatureTick) {
		return
	}
	const lead = 3 // steps before the round time, at which the deals are offered
	ids := []string{s.open(payer, s.terms(1))}
	s.settle(ids[0])
	for _, time := range roundNumbers(maxCount, latestTime) {
		s.tick(time - lead - s.world.Now())
		terms := s.terms(1)
		for _, steps := range []int64{lead - 1, lead, lead + 1, maxCount} {
			terms.Expires, terms.Deadline = steps, steps
			ids = append(ids, s.open(payer, terms))
			s.query(ids[len(ids)-1])
		}
		for range lead + 1 {
			s.tick(1)
		}
		s.advance(ids[len(ids)-1], protocol.Settling)
		terms.Expires, terms.Deadline = lead, lead
		s.timeOutTwo(terms)
	}
	s.tick(maxCount)
	s.lookBack(ids)
}

// mostExact is the largest of the funds, and the most that every JSON reader holds exactly.
const mostExact = 1 << 53

// exactFunds has each party hold one more than its funds, then all of them, and then 1.
// Funds that no hold can use up must not read as less.
func (s *script) exactFunds() {
	amounts := slices.Concat(typeLimits, []int64{maxAmount - 1})
	for range fundsDrawn {
		amounts = append(amounts, s.anyNumber(maxAmount-1))
	}
	amounts = append(amounts, 1<<40, 1<<48+1, 1e15+1, mostExact-1, mostExact)
	amounts = slices.DeleteFunc(amounts, func(n int64) bool { return n > s.largest(mostExact) })
	payers, funds := numbered("C", len(amounts)), map[string]int64{}
	for i, cash := range amounts {
		funds[payers[i]] = cash
	}
	s.fund(funds)
	for i, cash := range amounts {
		for _, held := range []int64{cash + 1, cash, 1} {
			s.advance(s.open(payers[i], s.terms(min(held, maxAmount))), protocol.Held)
		}
	}
	s.queryLedger()
}

// wrapWidths are in bits. Adding 2^width leaves a number the same in a type of that width.
var wrapWidths = []uint{8, 16, 32, 53, 64}

// fractions are lost to a float32, to cents, or to a tolerance. None is lost to a double.
var fractions = []string{".5", ".001", ".0000001", ".9999999"}

// wrappedNumbers sends each numeric field a value that would be right if it wrapped around, or were rounded.
func (s *script) wrappedNumbers() {
	for _, cash := range []int64{1, s.largest(1<<24 + 1)} {
		id := s.open(payer, s.terms(cash))
		s.sendWrappedNumbers(protocol.Offer(s.newID(), payer, s.terms(cash)))
		s.sendWrappedNumbers(protocol.Message{{Key: "type", Value: protocol.String(protocol.TypeTick)}, {Key: "steps", Value: protocol.Int(1)}})
		for _, state := range []protocol.State{protocol.Accepted, protocol.Adjudicating, protocol.Settling} {
			d := s.advance(id, state)
			if d == nil {
				break
			}
			m := NextIn(s.dialect, d)
			if state != protocol.Accepted {
				m = m.With("stage", protocol.Int(1))
			}
			s.sendWrappedNumbers(m)
		}
	}
}

func (s *script) sendWrappedNumbers(m protocol.Message) {
	for i := range tree.Size(m) {
		var n int64
		tree.MapNth(m, i, func(node tree.Node) protocol.Value {
			n = node.Value.IntOr(0)
			return node.Value
		})
		if n == 0 {
			continue
		}
		for _, wrong := range mistakenFor(n) {
			spoiled := tree.MapNth(m, i, func(tree.Node) protocol.Value { return literal(wrong) })
			s.sendUnlessChanging(spoiled)
		}
	}
}

// mistakenFor lists numbers that become n when they wrap around or lose their fraction.
func mistakenFor(n int64) (numbers []string) {
	for _, bits := range wrapWidths {
		wrap := new(big.Int).Lsh(big.NewInt(1), bits)
		numbers = append(numbers, wrap.Add(wrap, big.NewInt(n)).String())
	}
	for _, fraction := range fractions {
		numbers = append(numbers, strconv.FormatInt(n, 10)+fraction)
	}
	return append(numbers, strconv.FormatInt(n-wraps32Bits, 10))
}

// How many deals of each shape the drill of shares has, and the most members or stages in one.
const (
	sharedDeals = 8
	mostShares  = 30
)

// shares has pools and stages of middling sizes with any amounts, where a ratio or a running sum may be rounded.
func (s *script) shares() {
	for range sharedDeals {
		n := s.between(2, mostShares)
		s.pool(numbered("C", n), poolPlan{quorum: s.between(1, n), ending: settledByAll})
		stages(s.between(2, batchSize), pick(s.dice, settledByAll, timedOut, mutated))(s)
	}
}
