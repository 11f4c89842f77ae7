package linearize

import "slices"

// mostPairsGuessed keeps the guesses about a race of many calls from taking all the time.
const mostPairsGuessed = 12

// firstGuesses lists guesses at what went wrong in a history: a kill by itself, or two calls that really
// overlapped. Those fail far more often than a race of many calls, in which the two seldom meet. The last is the script itself.
func (s script) firstGuesses(r *Result) (guesses []script) {
	wholes := []script{s}
	if r.Conflict != nil && len(r.spans) > shortHistory {
		wholes = []script{s.about(r.search.concerned(r.search.furthest)), s}
	}
	if !s.restarts() {
		return append(wholes[0].racingPairs(r), wholes...)
	}
	cutOff := func(c scriptCall) bool { return r.History.Steps[c.index].Reply == nil && !c.restart }
	for _, whole := range wholes {
		sequential := whole.keepRace(noCall, everyCall)
		guesses = append(guesses, sequential, sequential.without(cutOff))
	}
	return append(guesses, wholes...)
}

// racingPairs lists scripts in which only two calls race that overlapped in the history, the latest first.
func (s script) racingPairs(r *Result) (pairs []script) {
	for _, w := range slices.Backward(s.waves) {
		for i, b := range slices.Backward(w) {
			for _, a := range w[:i] {
				if len(pairs) == mostPairsGuessed {
					return pairs
				}
				if r.spans[a.index].overlaps(r.spans[b.index]) {
					inPair := func(c scriptCall) bool { return c.index == a.index || c.index == b.index }
					early := func(c scriptCall) bool { return r.spans[c.index].end.before(r.spans[b.index].start) }
					pairs = append(pairs, s.keepRace(inPair, early))
				}
			}
		}
	}
	return pairs
}
