// Package loop is the step that every random search repeats: generate a transcript, check it on the
// target, and learn from the result what to generate next. The caller brings the choices, and decides when to stop.
package loop

import (
	"math"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// SecondRunEvery says how few of a lane's transcripts get the second run that oracle_secrecy takes.
const SecondRunEvery = 12

// WithSecondRun returns the options for a transcript whose turn for a second run has come, or has not.
// Beside the comparison with the model that run adds little, so only then is it rationed. A caller's SingleRun always holds.
func WithSecondRun(options checker.Options, due bool) checker.Options {
	if !due && !options.PropertiesOnly {
		options.SingleRun = true
	}
	return options
}

// longestDrillToScan bounds a drill after each of whose messages every deal is read.
const longestDrillToScan = 1000

// Affords reports whether judging the drill takes no more than linear time, or else is quick anyway.
func Affords(options checker.Options, drill generators.Drill) bool {
	readsEveryDeal := slices.ContainsFunc(options.Properties, func(p custom.Property) bool { return !p.NamedDealOnly })
	return !readsEveryDeal || drill.Cost() <= longestDrillToScan
}

// Lane is the search of one version.
type Lane struct {
	generators.Config
	// AimOnly says that the dialect only chooses the messages, which are sent and judged under its base.
	AimOnly  bool
	learning *generators.Guide
}

// NewLane returns a lane for one goroutine. What it learns guides the very next transcript.
func NewLane(config generators.Config) *Lane {
	config.Guide = new(generators.Guide)
	return &Lane{Config: config, learning: config.Guide}
}

// NewSharedLane returns a lane on which many may call Try while one calls Learn.
// What it learns guides no transcript until [Lane.Publish].
func NewSharedLane(config generators.Config) *Lane {
	lane := NewLane(config)
	lane.learning = new(generators.Guide)
	return lane
}

// Publish lets a shared lane's generator see what has been learned. No other call may be under way.
func (l *Lane) Publish() { l.learning.CopyTo(l.Guide) }

// Trial is one transcript, and what came of it.
type Trial struct {
	Run    *generators.Run
	Result *checker.Result // nil with an error
	Err    error           // the target did not start

	lane *Lane
}

// Try generates a transcript and checks it.
func (l *Lane) Try(target protocol.Target, choices generators.Choices, options checker.Options) Trial {
	return l.check(target, generators.Generate(choices, l.Config), options)
}

// TryDrill is [Lane.Try] for a drill, which is too long to be worth a second run.
func (l *Lane) TryDrill(target protocol.Target, drill generators.Drill, choices generators.Choices, options checker.Options) Trial {
	return l.check(target, drill.Generate(choices, l.Config), WithSecondRun(options, false))
}

// TryNth tries what is due as that transcript of a lane that searches alone: a drill, or an ordinary run.
func (l *Lane) TryNth(n int, target protocol.Target, choices generators.Choices, options checker.Options) Trial {
	if drill, due := generators.DrillAt(n); due && Affords(options, drill) {
		// A drill makes too many choices to draw each from the caller.
		return l.TryDrill(target, drill, generators.Seeded(uint64(choices.IntN(math.MaxInt32))), options)
	}
	return l.Try(target, choices, WithSecondRun(options, n%SecondRunEvery == 0))
}

func (l *Lane) check(target protocol.Target, run *generators.Run, options checker.Options) Trial {
	trial := Trial{Run: run, lane: l}
	options.Expected = trial.Run.Outcomes
	if l.AimOnly {
		trial.Run.Init.Dialect, options.Expected = nil, nil
	}
	trial.Result, trial.Err = checker.Check(target, trial.Transcript(), options)
	return trial
}

// Transcript has the messages, without replies.
func (t Trial) Transcript() traces.Transcript { return traces.New(t.Run.Init, t.Run.Messages) }

// Passed reports whether the transcript was judged, and nothing failed.
func (t Trial) Passed() bool { return t.Result != nil && t.Result.Failure == nil }

// Failed reports whether the transcript was judged, and something failed.
func (t Trial) Failed() bool { return t.Result != nil && t.Result.Failure != nil }

// Learn counts a trial that was judged, and tells its lane how far it got.
func (t Trial) Learn(tally *checker.Tally) {
	tally.Add(t.Result)
	t.lane.learning.Learn(t.Run, t.Result.Judged, t.Result.EndedBy())
}
