// Package shrink makes a failing transcript as short and plain as it can.
//
// It works on the messages themselves, so it serves any target and any saved
// trace. The model only proposes candidates; the target decides which still fail.
package shrink

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"math"
	"slices"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Predicate runs a candidate, and returns after how many of its messages it
// fails, or 0 if it doesn't. An error stops the shrinking.
type Predicate func(traces.Transcript) (failsAfter int, err error)

// Minimize shrinks a transcript that fails at its last message, and uses no
// feature that its profile omits. With an error, it returns the best so far.
//
// In the result no message can be removed, nor any two if there are at most [PairLimit].
func Minimize(failing traces.Transcript, fails Predicate) (traces.Transcript, error) {
	s := &shrinker{fails: fails, profile: failing.Profile, tried: map[[sha256.Size]byte]bool{}}
	s.adopt(candidate{failing.Init, failing.Messages()})
	for s.settle(); s.err == nil && (s.usePlainItems() || s.usePlainTexts() || s.rename()); {
		s.settle()
	}
	s.tidy()
	best := traces.New(s.best.world, s.best.messages)
	best.Profile, best.Meta = failing.Profile, failing.Meta
	return best, s.err
}

// PairLimit is the length up to which every pair of messages is tried for removal.
const PairLimit = 16

// passes go from cheap and drastic to dear and fine. Each reports whether it made progress.
var passes = []func(*shrinker) bool{
	(*shrinker).dropUnrelated,
	(*shrinker).dropDeals,
	(*shrinker).probeEarly,
	(*shrinker).dropChunks,
	(*shrinker).simplifyShapes,
	(*shrinker).mergeNeighbours,
	(*shrinker).mergeDeals,
	(*shrinker).simplifyTerms,
	(*shrinker).dropRanges,
	(*shrinker).closeSooner,
	(*shrinker).endSooner,
	(*shrinker).takeDirectRoute,
	(*shrinker).dropPairs,
	(*shrinker).dropFields,
	(*shrinker).lowerNumbers,
	(*shrinker).shortenTexts,
}

// settle runs the passes until none makes progress. It starts over whenever a message has gone.
func (s *shrinker) settle() {
	for progress := true; progress && s.err == nil; {
		progress = false
		for _, pass := range passes {
			length := len(s.steps)
			for s.err == nil && pass(s) {
				progress = true
			}
			if len(s.steps) < length {
				break
			}
		}
	}
}

type candidate struct {
	world    protocol.Init
	messages []protocol.Message
}

type shrinker struct {
	fails   Predicate
	profile protocol.Profile
	tried   map[[sha256.Size]byte]bool
	err     error

	best  candidate
	cost  cost
	steps []step // best's messages, with what the model makes of them
}

// step is a message, and the part that it played in the best transcript.
type step struct {
	message protocol.Message
	before  *model.Deal    // the deal that it names, or nil
	outcome *model.Outcome // nil for a message that is new
	slack   int64          // for a hold, what its payer's funds exceed it by
}

func (s *shrinker) adopt(c candidate) {
	s.best, s.cost, s.steps = c, costOf(c), annotate(c)
}

func annotate(c candidate) []step {
	world, steps := model.New(c.world), make([]step, len(c.messages))
	for i, m := range c.messages {
		steps[i] = step{message: m, before: world.Deal(m.OfferID())}
		steps[i].slack, _, _ = slack(world, m)
		steps[i].outcome = world.Apply(m)
	}
	return steps
}

// try adopts the candidate if it is simpler and still fails.
func (s *shrinker) try(c candidate) bool { return costOf(c).less(s.cost) && s.tryAnyway(c) }

// tryAnyway adopts the candidate, up to its failure, if that is no longer than the best.
func (s *shrinker) tryAnyway(c candidate) bool {
	failsAfter := s.run(c)
	if failsAfter == 0 || failsAfter > len(s.steps) {
		return false
	}
	s.adopt(candidate{c.world, c.messages[:failsAfter]})
	return true
}

// run asks the predicate, unless it has been asked this before or the target omits what the candidate needs.
func (s *shrinker) run(c candidate) (failsAfter int) {
	if s.err != nil || len(c.messages) == 0 {
		return 0
	}
	key := sha256.Sum256(encode(c))
	if s.tried[key] || s.usesOmitted(c) {
		return 0
	}
	s.tried[key] = true
	t := traces.New(c.world, c.messages)
	t.Profile = s.profile
	if failsAfter, s.err = s.fails(t); s.err != nil {
		return 0
	}
	return failsAfter
}

func (s *shrinker) usesOmitted(c candidate) bool {
	return len(s.profile.Omits) > 0 && slices.ContainsFunc(annotate(c), func(st step) bool {
		return s.profile.Excludes(st.message, st.outcome.Reply.Error) != ""
	})
}

// tryExactly tries the steps' messages as they are.
func (s *shrinker) tryExactly(steps []step) bool {
	c := candidate{world: s.best.world}
	for _, st := range steps {
		c.messages = append(c.messages, st.message)
	}
	return s.try(c)
}

// tryRefitted tries the steps with each message adjusted to play the part that it played before.
func (s *shrinker) tryRefitted(steps []step) bool { return s.try(refit(s.best.world, steps)) }

func (s *shrinker) last() step { return s.steps[len(s.steps)-1] }

func encode(c candidate) []byte {
	text := c.world.Object().AppendJSON(nil)
	for _, m := range c.messages {
		text = m.AppendJSON(text)
	}
	return text
}

// cost orders candidates by messages, then fields, then text, then the size of their numbers.
type cost [4]float64

func costOf(c candidate) cost {
	k := cost{float64(len(c.messages)), float64(len(c.world.Funds))}
	for _, party := range slices.Sorted(maps.Keys(c.world.Funds)) {
		k[3] += float64(c.world.Funds[party])
	}
	for _, m := range c.messages {
		tree.Walk(m, func(n tree.Node) {
			k[1]++
			if number, ok := n.Value.AsNumber(); ok {
				k[3] += min(math.Abs(number), 1e15)
				if whole, ok := n.Value.AsInt(); !ok || !n.Value.Equal(protocol.Int(whole)) {
					k[2] += float64(len(n.Value.String()))
				}
			} else if n.Key != "predicate" && n.Key != "type" && n.Key != "result" {
				k[2] += float64(len(n.Value.Text()))
				if n.Key == "content" && n.Value.Text() == "x" {
					k[2] -= 0.5 // the canonical one
				}
			}
		})
	}
	return k
}

func (k cost) less(other cost) bool { return slices.CompareFunc(k[:], other[:], cmp.Compare) < 0 }
