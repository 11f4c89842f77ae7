// Package explore checks the model exhaustively: it searches, breadth first and in parallel, every
// run within some [Bounds], and gives the shortest run that breaks each property. It can then walk
// an implementation through every transition that it found.
//
// The rules are those of package model and the checks are those of package checker. What a
// message does to one deal is worked out once and cached, which rests on three things that the
// model promises: a message reads only the deals that it names or that come due, and the ledger if its
// type says so; no rule reads the absolute time, how long a deal is overdue or the spelling of an id; and a closed
// deal never again reads its deadline, its tries or its evidence. States are compared exactly, never by their hashes.
//
// The code has three layers. A dealTable holds what each letter of the alphabet does to each state
// of one deal. A space puts deals together into worlds, which a search visits level by level. A
// tour plans the paths on which a target is walked.
//
// A dealEdge joins two states of one deal, and a transition two worlds. A tourEdge is a transition that a
// tour has stored. A route is a list of those, and a path is a route written out as messages, with
// probes. A walk plays a tour's paths on a target.
package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/greeting"
	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/internal/strategy"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Config says what to explore. The zero value checks the 13 properties of both versions in a few seconds.
type Config struct {
	Versions []protocol.Version // nil for both, or for each that the target has
	Dialect  *protocol.Dialect  // if set, it stands in for Versions
	// Bounds gives each graph to explore. The default is two deals, two parties, two stages and two items. With
	// Targets or users' properties, which cost far more for each transition, it is two graphs:
	// one deal with pools, stages and items, and two without.
	Bounds []Bounds
	// Strategies holds roles (A, C, K or E) to one of the simulation's strategies each, or to "honest". Such a
	// role sends nothing else, and no Tick comes while it has a move. The other roles send anything.
	Strategies map[string]string
	// Options say what counts as a failure. Users' properties turn symmetry off.
	Options checker.Options
	// NoSymmetry tells apart the worlds that differ only in which deal has which id.
	NoSymmetry bool

	// Targets, if set, are walked through every transition. There is an entry for each worker, and
	// a [protocol.Player] may stand in it more than once.
	Targets []protocol.Target

	Workers   int   // 0 for every core
	MaxMemory int64 // for all that the Go runtime holds in this process, in bytes; 0 for no limit
	// Progress, if set, is called after each level of a search, and now and then during a walk.
	Progress func(*Graph)

	skipCycles bool // for the benchmark of the safety search alone
}

// Report is what an exploration found.
type Report struct {
	Graphs []Graph
	// Findings are about the model. There is at most one for each property and version.
	Findings []Finding
	// Evidence is about the targets, if there are any, and otherwise about the model.
	Evidence checker.Evidence
	// CutShort says which limit ended it, or is the context's cause.
	CutShort error

	Tally   checker.Tally          // of the targets' transcripts
	Failure *shrink.Counterexample // where a target fails
	Lacks   []protocol.Version     // the versions that the target turned down
}

// DefaultBounds returns the graphs that are explored if c.Bounds is empty.
func (c Config) DefaultBounds() []Bounds {
	small := smallBounds()
	switch {
	case len(c.Targets) > 0:
		small[1].Omit = []protocol.Feature{protocol.FeatureOracle} // a quarter of the messages; the other graph has it
		return small
	case readsWorlds(c.Options):
		return small
	}
	return []Bounds{{Deals: 2, Parties: 2, Stages: 2, Items: 2}}
}

// readsWorlds reports whether a condition of the user's is evaluated, which may read any part of a world.
func readsWorlds(options checker.Options) bool {
	return len(options.Properties) > 0 || slices.ContainsFunc(options.Known, isConditional)
}

func isConditional(w checker.Waiver) bool { return w.Property != "" && w.When != "" }

func smallBounds() []Bounds {
	return []Bounds{{Deals: 1, Parties: 2, Stages: 2, Items: 2}, {Deals: 2, Parties: 1, Stages: 1, Items: 1}}
}

// ErrMemory ends a search that has reached [Config.MaxMemory].
var ErrMemory = errors.New("the memory limit was reached")

