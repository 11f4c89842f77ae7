package explore

import (
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// pathResult is what came of sending one path to a target.
type pathResult struct {
	results    []*checker.Result // only the last can fail
	agreed     int
	followedUp bool // it is a follow-up, and every reply passed
	err        error
}

func (w pathResult) failure() *checker.Result {
	if n := len(w.results); n > 0 && w.results[n-1].Failure != nil {
		return w.results[n-1]
	}
	return nil
}

// unanswered reports whether the target did not start, crashed or hung.
func (w pathResult) unanswered() bool {
	return w.err != nil || w.failure() != nil && w.failure().Failure.Fault != nil
}

// play checks a path. If a waived difference ends it at a message that changes nothing in the
// model, it is played again without the messages so far that change nothing.
func play(target protocol.Target, init protocol.Init, p path, options checker.Options) (w pathResult) {
	for {
		options.EveryReply = true // or a transition would count as walked without one
		result, err := checker.Check(target, traces.New(init, p.messages), options)
		if err != nil {
			w.err = err
			return w
		}
		w.results = append(w.results, result)
		w.agreed += p.agreed(result)
		complete := result.Judged == len(p.messages)
		w.followedUp = p.followUp && result.Failure == nil && complete && !slices.ContainsFunc(result.Excused, isWaivedRule)
		if result.Failure != nil || result.EndedBy() == nil || complete || p.purposes[result.Judged-1].changesState() {
			return w
		}
		p = p.resumedAfter(result.Judged)
	}
}

func isWaivedRule(e checker.Excused) bool { return e.Rule != nil }

// agreed counts the new transitions at which the reply passed.
func (p path) agreed(result *checker.Result) (n int) {
	passed := result.Judged
	if result.Failure != nil {
		passed = min(passed, result.Failure.Step)
	}
	for i, why := range p.purposes[:passed] {
		waived := slices.ContainsFunc(result.Excused, func(e checker.Excused) bool { return e.Step == i && isWaivedRule(e) })
		if why.isNewTransition() && !waived {
			n++
		}
	}
	return n
}

// resumedAfter is the rest of the path, after what it takes to get there.
func (p path) resumedAfter(judged int) (rest path) {
	for i, why := range p.purposes {
		if i >= judged {
			rest.add(p.messages[i], why)
		} else if why.changesState() {
			rest.add(p.messages[i], revisit)
		}
	}
	return rest
}
