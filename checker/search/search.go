// Package search looks for bugs in a target: it generates transcripts, checks
// them on every core, and shrinks what fails.
//
// It works in rounds of a fixed size. A transcript depends only on the seed, the
// shard, its index, and what had been reached when its round began, so the
// result is the same for any number of workers.
package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/greeting"
	"github.com/dealverify/dealverify/internal/loop"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Config says what to search, and for how long.
type Config struct {
	// Targets has an entry for each worker. A [protocol.Player] may stand in it more than once.
	Targets  []protocol.Target
	Versions []protocol.Version // nil for each that the target has
	Dialect  *protocol.Dialect  // unless it is nil, it stands in for Versions
	Options  checker.Options

	Seed  int64
	Shard int // searches with the same seed and different shards draw different transcripts

	// The search ends after Checks transcripts or after Duration, whichever is set and comes first.
	Checks   int
	Duration time.Duration
	// KeepGoing collects one failure for each rule, instead of ending at the first.
	KeepGoing bool
	// NoDrills leaves out the scripted runs for large worlds, odd numbers and odd text.
	NoDrills bool

	// Started, if set, is called once the target has started, which is when the Duration begins.
	Started func()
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
	if s.Started != nil {
		s.Started()
	}
	for next := 0; err == nil && !s.finished(next); next += roundSize {
		err = s.conclude(s.playRound(next))
		s.showProgress(false)
	}
	s.Elapsed = time.Since(s.start)
	s.Moves = map[string]int{}
	for i, name := range generators.Moves() {
		s.Moves[name] = s.moves[i]
	}
	s.Interrupted = ctx.Err() != nil
	if s.Interrupted {
		return s.Report, nil
	}
	return s.Report, err
}

type searcher struct {
	Config
	*Report
	ctx    context.Context
	start  time.Time
	lanes  []*loop.Lane // one for each version, and against a reference some more
	moves  []int
	recent []traces.Transcript
	sent   atomic.Int64 // how many messages the workers have played
}

// greet finds out which versions the target has, and what it omits.
func (s *searcher) greet() error {
	if len(s.Targets) == 0 {
		return errors.New("search: there is no target")
	}
	greeted := s.Targets[0]
	if s.Options.Reference != nil {
		s.Options.Reference = shared(s.Options.Reference)
		greeted = withReference{greeted, s.Options.Reference}
	}
	has, lacks, err := greeting.Exchange(greeted, s.Versions, s.Dialect)
	s.Lacks = lacks
	for _, answer := range has {
		s.lanes = append(s.lanes, loop.NewSharedLane(generators.Config{Version: answer.Version, Dialect: answer.Dialect, Profile: answer.Profile}))
	}
	if s.Options.Reference != nil && s.Dialect == nil && len(has) > 0 {
		s.lanes = append(s.lanes, otherAims(has[0])...)
	}
	return err
}

func (s *searcher) showProgress(shrinking bool) {
	if s.Progress != nil {
		s.Elapsed = time.Since(s.start)
		s.Progress(s.Report, shrinking)
	}
}

func (s *searcher) finished(next int) bool { return s.hasEnoughFindings() || s.over(next) }

func (s *searcher) hasEnoughFindings() bool { return len(s.Findings) > 0 && !s.KeepGoing }

// over reports whether there is to be no transcript with this index. Each version has a first, however short the Duration.
func (s *searcher) over(index int) bool {
	outOfTime := s.Duration > 0 && index >= len(s.lanes) && time.Since(s.start) >= s.Duration
	return s.ctx.Err() != nil || s.beyondChecks(index) || outOfTime
}

func (s *searcher) beyondChecks(index int) bool { return s.Checks > 0 && index >= s.Checks }

// conclude takes in what is left of a round, in order, and reports its failures.
// One worker's error, as at an interruption, does not discard what another has found.
func (s *searcher) conclude(rest []loop.Trial) (err error) {
	judgedWith := s.Options
	for i, trial := range rest {
		if trial.Err != nil {
			err = cmp.Or(err, trial.Err)
			continue
		}
		recent := slices.Clone(s.recent)
		s.absorb(trial)
		if s.KeepGoing && s.isNews(trial) {
			trial.Result = s.trueCause(trial.Result)
		}
		if s.isNews(trial) {
			s.report(shrink.Job{Found: trial.Result, Options: s.optionsThatShow(trial.Result, judgedWith), Recent: recent}, rest[i+1:])
		}
		if s.hasEnoughFindings() {
			break
		}
	}
	return err
}

// isNews reports whether a trial failed in a way that is not yet among the findings.
func (s *searcher) isNews(trial loop.Trial) bool {
	return trial.Failed() && !s.Options.Known.Lists(trial.Result.Failure.Name())
}

// trueCause runs a failure again, one message at a time. When messages are written ahead, a stray line
// shifts the replies after it, which then seem to break any rule. Such a failure must not keep its name.
func (s *searcher) trueCause(found *checker.Result) *checker.Result {
	isolator, isolates := s.Targets[0].(protocol.Isolator)
	if !isolates || found.Failure.Fault != nil {
		return found
	}
	alone, err := checker.Check(isolator.Isolated(0), found.Transcript, s.Options)
	if err == nil && slices.ContainsFunc(alone.Transcript.Steps, func(step traces.Step) bool { return step.Fault != nil }) {
		return alone
	}
	return found
}

// optionsThatShow returns options under which a failure can be seen again. Each finding is waived from
// then on, and that may hide one of the same round. It would never repeat, and the target would seem flaky.
func (s *searcher) optionsThatShow(found *checker.Result, judgedWith checker.Options) checker.Options {
	again := checker.Judge(found.Transcript, s.Options).Failure
	if again != nil && again.Name() == found.Failure.Name() {
		return s.Options
	}
	return judgedWith
}

func (s *searcher) absorb(trial loop.Trial) {
	trial.Learn(&s.Tally)
	for step := range trial.Result.Judged {
		s.moves[trial.Run.Move(step)]++
	}
	s.remember(trial)
}

// remember keeps the latest transcripts, for a target whose Init leaves something behind.
func (s *searcher) remember(trial loop.Trial) {
	const kept = 6
	if _, isolates := s.Targets[0].(protocol.Isolator); isolates {
		s.recent = slices.Insert(s.recent[:min(len(s.recent), kept-1)], 0, trial.Transcript())
	}
}

// report shrinks a failure, and adds it to the findings.
func (s *searcher) report(job shrink.Job, later []loop.Trial) {
	found := Finding{Elapsed: time.Since(s.start), Messages: s.Messages}
	s.showProgress(true)
	job.Target, job.KeepName = s.Targets[0], s.KeepGoing
	for _, lane := range s.lanes {
		if !lane.AimOnly {
			job.Versions = append(job.Versions, lane.Version)
		}
	}
	found.Counterexample = shrink.Failure(s.ctx, job)
	// When a process dies, the transcripts queued beside the guilty one may seem to fail too.
	for _, other := range later {
		if !found.Once || s.KeepGoing {
			break
		}
		if !other.Failed() {
			continue
		}
		job.Found = other.Result
		if shrunk := shrink.Failure(s.ctx, job); !shrunk.Once {
			found.Counterexample = shrunk
		}
	}
	found.Transcript.Meta.Seed = s.Seed
	s.Findings = append(s.Findings, found)
	s.Fail(found.Failure)
	s.Options.Known = append(slices.Clip(s.Options.Known), found.Failure.Waiver(""))
}
