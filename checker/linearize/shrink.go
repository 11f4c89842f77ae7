package linearize

import (
	"context"
	"slices"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/finding"
	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/protocol"
)

// Counterexample is a failing history that has been shrunk.
type Counterexample struct {
	// Sequential is set if the failure shows with no overlap and no kill. The other fields then say only how it was found.
	Sequential *shrink.Counterexample

	*Result      // of the smallest run that failed, just as it happened
	From    int  // how many calls it had when it was found
	Runs    int  // how often the target was run to shrink it
	Tries   int  // how often a candidate had to pass before it was given up; 0 if the failure never came again
	Minimal bool // shrinking ran to its end
	// TimedOut says that it is not Minimal because time ran out.
	TimedOut bool
}

const (
	shrinkTime = 20 * time.Second
	// A candidate gets so many times the runs that the best needs on average: one that fails as readily slips through once in 150.
	triesPerFailure = 5
	leastTries      = 50
	mostTries       = 20_000
	// A restart is slow, and what it loses it mostly loses every time.
	leastTriesWithRestart = 2
	// Each round of reproducing a failure has so many times the tries of the last.
	triesGrowth = 3
	// The average of the runs that it takes to fail leans on about so many of the latest failures.
	averagedFailures = 3
	// A race of more calls than this probably has needless ones.
	smallRace = 3
)

// Shrink reduces a failing history to a sequential set-up and the few calls that must overlap. After
// 20 s, or if ctx ends or the target stops starting, it returns the best so far.
func Shrink(ctx context.Context, target protocol.Target, found *Result, options checker.Options) *Counterexample {
	defer allowSecondThread()()
	s := &shrinker{Counterexample: Counterexample{Result: found, From: len(found.History.Steps)}, target: target, options: options}
	finding.Seen(ctx, found.History)
	var done func()
	s.ctx, done = finding.Shrinking(ctx, shrinkTime)
	defer done()
	if s.failsSequentially(observed(found)) {
		return &s.Counterexample
	}
	if s.reproduce() {
		s.tryWithoutRaces()
		s.minimize()
		s.Minimal = s.keepGoing()
		s.failsSequentially(s.best)
	}
	s.TimedOut = !s.Minimal && limit.TimedOut(s.ctx)
	return &s.Counterexample
}

type shrinker struct {
	Counterexample
	ctx     context.Context
	target  protocol.Target
	options checker.Options
	err     error

	best        script
	runsToFail  float64 // a moving average
	triedBefore map[string]bool
}

func (s *shrinker) keepGoing() bool { return s.err == nil && s.ctx.Err() == nil }

// failsSequentially sends the messages one at a time: in the order of their starts, and with each race reversed.
func (s *shrinker) failsSequentially(c script) bool {
	options := s.options
	options.SingleRun = true
	for _, reversed := range []bool{false, true} {
		if s.ctx.Err() != nil {
			return false
		}
		t := c.oneAtATime(reversed)
		t.Meta = s.History.Meta
		// A target that races with itself may fail now and then even so. It takes two failures in a row.
		result, err := checker.Check(s.target, t, options)
		if err == nil && result.Failure != nil && result.Failure.Fault == nil {
			result, err = checker.Check(s.target, t, options)
		}
		s.err = err
		if err != nil {
			return false
		}
		if result.Failure == nil {
			continue
		}
		if shrunk := shrink.Failure(s.ctx, shrink.Job{Target: s.target, Found: result, Options: options}); !shrunk.Once {
			s.Sequential = shrunk
			return true
		}
	}
	return false
}

// reproduce looks for a script that fails again, the smallest first, with ever more patience.
func (s *shrinker) reproduce() bool {
	s.best = observed(s.Result)
	candidates := slices.DeleteFunc(s.best.firstGuesses(s.Result), func(c script) bool { return !c.canFail() })
	if len(candidates) == 0 {
		candidates = []script{s.best}
	}
	for tries := 1; tries <= mostTries && s.keepGoing(); tries *= triesGrowth {
		for _, c := range candidates {
			if runs := s.runsUntilFailure(c, tries); runs > 0 {
				s.runsToFail = float64(max(runs, tries/2)) // it passed the earlier rounds, which had about half as many tries in all
				s.adopt(c, runs)
				return true
			}
		}
	}
	return false
}

// runsUntilFailure runs the script until it fails, and returns after how many runs, or 0.
func (s *shrinker) runsUntilFailure(c script, tries int) (runs int) {
	plan := c.plan()
	plan.Meta = s.History.Meta
	for runs = 1; runs <= tries && s.keepGoing(); runs++ {
		s.Runs++
		var result *Result
		result, s.err = check(s.ctx, s.target, plan, s.options, 0)
		if s.err == nil && result.Failed() {
			s.Result = result
			finding.Seen(s.ctx, result.History)
			return runs
		}
	}
	return 0
}

func (s *shrinker) adopt(c script, runs int) {
	s.best = c
	s.runsToFail += (float64(runs) - s.runsToFail) / averagedFailures
	if c.restarts() {
		s.Tries = leastTriesWithRestart + int(triesPerFailure*(s.runsToFail-1))
	} else {
		s.Tries = min(max(int(triesPerFailure*s.runsToFail), leastTries), mostTries)
	}
}

// tryWithoutRaces finds out if the failure takes no race, but only bad luck, such as a call that is refused.
func (s *shrinker) tryWithoutRaces() {
	calm := s.best.keepRace(noCall, everyCall)
	if s.best.restarts() || s.best.racingCalls() == 0 {
		return
	}
	if runs := s.runsUntilFailure(calm, s.Tries); runs > 0 {
		s.adopt(calm, runs)
	}
}

// try adopts a candidate if it fails.
func (s *shrinker) try(c script) bool {
	key := c.key()
	if s.triedBefore[key] || !c.canFail() && s.best.canFail() || c.rejections() > s.best.rejections() {
		return false
	}
	s.triedBefore[key] = true
	tries := s.Tries
	onlyLessOverlap := c.racingCalls() < s.best.racingCalls() && len(c.calls()) == len(s.best.calls())
	if onlyLessOverlap && !c.restarts() && s.best.racingCalls() > smallRace {
		tries *= triesPerFailure // a needless race can make the real one likelier, by keeping a second core awake
	}
	runs := s.runsUntilFailure(c, tries)
	if runs > 0 {
		s.adopt(c, runs)
	}
	return runs > 0
}

// minimize goes from drastic to fine, and starts over after each success.
func (s *shrinker) minimize() {
	s.triedBefore = map[string]bool{}
	for progress := true; progress && s.keepGoing(); {
		progress = false
		for c := range s.best.simpler() {
			progress = s.try(c)
			if progress || !s.keepGoing() {
				break
			}
		}
	}
}

// observed is the script of a history, as far as it matters to its failure.
func observed(r *Result) script {
	last := moment{phase: never}
	if r.Conflict != nil && !r.search.narrowed {
		last = r.spans[r.search.furthest.state.firstToReturn.index].end
	}
	c := script{init: r.History.Init}
	for _, w := range waves(r.spans) {
		var calls []scriptCall
		for _, i := range w {
			if last.before(r.spans[i].start) {
				continue
			}
			step := r.History.Steps[i]
			call := scriptCall{index: i, message: step.Message, replica: step.Replica()}
			if step.Call != nil {
				call.client, call.restart = step.Call.Client, step.Call.Restart
			}
			calls = append(calls, call)
		}
		c.add(calls...)
	}
	return c
}
