// Package search looks for bugs in a target: it generates transcripts, checks
// them on every core, and shrinks what fails.
//
// It works in rounds of a fixed size. A transcript depends only on the seed, the
// shard, its index, and what had been reached when its round began, so the
// result is the same for any number of workers.
package search

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/greeting"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Config says what to search, and for how long.
type Config struct {
	// Targets has an entry for each worker. A [protocol.Player] may stand in it more than once.
	Targets  []protocol.Target
	Versions []protocol.Version // nil for each that the target has
	Options  checker.Options

	Seed  int64
	Shard int // searches with the same seed and different shards draw different transcripts

	// The search ends after Checks transcripts or after Duration, whichever is set and comes first.
	Checks   int
	Duration time.Duration
	// KeepGoing collects one failure for each rule, instead of ending at the first.
	KeepGoing bool

	// Progress, if set, is called between rounds, and before each failure is shrunk.
	Progress func(report *Report, shrinking bool)
}

// Report is what a search did.
type Report struct {
	checker.Tally
	Moves       map[string]int // how many messages each move wrote
	Findings    []Finding
	Lacks       []protocol.Version // the versions that the target turned down
	Elapsed     time.Duration
	Interrupted bool // the context ended first
}

// Finding is a shrunk failure, and what it took to find it.
type Finding struct {
	*shrink.Counterexample
	Elapsed  time.Duration
	Messages int
}

// Run searches. If the target stops answering Init, it returns the error with the report so far.
func Run(ctx context.Context, config Config) (*Report, error) {
	s := &searcher{Config: config, ctx: ctx, Report: &Report{}, moves: make([]int, len(generators.Moves()))}
	err := s.greet()
	s.start = time.Now()
	for next := 0; err == nil && !s.finished(next); next += roundSize {
		if err = s.conclude(s.playRound(next)); s.Progress != nil {
			s.Elapsed = time.Since(s.start)
			s.Progress(s.Report, false)
		}
	}
	s.Elapsed, s.Moves = time.Since(s.start), map[string]int{}
	for i, name := range generators.Moves() {
		s.Moves[name] = s.moves[i]
	}
	if s.Interrupted = ctx.Err() != nil; s.Interrupted {
		err = nil
	}
	return s.Report, err
}

type searcher struct {
	Config
	*Report
	ctx    context.Context
	start  time.Time
	lanes  []lane // one for each version; transcripts take them in turn
	moves  []int
	recent []traces.Transcript
}

// greet finds out which versions the target has, and what it omits.
func (s *searcher) greet() error {
	if len(s.Targets) == 0 {
		return errors.New("search: there is no target")
	}
	has, lacks, err := greeting.Exchange(s.Targets[0], s.Versions)
	s.Lacks = lacks
	for _, a := range has {
		s.lanes = append(s.lanes, lane{generators.Config{Version: a.Version, Profile: a.Profile, Guide: new(generators.Guide)}, new(generators.Guide)})
	}
	return err
}

func (s *searcher) finished(next int) bool {
	return len(s.Findings) > 0 && !s.KeepGoing || s.over(next)
}

// over reports whether there is to be no transcript with this index. There is always a first for each version.
func (s *searcher) over(index int) bool {
	return s.ctx.Err() != nil || s.Checks > 0 && index >= s.Checks ||
		s.Duration > 0 && index >= len(s.lanes) && time.Since(s.start) >= s.Duration
}

// conclude takes in what is left of a round, in order, and reports its failures.
func (s *searcher) conclude(rest []played) error {
	for i, p := range rest {
		if p.err != nil {
			return p.err
		}
		recent := slices.Clone(s.recent)
		if s.absorb(p); !p.passed() && !s.Options.Known.Lists(p.result.Failure.Name()) {
			if s.report(rest[i:], recent); !s.KeepGoing {
				break
			}
		}
	}
	return nil
}

func (s *searcher) absorb(p played) {
	s.Add(p.result)
	for k := range p.result.Judged {
		s.moves[p.run.Move(k)]++
	}
	p.lane.learning.Learn(p.run, p.result.Judged, p.result.EndedBy())
	s.remember(p.run)
}

// remember keeps the latest transcripts, for a target whose Init leaves something behind.
func (s *searcher) remember(run *generators.Run) {
	const kept = 6
	if _, isolates := s.Targets[0].(protocol.Isolator); isolates {
		s.recent = slices.Insert(s.recent[:min(len(s.recent), kept-1)], 0, traces.New(run.Init, run.Messages))
	}
}

// report shrinks the failure of rest[0].
func (s *searcher) report(rest []played, recent []traces.Transcript) {
	finding := Finding{Elapsed: time.Since(s.start), Messages: s.Messages}
	if s.Progress != nil {
		s.Progress(s.Report, true)
	}
	job := shrink.Job{Target: s.Targets[0], Options: s.Options, KeepName: s.KeepGoing, Recent: recent}
	for _, l := range s.lanes {
		job.Versions = append(job.Versions, l.Version)
	}
	for _, p := range rest {
		if p.err != nil || p.result.Failure == nil {
			continue
		}
		// When a process dies, the transcripts queued beside the guilty one may seem to fail too.
		job.Found = p.result
		if shrunk := shrink.Failure(s.ctx, job); finding.Counterexample == nil || !shrunk.Once {
			finding.Counterexample = shrunk
		}
		if !finding.Once || s.KeepGoing {
			break
		}
	}
	finding.Transcript.Meta.Seed = s.Seed
	s.Findings = append(s.Findings, finding)
	s.Fail(finding.Failure)
	s.Options.Known = append(slices.Clip(s.Options.Known), finding.Failure.Waiver(""))
}
