// Package generators turns choices into transcripts: several interleaved deals
// that get deep, and are attacked on the way by named moves.
//
// The model runs alongside, so each message can be aimed at the state that its
// deal is really in. Nothing depends on a target's replies.
//
// A run first draws its style (style.go), and each deal gets a plan (plan.go). Then, again and
// again, act.go picks a deal and a move (moves.go), and add.go tries the move's message on
// the model and keeps it. chances.go says how often each thing happens. A [Guide] steers later runs.
//
// Between such runs a search plays the drills (drills.go), which follow scripts.
//
// The order of the draws is part of the behaviour: one draw more changes every seeded run.
package generators

import (
	"math"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Config says what to generate.
type Config struct {
	Version protocol.Version
	Dialect *protocol.Dialect // nil for the version's own rules; otherwise it stands in for Version
	Profile protocol.Profile  // what the target omits is never generated
	Guide   *Guide            // what earlier runs reached; nil for none
}

// Run is one generated transcript.
type Run struct {
	Init     protocol.Init
	Messages []protocol.Message
	Outcomes []*model.Outcome // what the model makes of each message

	style    style
	coverage []coverageInfo // one for each message
	drilled  bool           // it is a drill, which no later run extends
}

func (r *Run) add(c candidate) {
	r.Messages = append(r.Messages, c.message)
	r.Outcomes = append(r.Outcomes, c.outcome)
	r.coverage = append(r.coverage, c.coverageInfo)
}

// Move is the index in [Moves] of the move that wrote the i-th message.
func (r *Run) Move(i int) int { return int(r.coverage[i].move) }

type generator struct {
	dice
	config  Config
	dialect *protocol.Dialect
	closers []model.MessageType
	style   style
	restyle func(*style) // unless it is nil, it changes a style that has been drawn
	world   *model.World
	run     *Run
	plans   []plan // one for each deal
	focus   int    // the index of the plan that is being followed
	// windDownAt is the length from which the run starts no more deals, and only finishes them.
	windDownAt int
}

// An action may send nothing, so a run's actions are bounded as well as its length.
const (
	actionsPerMessage = 4
	spareActions      = 100
)

// Generate writes one transcript.
func Generate(choices Choices, config Config) *Run { return generate(choices, config, nil) }

func generate(choices Choices, config Config, restyle func(*style)) *Run {
	init := config.emptyWorld()
	g := &generator{dice: dice{choices}, config: config, restyle: restyle, dialect: init.Rules(), closers: Closers(init.Rules())}
	if prefix := config.Guide.pickPrefix(g.dice); prefix != nil {
		g.startFrom(prefix)
	} else {
		g.startAfresh(init)
	}
	g.windDownAt = len(g.run.Messages) + g.style.length
	for range actionsPerMessage*g.style.length + spareActions {
		if g.windingDown() && g.activeDeals() == 0 {
			break
		}
		g.act()
	}
	g.finalProbe()
	return g.run
}

func (g *generator) windingDown() bool { return len(g.run.Messages) >= g.windDownAt }

func (g *generator) startAfresh(init protocol.Init) {
	s := g.newStyle()
	init.Funds = s.drawFunds(g.dice)
	g.start(s, init)
	if g.oneIn(runsPerClockOverflow) && !g.omits(protocol.FeatureTick) && !g.omits(protocol.FeatureLargeValues) {
		g.tickUntil(math.MaxInt32 - 1) // the next steps overflow a 32-bit clock
	}
}

// startFrom replays the start of an earlier run, to go on from there another way.
func (g *generator) startFrom(prefix *Run) {
	s := prefix.style
	s.length = pick(g.dice, lengthsAfterPrefix...)
	g.start(s, prefix.Init)
	for i, m := range prefix.Messages {
		outcome := g.world.Try(m)
		g.commit(candidate{m, outcome, g.newCoverageInfo(prefix.coverage[i].move, m, outcome)})
	}
}

// A run's slices start with room for 2*length + spareCapacity messages, which is enough for most runs to finish their deals.
const spareCapacity = 48

func (g *generator) start(s style, init protocol.Init) {
	capacity := 2*s.length + spareCapacity
	g.style = s
	g.world = model.New(init)
	g.run = &Run{
		Init:     init,
		Messages: make([]protocol.Message, 0, capacity),
		Outcomes: make([]*model.Outcome, 0, capacity),
		style:    s,
		coverage: make([]coverageInfo, 0, capacity),
	}
}

func (g *generator) tickUntil(time int64) {
	for g.world.Now() < time {
		m := protocol.Tick(min(time-g.world.Now(), maxCount))
		g.commit(candidate{m, g.world.Try(m), coverageInfo{move: moveTickFar}})
	}
}
