package learn

import (
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/checker/internal/whatif"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Difference is a setting in which the target differs from its base.
type Difference struct {
	Setting
	// Meaning says what the option decides, and how the base does.
	Meaning string
	// Shown is the target's shortest known failure under the dialect without this setting. It is nil if there is none.
	Shown *checker.Result
	// Contradicts is the published fact that the setting goes against, or "".
	Contradicts string
	// Breaks lists the properties that it breaks, alone or with other settings.
	Breaks []string
}

// Break is a property that the dialect breaks, and its base keeps.
type Break struct {
	checker.Violation
	// Transcript has the target's replies if Confirmed, and otherwise the model's.
	Transcript traces.Transcript
	// Loop, for a run that keeps a deal open for ever, is how many of its last messages can be repeated.
	Loop int
	// Confirmed says that the target gave the same replies as the dialect.
	Confirmed bool
	// Causes are the settings that break it by themselves or, if none does, those that its run needs.
	Causes []Setting
}

func (l *learner) listDifferences() {
	for _, s := range settingsOf(l.Dialect) {
		l.Differences = append(l.Differences, Difference{Setting: s, Meaning: s.meaning(l.Dialect.Base), Contradicts: contradicted(l.Dialect, s)})
	}
}

// assess shows each of the dialect's differences, and model-checks it.
func (l *learner) assess() error {
	for i, d := range l.Differences {
		shown, err := l.show(d.Setting)
		if err != nil {
			return err
		}
		l.Differences[i].Shown = shown
	}
	if len(l.Differences) == 0 {
		return nil
	}
	findings, err := l.modelCheck(l.Dialect, oneDeal)
	if err != nil {
		return err
	}
	for _, finding := range findings {
		if err := l.confirm(finding); err != nil {
			return err
		}
	}
	return l.attribute()
}

// brokenByTheRules reports whether a property that the target breaks is broken by the model's replies too.
func brokenByTheRules(found *checker.Result, options checker.Options) bool {
	t := found.Counterexample()
	own, err := checker.Check(whatif.Model(t.Init.Rules(), t.Profile), t, options)
	return err == nil && own.Failure != nil && own.Failure.Name() == found.Failure.Name()
}

// show shrinks against the dialect's model, which is far faster than the target, and then asks the target.
func (l *learner) show(s Setting) (*checker.Result, error) {
	const tries = 3 // a transcript may shrink into one that the target answers in yet another way
	usual := without(l.Dialect, s)
	if usual == nil {
		return nil, nil
	}
	var best *checker.Result
	for _, t := range l.telling(l.Dialect, usual, tries) {
		job := shrink.Job{Target: whatif.Model(l.Dialect, l.profile), Options: whatif.RepliesOnly()}
		if s.Option == "error_order" { // the model allows any order, and keeps to one
			job.Target, job.KeepName = l.target, true
		}
		job.Found = checker.Judge(under(usual, t), job.Options)
		if job.Found.Failure == nil {
			continue
		}
		shown, err := checker.Check(l.target, shrink.Failure(l.ctx, job).Counterexample(), job.Options)
		if err != nil {
			return nil, err
		}
		if shown.Failure == nil || !l.explains(l.Dialect, shown.Transcript) {
			shown = job.Found
		}
		if best == nil || shown.Failure.Step < best.Failure.Step {
			best = shown
		}
	}
	return best, nil
}

// telling returns the newest few transcripts that tell two dialects apart, in favour of the first.
func (c *corpus) telling(d, other *protocol.Dialect, most int) (all []traces.Transcript) {
	for _, t := range slices.Backward(c.transcripts) {
		agreed := c.replay(other, t, nil).agreed
		if agreed == len(t.Steps) {
			continue
		}
		t.Steps, t.Profile = t.Steps[:agreed+1], c.profile
		if !c.explains(other, t) && c.explains(d, t) {
			all = append(all, t)
		}
		if len(all) == most {
			break
		}
	}
	return all
}

// No option couples deals, but for a supersede, and the search tries those. Pools take most of
// the time, so each setting by itself is checked without them.
var (
	oneDeal     = explore.Bounds{Deals: 1, Parties: 2, Stages: 2}
	withoutPool = explore.Bounds{Deals: 1, Parties: 1, Stages: 2}
)

// modelCheck returns the runs that break a property which the dialect's base keeps, and the caller does not list.
func (l *learner) modelCheck(d *protocol.Dialect, bounds explore.Bounds) ([]explore.Finding, error) {
	bounds.Omit = append(slices.Clip(l.profile.Omits), protocol.FeatureOracle) // no option reads its flag
	explored, err := explore.Run(l.ctx, explore.Config{Dialect: d, Bounds: []explore.Bounds{bounds}})
	if err != nil {
		return nil, err
	}
	isNews := func(f explore.Finding) bool { return f.Status == checker.Failed && !l.Options.Known.Lists(f.Property) }
	return slices.DeleteFunc(explored.Findings, func(f explore.Finding) bool { return !isNews(f) }), explored.CutShort
}

// confirm replays one of the model's counterexamples on the target, with several turns of its loop if it has one.
func (l *learner) confirm(finding explore.Finding) error {
	const turns = 20 // more than any limit on tries
	t := finding.Transcript
	messages := t.Messages()
	looped := traces.New(t.Init, append(messages, slices.Repeat(messages[len(messages)-finding.Loop:], turns)...))
	replayed, err := checker.Check(l.target, looped, whatif.RepliesOnly())
	if err != nil {
		return err
	}
	b := Break{Violation: finding.Violation, Transcript: t, Loop: finding.Loop}
	b.Confirmed = replayed.Failure == nil && replayed.Judged == len(looped.Steps)
	if b.Confirmed {
		b.Transcript.Profile, b.Transcript.Steps = l.profile, replayed.Transcript.Steps[:len(messages)]
	}
	switch i := slices.IndexFunc(l.Breaks, func(other Break) bool { return other.Property == b.Property }); {
	case i < 0:
		l.Breaks = append(l.Breaks, b)
	case b.Confirmed && len(messages) < len(l.Breaks[i].Transcript.Steps):
		l.Breaks[i] = b
	}
	return nil
}

// attribute finds the causes of each break, and marks them.
func (l *learner) attribute() error {
	if len(l.Breaks) == 0 {
		return nil
	}
	for i := range l.Differences {
		d := &l.Differences[i]
		alone := with(protocol.Preset(l.Dialect.Base), d.Setting)
		if alone == nil || d.option().Wording && d.Option != "closes_as" {
			continue
		}
		findings, err := l.modelCheck(alone, withoutPool)
		if err != nil {
			return err
		}
		for k, b := range l.Breaks {
			if slices.ContainsFunc(findings, func(f explore.Finding) bool { return f.Property == b.Property }) {
				blame(d, &l.Breaks[k])
			}
		}
	}
	for k := range l.Breaks {
		if l.Breaks[k].Causes == nil {
			l.attributeJointly(&l.Breaks[k])
		}
	}
	return nil
}

func (l *learner) attributeJointly(b *Break) {
	for i := range l.Differences {
		d := &l.Differences[i]
		usual := without(l.Dialect, d.Setting)
		if usual != nil && !d.option().Wording && !l.explains(usual, b.Transcript) {
			blame(d, b)
		}
	}
}

func blame(d *Difference, b *Break) {
	d.Breaks = append(d.Breaks, b.Property)
	b.Causes = append(b.Causes, d.Setting)
}

// Cost says what may happen once the property is broken.
func (b Break) Cost() string { return costOf(b.Property) }

func costOf(property string) string {
	if p := monitor.Lookup(property); p != nil {
		return p.Cost()
	}
	return "a property of your own fails"
}
