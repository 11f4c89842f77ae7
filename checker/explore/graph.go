package explore

import (
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/finding"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Graph describes the search of one version or dialect within one set of bounds.
type Graph struct {
	Version    protocol.Version  `json:"protocol_version"`
	Dialect    *protocol.Dialect `json:"dialect,omitempty"` // nil for a preset
	Bounds     Bounds            `json:"bounds"`
	Strategies map[string]string `json:"strategies,omitempty"` // by role
	Symmetry   bool              `json:"symmetry"`
	Alphabet   []string          `json:"alphabet"` // d1 stands for each id in turn, and d2 for each unused one

	States      int `json:"states"`
	Transitions int `json:"transitions"` // one for each message in each state
	Changing    int `json:"changing_transitions"`
	// Depth is how many messages the furthest state takes, if the search finished. If not, every
	// run of up to so many messages was checked.
	Depth    int     `json:"depth"`
	Finished bool    `json:"finished"`
	Seconds  float64 `json:"seconds"`

	// Properties says what became of each in the model, as [checker.Evidence] does.
	Properties map[string]string `json:"properties"`
	// Walk is set once a target has been sent any of the transitions.
	Walk *Walk `json:"walk,omitempty"`
}

// Rules returns the graph's dialect, or its version's preset.
func (g Graph) Rules() *protocol.Dialect { return g.emptyWorld().Rules() }

func (g Graph) emptyWorld() protocol.Init {
	return protocol.Init{Version: g.Version, Dialect: g.Dialect}
}

// Unfinished is the status of a property that held as far as a search got.
const Unfinished = "unfinished"

// exploration is a search, and what came of it.
type exploration struct {
	*search
	Graph
	rules   model.RuleSet
	forWalk bool // a target is to be walked through it
}

// isReported says whether a goal's finding goes into the report. In a walk the target's own transcripts show
// broken properties, so only two kinds of finding about the model are kept: that the model itself is broken,
// and a cycle, which no finite transcript can show.
func (x *exploration) isReported(g *goal) bool {
	return g.finding != nil && (!x.forWalk || g.fatal || g.finding.Loop > 0 && g.status == checker.Failed)
}

// run searches to the end, unless a limit or a failure comes first.
func (x *exploration) run(progress func(), skipCycles bool) error {
	start := time.Now()
	err := x.levelByLevel(progress)
	if g := x.goal("deals_end"); x.Finished && g.finding == nil && !skipCycles {
		g.finding, err = x.findCycle(g)
		x.Finished = err == nil
	}
	x.Seconds = time.Since(start).Seconds()
	x.conclude()
	return err
}

func (x *exploration) levelByLevel(progress func()) error {
	for {
		depth := x.depth()
		more, err := x.advance()
		for g, from := range x.takeHits() {
			witness := x.witness(g, from, depth)
			x.goals.markMet(g, witness)
			if witness.Status == checker.Failed && x.isReported(g) {
				finding.Seen(x.workers.ctx, witness.Transcript)
			}
		}
		x.States = x.states
		x.Transitions = x.transitions
		x.Changing = x.changing
		x.Depth = x.depth()
		x.Finished = err == nil && !more && !x.pruned()
		if !more || x.goals.canStopEarly() {
			return err
		}
		progress()
	}
}

// pruned reports whether the search left out what follows a violation.
func (x *exploration) pruned() bool {
	brokenFatal := x.fatal &^ x.goals.unmetBuiltIn
	return brokenFatal != 0
}

func (x *exploration) goal(name string) *goal {
	for _, g := range x.goals.all {
		if g.name == name {
			return g
		}
	}
	return nil
}

func (x *exploration) conclude() {
	var exercised monitor.Set
	x.eachReached(func(_ *tableEntry, _ int, set *edgeSet) {
		exercised |= set.exercised
		x.rules.Merge(set.rules)
	})
	x.Properties = map[string]string{}
	for _, g := range x.goals.all {
		status := checker.Held
		switch {
		case g.finding != nil:
			status = g.status
		case !x.Finished:
			status = Unfinished
		case g.custom.Sometimes:
			status = checker.NeverSeen
		case g.builtIn != nil && !exercised.Has(g.builtIn):
			status = checker.NeverExercised
		}
		if !g.isExcused || g.finding != nil && x.Properties[g.name] != checker.Failed {
			x.Properties[g.name] = status
		}
	}
}
