// Package shrink makes a failing transcript as short and plain as it can.
//
// It works on the messages themselves, so it serves any target and any saved
// trace. The model only proposes candidates; the target decides which still fail.
//
// [Minimize] runs passes, each of which proposes one kind of candidate, until none finds a
// simpler one. [Failure] puts it to work on a real target, which may be flaky, crash or hang.
package shrink

import (
	"crypto/sha256"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/traces"
)

// Predicate runs a candidate, and returns after how many of its messages it
// fails, or 0 if it doesn't. An error stops the shrinking.
type Predicate func(traces.Transcript) (failsAfter int, err error)

// Minimize shrinks a transcript that fails at its last message, and uses no
// feature that its profile omits. It keeps its dialect. With an error, it returns the best so far.
//
// In the result no message can be removed, nor any two if there are at most [PairLimit].
// Of more than [SingleLimit], only a sample is tried.
func Minimize(failing traces.Transcript, fails Predicate) (traces.Transcript, error) {
	s := &minimizer{fails: fails, profile: failing.Profile, plainItem: generators.PlainItem(failing.Profile), tried: map[[sha256.Size]byte]bool{}}
	s.adopt(candidate{failing.Init, failing.Messages()})
	s.runPasses()
	for s.err == nil && (s.makeCanonical() || s.dropSingles()) {
		s.runPasses()
	}
	s.tidy()
	best := traces.New(s.best.init, s.best.messages)
	best.Profile, best.Meta = failing.Profile, failing.Meta
	return best, s.err
}

// PairLimit is the length up to which every pair of messages is tried for removal.
const PairLimit = 16

// SingleLimit is the length up to which every message is tried for removal.
const SingleLimit = 200

// shortTranscript is the length up to which a pass may try a candidate for every range of messages.
const shortTranscript = 2 * PairLimit

// passes go from cheap and drastic to dear and fine. Each reports whether it made progress.
var passes = []func(*minimizer) bool{
	(*minimizer).dropSpellings,
	(*minimizer).dropManyFunds,
	(*minimizer).dropUnrelated,
	(*minimizer).dropDeals,
	(*minimizer).probeEarly,
	(*minimizer).dropChunks,
	(*minimizer).simplifyShapes,
	(*minimizer).mergeNeighbours,
	(*minimizer).mergeDeals,
	(*minimizer).simplifyTerms,
	(*minimizer).dropRanges,
	(*minimizer).closeDealSooner,
	(*minimizer).failSooner,
	(*minimizer).takeDirectRoute,
	(*minimizer).expireTogether,
	(*minimizer).dropPairs,
	(*minimizer).cutLongTexts,
	(*minimizer).dropFields,
	(*minimizer).lowerNumbers,
	(*minimizer).shortenTexts,
	(*minimizer).repeatIdle,
	(*minimizer).staggerDeadlines,
	(*minimizer).takeShortestRoute,
}

// longPasses stand in for them while the transcript is long. Names are made canonical early, since time may run out.
var longPasses = []func(*minimizer) bool{
	(*minimizer).dropManyFunds,
	(*minimizer).dropUnrelated,
	(*minimizer).probeEarly,
	(*minimizer).keepFewerDeals,
	(*minimizer).keepFewerMessages,
	(*minimizer).keepFewerRounds,
	(*minimizer).expireTogether,
	(*minimizer).simplifyShapes,
	(*minimizer).dropChunks,
	(*minimizer).simplifyTerms,
	(*minimizer).mergeNeighbours,
	(*minimizer).dropSpellings,
	(*minimizer).makeCanonical,
	(*minimizer).cutLongTexts,
	(*minimizer).dropFields,
	(*minimizer).lowerNumbers,
	(*minimizer).shortenTexts,
}

// runPasses goes on until no pass makes progress. It starts over whenever a message has gone.
func (s *minimizer) runPasses() {
	for progress := true; progress && s.err == nil; {
		progress = false
		long, suited := s.isLong(), passes
		if long {
			suited = longPasses
		}
		for _, pass := range suited {
			length := len(s.steps)
			for s.err == nil && s.isLong() == long && pass(s) {
				progress = true
			}
			if len(s.steps) < length {
				break
			}
		}
	}
}

// makeCanonical makes one change that may be no simpler, but after which like failures read alike.
func (s *minimizer) makeCanonical() bool {
	return s.usePlainItems() || s.usePlainTexts() || s.reorder() || s.rename() || s.usePlainLongTexts()
}