// Run explores. The error is for bad bounds, or a target that does not answer Init; in the second
// case the report so far comes with it.
func Run(ctx context.Context, config Config) (*Report, error) {
	ctx, release := limit.Memory(ctx, config.MaxMemory)
	defer release()
	r := newRunner(ctx, config)
	plan, err := r.plan()
	if err != nil {
		return nil, err
	}
	for _, graph := range plan {
		err = r.explore(graph)
		if err != nil || r.CutShort != nil || r.Failure != nil {
			break
		}
	}
	r.conclude(plan)
	return &r.Report, err
}

func newRunner(ctx context.Context, config Config) *runner {
	return &runner{Config: config, workers: &workers{ctx: ctx, count: cmp.Or(config.Workers, runtime.GOMAXPROCS(0))}}
}

// runner explores one graph after another, and gathers the report.
type runner struct {
	Config
	Report
	workers *workers
	rules   model.RuleSet
}

// plan lists the graphs to explore, with their versions and bounds.
func (r *runner) plan() (plan []Graph, err error) {
	if len(r.Bounds) == 0 {
		r.Bounds = r.DefaultBounds()
	}
	for _, version := range r.Versions {
		if !slices.Contains(protocol.Versions(), version) {
			return nil, fmt.Errorf("%w %q", protocol.ErrUnsupportedVersion, version)
		}
	}
	if err := strategy.Cast(r.Strategies).Validate(); err != nil {
		return nil, err
	}
	var target protocol.Target
	if len(r.Targets) > 0 {
		target = r.Targets[0]
	}
	has, lacks, err := greeting.Exchange(target, r.Versions, r.Dialect)
	if err != nil {
		return nil, err
	}
	r.Lacks = lacks
	for _, a := range has {
		for _, bounds := range r.Bounds {
			if err := bounds.Validate(); err != nil {
				return nil, err
			}
			graph := Graph{
				Version: a.Version, Dialect: a.Dialect, Bounds: bounds.narrow(a.Rules(), a.Profile.Omits),
				Strategies: r.Strategies, Symmetry: !r.NoSymmetry && len(r.Options.Properties) == 0 && !readsWorlds(r.searchOptions(a.Dialect)),
			}
			if graph.Bounds.predicate() == "" {
				return nil, errors.New("every predicate is omitted, so no deal can be offered")
			}
			if !slices.ContainsFunc(plan, func(g Graph) bool { return reflect.DeepEqual(g, graph) }) {
				plan = append(plan, graph)
			}
		}
	}
	if len(plan) == 0 {
		return nil, errors.New("there is no version, or no bounds, to explore")
	}
	return plan, nil
}

// searchOptions are those that the model is judged by. In a walk the user's are for judging the target:
// they could stop the search early, and the walk needs the whole graph.
func (r *runner) searchOptions(dialect *protocol.Dialect) checker.Options {
	switch {
	case len(r.Targets) == 0:
		return r.Options
	case dialect != nil:
		return checker.Options{Known: r.Options.Known}
	}
	return checker.Options{}
}

func (r *runner) start(graph Graph) *exploration {
	options := r.searchOptions(graph.Dialect)
	table := newDealTable(graph.emptyWorld(), graph.Bounds, graph.Strategies, options.Known)
	table.keepEvidence = len(r.Options.Properties) > 0 || readsWorlds(options)
	for _, l := range table.letters {
		graph.Alphabet = append(graph.Alphabet, l.describe(graph.Version))
	}
	search := newSearch(newSpace(table, graph.Symmetry), r.workers, newGoals(table, options))
	return &exploration{search: search, Graph: graph, forWalk: len(r.Targets) > 0}
}

func (r *runner) explore(graph Graph) (err error) {
	x := r.start(graph)
	progress := func() {
		if r.Progress != nil {
			r.Progress(&x.Graph)
		}
	}
	r.CutShort = x.run(progress, r.skipCycles)
	if x.Finished && len(r.Targets) > 0 {
		err = r.walk(x, progress)
	}
	r.addGraph(x)
	return err
}
