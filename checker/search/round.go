package search

import (
	"sync"
	"sync/atomic"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

const roundSize = 96

// Beside the comparison with the model, the second run of oracle_secrecy adds little, so few transcripts get one.
const secondRunEvery = 12

// lane is the search of one version. Its generators read the guide as it was when the round began.
type lane struct {
	generators.Config
	learning *generators.Guide
}

type played struct {
	lane   *lane
	run    *generators.Run
	result *checker.Result
	err    error
}

func (p played) passed() bool { return p.result != nil && p.result.Failure == nil }

// playRound plays the transcripts from the first index on. Workers take indexes in order and finish
// what they take, so the results have no gaps. Those that pass are absorbed in order as they come,
// which keeps the heap small. It returns the rest, from the first failure on.
func (s *searcher) playRound(first int) []played {
	for _, l := range s.lanes {
		l.learning.CopyTo(l.Guide)
	}
	var (
		round          [roundSize]played
		taken          atomic.Int64
		stop           atomic.Bool
		workers        sync.WaitGroup
		mu             sync.Mutex
		absorbed, done int
	)
	work := func(target protocol.Target) {
		for !stop.Load() && !s.over(first+int(taken.Load())) {
			i := int(taken.Add(1)) - 1
			if i >= roundSize || s.Checks > 0 && first+i >= s.Checks {
				return
			}
			p := s.play(target, first+i)
			if p.err != nil || !p.passed() && !s.KeepGoing {
				stop.Store(true)
			}
			mu.Lock()
			for round[i], done = p, done+1; absorbed < roundSize && round[absorbed].passed(); absorbed++ {
				s.absorb(round[absorbed])
				round[absorbed] = played{}
			}
			mu.Unlock()
		}
	}
	for _, target := range s.Targets[1:] {
		workers.Go(func() { work(target) })
	}
	work(s.Targets[0])
	workers.Wait()
	return round[absorbed:done]
}

func (s *searcher) play(target protocol.Target, index int) played {
	// With both versions v0.3 gets two turns in three, since it has far more states.
	p := played{lane: &s.lanes[index%3%len(s.lanes)]}
	p.run = generators.Generate(generators.Seeded(uint64(s.Seed), uint64(s.Shard), uint64(index)), p.lane.Config)
	options := s.Options
	options.Expected = p.run.Outcomes
	options.SingleRun = !options.PropertiesOnly && index/3%secondRunEvery != secondRunEvery/2
	p.result, p.err = checker.Check(target, traces.New(p.run.Init, p.run.Messages), options)
	return p
}
