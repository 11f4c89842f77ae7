package search

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/finding"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/loop"
	"github.com/dealverify/dealverify/protocol"
)

const roundSize = 96

// round is the playing of roundSize transcripts. Workers take them in order and finish what they take, so the trials have no gaps.
type round struct {
	*searcher
	first   int // the index of its first transcript in the search
	taken   atomic.Int64
	stopped atomic.Bool

	mu       sync.Mutex
	trials   [roundSize]loop.Trial
	played   int
	absorbed int
	failed   bool

	options   checker.Options // a copy, since a worker may outlast the round
	decided   chan struct{}   // closed once the trial that ends the search is in, and all before it
	decide    func()
	abandoned bool
}

// playRound absorbs the trials that pass, in order and as they come, which keeps the heap small.
// It returns the rest, from the first that did not pass.
func (s *searcher) playRound(first int) []loop.Trial {
	for _, lane := range s.lanes {
		lane.Publish()
	}
	r := &round{searcher: s, first: first, options: s.Options, decided: make(chan struct{})}
	r.decide = sync.OnceFunc(func() { close(r.decided) })
	var workers sync.WaitGroup
	if _, isCommand := s.Targets[0].(protocol.Isolator); isCommand && !s.KeepGoing {
		for _, target := range s.Targets {
			workers.Go(func() { r.work(target) })
		}
		return r.awaitDecision(&workers)
	}
	for _, target := range s.Targets[1:] {
		workers.Go(func() { r.work(target) })
	}
	r.work(s.Targets[0])
	workers.Wait()
	return r.trials[r.absorbed:r.played]
}

// awaitDecision does not wait long for the transcripts that are queued behind a failure: each might hang too.
func (r *round) awaitDecision(workers *sync.WaitGroup) []loop.Trial {
	finished := make(chan struct{})
	go func() { workers.Wait(); close(finished) }()
	select {
	case <-finished:
	case <-r.decided:
		select {
		case <-finished:
		case <-time.After(finding.Grace):
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.abandoned = true
	return slices.DeleteFunc(r.trials[r.absorbed:], func(t loop.Trial) bool { return t.Run == nil })
}

func (r *round) work(target protocol.Target) {
	for !r.stopped.Load() && !r.over(r.first+int(r.taken.Load())) {
		place := int(r.taken.Add(1)) - 1
		if place >= roundSize || r.beyondChecks(r.first+place) {
			return
		}
		trial := r.play(target, r.first+place)
		if trial.Err != nil || trial.Failed() && !r.KeepGoing {
			r.stopped.Store(true)
		}
		r.sent.Add(int64(len(trial.Run.Messages)))
		r.record(place, trial)
	}
}

func (r *round) record(place int, trial loop.Trial) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.abandoned {
		return
	}
	r.trials[place] = trial
	r.played++
	if !r.failed && trial.Failed() && len(r.Findings) == 0 { // on a slow target, the rest of the round may take long
		r.failed = true
		finding.Seen(r.ctx, trial.Result.Counterexample())
	}
	for r.absorbed < roundSize && r.trials[r.absorbed].Passed() {
		r.absorb(r.trials[r.absorbed])
		r.trials[r.absorbed] = loop.Trial{}
		r.absorbed++
	}
	if r.absorbed < roundSize && r.trials[r.absorbed].Failed() {
		r.decide()
	}
}

func (r *round) play(target protocol.Target, index int) loop.Trial {
	lane, secondRun := schedule(index, len(r.lanes))
	choices := generators.Seeded(uint64(r.Seed), uint64(r.Shard), uint64(index))
	if drill, due := generators.DrillAt(index); due && !r.NoDrills && loop.Affords(r.options, drill) && r.hasTimeFor(drill) {
		return r.lanes[drill.Pass%len(r.lanes)].TryDrill(target, drill, choices, r.options)
	}
	return r.lanes[lane].Try(target, choices, loop.WithSecondRun(r.options, secondRun))
}

// hasTimeFor reports whether the drill would end within the Duration, at a worker's pace so far.
func (s *searcher) hasTimeFor(drill generators.Drill) bool {
	elapsed := time.Since(s.start)
	perMessage := elapsed * time.Duration(len(s.Targets)) / time.Duration(max(1, s.sent.Load()))
	return s.Duration == 0 || elapsed+time.Duration(drill.Cost())*perMessage <= s.Duration
}

// schedule says which lane writes a transcript, and whether it gets a second run. In a cycle each lane has
// one transcript, and the first lane has the rest: it is the newest version, which has far more states.
func schedule(index, lanes int) (lane int, secondRun bool) {
	const shortestCycle = 3 // a change to this, or to the cycle of the second runs, changes what every seed finds
	length := max(shortestCycle, lanes+1)
	cycle, place := index/length, index%length
	if place < lanes {
		lane = place
	}
	return lane, cycle%loop.SecondRunEvery == loop.SecondRunEvery/2
}
