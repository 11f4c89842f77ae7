package search

import (
	"sync"
	"sync/atomic"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

const roundSize = 128

// Beside the comparison with the model, the second run of oracle_secrecy adds little, so few transcripts get one.
const secondRunEvery = 12

type played struct {
	lane   *generators.Config
	run    *generators.Run
	result *checker.Result
	err    error
}

// playRound plays the transcripts from the first index on. Workers take indexes
// in order and finish what they take, so the results have no gaps.
func (s *searcher) playRound(first int) []played {
	round := make([]played, roundSize)
	var taken, done atomic.Int64
	var stop atomic.Bool
	var workers sync.WaitGroup
	work := func(target protocol.Target) {
		for !stop.Load() && !s.over(first+int(taken.Load())) {
			i := int(taken.Add(1)) - 1
			if i >= roundSize || s.Checks > 0 && first+i >= s.Checks {
				return
			}
			round[i] = s.play(target, first+i)
			if done.Add(1); round[i].err != nil || round[i].result.Failure != nil && !s.KeepGoing {
				stop.Store(true)
			}
		}
	}
	for _, target := range s.Targets[1:] {
		workers.Go(func() { work(target) })
	}
	work(s.Targets[0])
	workers.Wait()
	return round[:done.Load()]
}

func (s *searcher) play(target protocol.Target, index int) played {
	p := played{lane: &s.lanes[index%len(s.lanes)]}
	p.run = generators.Generate(generators.Seeded(uint64(s.Seed), uint64(s.Shard), uint64(index)), *p.lane)
	options := s.Options
	options.Expected = p.run.Outcomes
	options.SingleRun = !options.PropertiesOnly && index/len(s.lanes)%secondRunEvery != secondRunEvery/2
	p.result, p.err = checker.Check(target, traces.New(p.run.Init, p.run.Messages), options)
	return p
}
