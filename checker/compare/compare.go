// Package compare says what a change to the protocol does: in which options two dialects differ, which
// properties the second mends or breaks, and which of the changes it takes to do so.
//
// A variant is the first dialect with some of the changes made. A change may mend a property that
// another one breaks again, so no variant's verdict follows from another's. But most fail on a run that is already
// known, and only the others are explored.
package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/checker/incentives"
	"github.com/dealverify/dealverify/checker/internal/whatif"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/strategy"
	"github.com/dealverify/dealverify/protocol"
)

// Config says what to compare.
type Config struct {
	From, To   *protocol.Dialect
	Properties []custom.Property // the user's own, beside the 13
	Bounds     []explore.Bounds  // nil for [DefaultBounds]
	Strategies map[string]string // as in [explore.Config]; they don't bear on the differences or the game
	// Game, if set, is played in both dialects. A lump one is played in stages too, if either dialect has those.
	Game *incentives.Game
	// LargestSet is the most changes that are tried together. With 0, every set is tried if there are up to 8 changes.
	LargestSet int

	Workers   int   // as in [explore.Config]
	MaxMemory int64 // likewise
	// Progress, if set, is called before each search, with the changes that are made in it.
	Progress func(changes []string)
}

// DefaultBounds cover two deals, pools and stages, each apart from the others.
func DefaultBounds() []explore.Bounds {
	return []explore.Bounds{
		{Deals: 2, Parties: 1, Stages: 1, Items: 1}, {Deals: 1, Parties: 1, Stages: 2, Items: 2}, {Deals: 1, Parties: 2, Stages: 1, Items: 2},
	}
}

// Report is what a comparison found.
type Report struct {
	Differences []Difference
	From, To    Variant // each has a verdict on every property
	// Effects are the properties that one of the two keeps, and the other breaks.
	Effects []Effect
	// Between has each change by itself, and each larger set of an effect, with verdicts on the effects' properties.
	Between []Variant
	Games   []Game
	// LargestSet, unless it is 0, says that not every set of more changes than this was tried.
	LargestSet int

	Graphs              []explore.Graph // of From and To, for the 13 properties
	States, Transitions int             // of every search
	// CutShort says which limit ended it, or is the context's cause. The report then has what was finished.
	CutShort error
}

// Variant is the first dialect, with some changes made.
type Variant struct {
	Changes  []string // the options that have the second dialect's value; "base" stands for its spelling
	Dialect  *protocol.Dialect
	Verdicts map[string]Verdict // by property
}

// Verdict says whether a variant keeps a property.
type Verdict struct {
	Holds  bool
	Status string // as in [checker.Evidence]
	// Run breaks the property, or is the example that it asks for. In From and To, no run within the bounds is shorter.
	// If there is none, and the property is an effect's, it is that dialect's run, with this variant's replies.
	Run explore.Finding
}

// Effect is a property that the changes mend or break.
type Effect struct {
	Property, Text string
	Mends          bool
	// Sets are the minimal sets of changes that have the effect when they are made in From, the smaller first.
	Sets [][]string
}

// Run compares. The error is for bad bounds, a bad strategy or a bad game.
func Run(ctx context.Context, config Config) (*Report, error) {
	if len(config.Bounds) == 0 {
		config.Bounds = DefaultBounds()
	}
	for _, bounds := range config.Bounds {
		if err := bounds.Validate(); err != nil {
			return nil, err
		}
	}
	if err := strategy.Cast(config.Strategies).Validate(); err != nil {
		return nil, err
	}
	if config.Game != nil {
		if err := config.Game.Validate(); err != nil {
			return nil, err
		}
	}
	if config.LargestSet < 0 {
		return nil, fmt.Errorf("the largest set can't have %d changes", config.LargestSet)
	}
	c := &comparison{Config: config, ctx: ctx, changes: changesBetween(config.From, config.To), variants: map[changeSet]*Variant{}, counterexamples: map[string][]explore.Finding{}}
	c.report.CutShort = c.run()
	return &c.report, nil
}

type comparison struct {
	Config
	ctx     context.Context
	changes changes
	report  Report

	variants        map[changeSet]*Variant
	counterexamples map[string][]explore.Finding // by property, from any variant
}

func (c *comparison) run() error {
	if err := c.showDifferences(); err != nil {
		return err
	}
	from, to := c.variant(noChanges), c.variant(c.changes.all())
	c.report.From, c.report.To = *from, *to
	for _, end := range slices.Compact([]*Variant{from, to}) {
		if err := c.explore(end, c.allProperties()); err != nil {
			return err
		}
	}
	for _, p := range c.allProperties() {
		if mends := to.Verdicts[p.Name].Holds; mends != from.Verdicts[p.Name].Holds {
			c.report.Effects = append(c.report.Effects, Effect{Property: p.Name, Text: p.Text, Mends: mends})
		}
	}
	if err := c.findMinimalSets(); err != nil {
		return err
	}
	if err := c.tabulate(); err != nil {
		return err
	}
	return c.playGames()
}

// allProperties has the built-in ones too, which have no Condition.
func (c *comparison) allProperties() (all []custom.Property) {
	for _, p := range monitor.Properties() {
		all = append(all, custom.Property{Name: p.Name, Text: p.Text})
	}
	return append(all, c.Properties...)
}

func (c *comparison) property(name string) custom.Property {
	all := c.allProperties()
	return all[slices.IndexFunc(all, func(p custom.Property) bool { return p.Name == name })]
}

// tabulate judges each change, and each minimal set, by every effect's property.
func (c *comparison) tabulate() error {
	var properties []custom.Property
	sets := slices.Collect(c.changes.all().subsets(1))
	for _, e := range c.report.Effects {
		properties = append(properties, c.property(e.Property))
		for _, names := range e.Sets {
			sets = append(sets, c.changes.set(names))
		}
	}
	slices.SortFunc(sets, compareSets)
	for _, set := range slices.Compact(sets) {
		isTheBase := set == c.changes.set([]string{baseChange}) && !c.isInASet(baseChange)
		if set == c.changes.all() || isTheBase || properties == nil {
			continue
		}
		if err := c.judge(set, properties); err != nil {
			return err
		}
		c.report.Between = append(c.report.Between, *c.variant(set))
	}
	for _, v := range append([]Variant{c.report.From, c.report.To}, c.report.Between...) {
		c.borrowRuns(v)
	}
	return nil
}

func (c *comparison) isInASet(change string) bool {
	return slices.ContainsFunc(c.report.Effects, func(e Effect) bool { return slices.Contains(slices.Concat(e.Sets...), change) })
}

// borrowRuns shows, where a variant has no run for a property, what becomes there of the run that From or To has.
func (c *comparison) borrowRuns(v Variant) {
	for _, e := range c.report.Effects {
		verdict := v.Verdicts[e.Property]
		if len(verdict.Run.Transcript.Steps) > 0 {
			continue
		}
		run := c.report.From.Verdicts[e.Property].Run
		if run.Status == "" {
			run = c.report.To.Verdicts[e.Property].Run
		}
		verdict.Run = explore.Finding{Transcript: replay(run.Transcript, v.Dialect, whatif.RepliesOnly()).Transcript}
		v.Verdicts[e.Property] = verdict
	}
}
