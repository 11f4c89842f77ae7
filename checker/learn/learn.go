// Package learn finds the dialect that explains a target, and says what its choices cost.
//
// It records the target's replies, and climbs from the base to the dialect that explains most of
// them. It then searches for a failure under that dialect, as fuzzing does. Each one is explained by
// a better dialect, put down to a feature that the target lacks, or reported, until a search finds none.
package learn

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/search"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/greeting"
	"github.com/dealverify/dealverify/protocol"
)

// Config says what to learn from.
type Config struct {
	// Targets has an entry for each worker. A [protocol.Player] may stand in it more than once.
	Targets []protocol.Target
	// Start is the dialect to begin with: a preset, or one that has the target's closers.
	// nil stands for the newest version that the target has.
	Start *protocol.Dialect
	// Options may list differences that are known already.
	Options checker.Options
	Seed    int64
	// Checks is how many transcripts in a row the result must explain; 0 for [DefaultChecks].
	Checks int
	// Progress, if set, is called before each search.
	Progress func(*Report)
}

// DefaultChecks is enough for each option's rarest difference to come up.
const DefaultChecks = 3000

const (
	firstTranscripts = 100 // recorded before the first fit
	moreTranscripts  = 40  // recorded under each new dialect
	mostSearches     = 80
	mostUnexplained  = 12
)

// Report is what was learned.
type Report struct {
	Dialect     *protocol.Dialect
	Differences []Difference
	Breaks      []Break
	Unexplained []Unexplained
	Proposals   []Proposal
	// Profile is what the target should answer to Init: what it does answer, with the proposals.
	Profile protocol.Profile

	// Tally is of the last search, which ran under Dialect and Profile, and with [Report.Known] as well as the caller's.
	Tally checker.Tally
	// Incomplete says why there may be more to find.
	Incomplete string
}

// Unexplained is a failure that no option accounts for.
type Unexplained struct {
	*shrink.Counterexample
	Waivers checker.Known // the narrowest that cover it; none for a crash or a hang
}

// Proposal is a feature or else a reply field that the target lacks, and did not say so.
type Proposal struct {
	Omits      protocol.Feature
	Unreported protocol.ReplyField
	Shown      *checker.Result // a failure that shows it; it may be nil
}

// Run learns. The error is for a target that does not answer Init. If ctx ends, the report says so.
func Run(ctx context.Context, config Config) (*Report, error) {
	l, err := newLearner(ctx, config)
	if err != nil {
		return nil, err
	}
	err = l.learn()
	l.Profile = l.profile
	l.listDifferences()
	if err == nil {
		err = l.assess()
	}
	if ctx.Err() != nil {
		l.Incomplete, err = "interrupted", nil
	}
	return l.Report, err
}

type learner struct {
	Config
	*Report
	recorder
}

func newLearner(ctx context.Context, config Config) (*learner, error) {
	if len(config.Targets) == 0 {
		return nil, errors.New("learn: there is no target")
	}
	var asked []protocol.Version
	if config.Start != nil {
		asked = []protocol.Version{config.Start.Base}
	}
	has, _, err := greeting.Exchange(config.Targets[0], asked, nil)
	if err != nil {
		return nil, err
	}
	l := &learner{Config: config, Report: &Report{Dialect: cmp.Or(config.Start, protocol.Preset(has[0].Version))}}
	l.Targets = nil
	for _, target := range config.Targets {
		l.Targets = append(l.Targets, subject{target, &l.profile})
	}
	l.recorder = recorder{corpus: corpus{profile: has[0].Profile}, ctx: ctx, target: l.Targets[0], seed: config.Seed}
	return l, nil
}

func (l *learner) learn() error {
	if err := l.firstFit(); err != nil {
		return err
	}
	for round := range int64(mostSearches) {
		if l.Progress != nil {
			l.Progress(l.Report)
		}
		found, err := search.Run(l.ctx, search.Config{
			Targets: l.Targets, Dialect: l.Dialect, Options: l.options(), Seed: l.Seed + round, Checks: cmp.Or(l.Checks, DefaultChecks),
			NoDrills: true, // no option needs them, and each search would repeat them
		})
		l.Tally = found.Tally
		if err != nil || len(found.Findings) == 0 {
			return err
		}
		if err := l.accountFor(found.Findings[0].Counterexample); err != nil || l.Incomplete != "" {
			return err
		}
	}
	l.Incomplete = "the target still differed after many searches"
	return nil
}

// firstFit starts with plain messages, on which a validator's limits hide nothing.
func (l *learner) firstFit() error {
	unusual := append([]protocol.Feature{protocol.FeatureMalformed}, strictness...)
	if err := l.gather(l.Dialect, firstTranscripts, unusual...); err != nil {
		return err
	}
	for _, field := range l.unreported(l.Dialect) {
		l.Proposals = append(l.Proposals, Proposal{Unreported: field, Shown: l.firstWithout(l.Dialect, field)})
		l.stopComparing(field)
	}
	for _, feature := range l.unheardOf(l.Dialect) {
		l.propose(Proposal{Omits: feature, Shown: l.firstUsing(l.Dialect, feature)})
	}
	// Each better dialect aims messages deeper into a deal, where there may be more to learn.
	for better := l.fit(l.ctx, l.Dialect); better != l.Dialect; better = l.fit(l.ctx, l.Dialect) {
		l.Dialect = better
		if err := l.gather(l.Dialect, moreTranscripts, unusual...); err != nil {
			return err
		}
	}
	if err := errors.Join(l.gather(l.Dialect, moreTranscripts), l.probe(l.Dialect)); err != nil {
		return err
	}
	l.Dialect = l.fit(l.ctx, l.Dialect)
	l.reconsiderUnreported()
	err := l.omitUnvalidated()
	l.Dialect = l.simplify(l.sharpen(l.ctx, l.Dialect))
	return err
}

// reconsiderUnreported compares a field again if some dialect has no call for the part that it seemed to lack.
func (l *learner) reconsiderUnreported() {
	for _, p := range slices.Clone(l.Proposals) {
		if p.Unreported == "" {
			continue
		}
		trial := l.corpus
		trial.profile.Reports = append(slices.Clone(trial.profile.Reports), p.Unreported)
		if d := trial.fit(l.ctx, l.Dialect); !slices.Contains(trial.unreported(d), p.Unreported) {
			l.profile, l.Dialect = trial.profile, d
			l.withdraw(p)
		}
	}
}

// options are the caller's, with what has been reported so far listed as known.
func (l *learner) options() checker.Options {
	options := l.Options
	options.Known = slices.Concat(options.Known, l.Known())
	for _, u := range l.Unexplained {
		if u.Failure.Fault != nil { // no file may list it, but a search can pass over it
			options.Known = append(options.Known, u.Failure.Waiver(""))
		}
	}
	return options
}
