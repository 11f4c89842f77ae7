package search

import (
	"sync"
	"sync/atomic"
	"time"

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
}

// playRound absorbs the trials that pass, in order and as they come, which keeps the heap small.
// It returns the rest, from the first that did not pass.
func (s *searcher) playRound(first int) []loop.Trial {
	for _, lane := range s.lanes {
		lane.Publish()
	}
	r := &round{searcher: s, first: first}
	var workers sync.WaitGroup
	for _, target := range s.Targets[1:] {
		workers.Go(func() { r.work(target) })
	}
	r.work(s.Targets[0])
	workers.Wait()
	return r.trials[r.absorbed:r.played]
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
}

func (s *searcher) play(target protocol.Target, index int) loop.Trial {
	lane, secondRun := schedule(index, len(s.lanes))
	choices := generators.Seeded(uint64(s.Seed), uint64(s.Shard), uint64(index))
	if drill, due := generators.DrillAt(index); due && loop.Affords(s.Options, drill) && s.hasTimeFor(drill) {
		return s.lanes[drill.Pass%len(s.lanes)].TryDrill(target, drill, choices, s.Options)
	}
	return s.lanes[lane].Try(target, choices, loop.WithSecondRun(s.Options, secondRun))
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
