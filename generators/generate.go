// Package generators turns choices into transcripts: several interleaved deals
// that get deep, and are attacked on the way by named moves.
//
// The model runs alongside, so each message can be aimed at the state that its
// deal is really in. Nothing depends on a target's replies.
package generators

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Config says what to generate.
type Config struct {
	Version protocol.Version
	Profile protocol.Profile // what the target omits is never generated
	Guide   *Guide           // what earlier runs reached; nil for none
}

// Run is one generated transcript.
type Run struct {
	Init     protocol.Init
	Messages []protocol.Message
	Outcomes []*model.Outcome // what the model makes of each message

	style style
	marks []mark
}

// Move is the index in [Moves] of the move that wrote the i-th message.
func (r *Run) Move(i int) int { return r.marks[i].move }

// Generate writes one transcript.
func Generate(choices Choices, config Config) *Run {
	g := &generator{dice: dice{choices}, config: config}
	if parent := config.Guide.parent(g.dice); parent != nil {
		g.resume(parent)
	} else {
		g.begin(newStyle(g.dice, config))
		g.run.Init = protocol.Init{Version: config.Version, Funds: g.style.funds(g.dice)}
		g.world = model.New(g.run.Init)
		g.letAgesPass()
	}
	// A turn may write nothing, so the turns are bounded too.
	end := len(g.run.Messages) + g.style.length
	for turn := 0; len(g.run.Messages) < end && turn < 4*g.style.length; turn++ {
		g.turn()
	}
	g.finish()
	return g.run
}

type generator struct {
	dice
	config  Config
	style   style
	world   *model.World
	run     *Run
	plans   []plan // one for each deal
	focus   int    // the plan of the deal in play
	variant uint64 // tells apart the ways in which the move being written can go
}

// plan is what the generator means to do with a deal.
type plan struct {
	id       string
	patience int    // how many more steps it takes before anything may close it early
	stumble  int    // how often its agent falls short, in percent
	last     uint64 // what the latest message to it did
	open     bool
}

func (g *generator) begin(s style) {
	room := s.length + 12
	g.style = s
	g.run = &Run{style: s, Messages: make([]protocol.Message, 0, room), Outcomes: make([]*model.Outcome, 0, room), marks: make([]mark, 0, room)}
}

// resume replays an earlier run's start, to go on from there another way.
func (g *generator) resume(parent *Run) {
	s := parent.style
	s.length = pick(g.dice, 12, 24)
	g.begin(s)
	g.run.Init, g.world = parent.Init, model.New(parent.Init)
	for i, m := range parent.Messages {
		g.commit(&candidate{m, g.world.Try(m), parent.marks[i]})
	}
}

// letAgesPass now and then starts with the clock just short of what 31 bits hold.
func (g *generator) letAgesPass() {
	if g.IntN(3000) != 2999 || g.config.Profile.Lacks(protocol.FeatureTick) {
		return
	}
	for left := int64(1<<31 - 2); left > 0; left -= maxCount {
		m := protocol.Tick(min(left, maxCount))
		g.commit(&candidate{m, g.world.Try(m), mark{move: moveTickFar}})
	}
}

func (g *generator) turn() {
	d := g.pickDeal()
	switch {
	case d == nil:
		g.play(moveOffer, nil)
	case d.State.Closed():
		g.attack(d)
	case g.plan(d).patience <= 0 && g.percent(40):
		g.playRarest(d, func() int { return pick(g.dice, endings...) })
	case g.percent(g.style.honest):
		if c := g.play(moveAdvance, d); c == nil || !c.outcome.Reply.OK {
			g.plan(d).patience -= 3 // it is stuck, as for want of funds
		}
	default:
		g.attack(d)
	}
}

// pickDeal mostly stays with one deal. It returns nil when it is time for a new one.
func (g *generator) pickDeal() *model.Deal {
	openDeals := 0
	for i := range g.plans {
		if g.plans[i].open {
			openDeals++
		}
	}
	switch {
	case len(g.plans) == 0:
		return nil
	case !g.plans[g.focus].open && g.percent(45):
		// linger on a deal that has just closed
	case openDeals == 0 || openDeals < g.style.open && g.percent(15+g.style.open):
		return nil
	case g.percent(4):
		return g.anyDeal()
	case !g.plans[g.focus].open || g.percent(20):
		for g.focus = g.IntN(len(g.plans)); !g.plans[g.focus].open; {
			g.focus = (g.focus + 1) % len(g.plans)
		}
	}
	return g.world.Deal(g.plans[g.focus].id)
}

func (g *generator) anyDeal() *model.Deal { return g.world.Deal(g.plans[g.IntN(len(g.plans))].id) }

// plan returns the deal's plan, or nil.
func (g *generator) plan(d *model.Deal) *plan {
	if i := slices.IndexFunc(g.plans, func(p plan) bool { return p.id == d.ID }); i >= 0 {
		return &g.plans[i]
	}
	return nil
}

func (g *generator) attack(d *model.Deal) {
	weights, phase := append(make([]int, 0, 64), g.style.weights...), phaseOf(d)
	for i := range weights {
		if moves[i].home&phase != 0 {
			weights[i] *= 12
		}
	}
	weights[moveOutOfTurn]++ // every other move may be switched off
	g.playRarest(d, func() int { return g.weighted(weights...) })
}

// probe looks at what a message may have damaged. Some runs never do, since a probe can mask a bug.
func (g *generator) probe(c *candidate, d *model.Deal) {
	if len(c.outcome.Deals) > 0 {
		d = c.outcome.Deals[g.IntN(len(c.outcome.Deals))]
		if d.State.Closed() && g.percent(g.style.deceive+10) {
			g.write(moveReveal, d)
		}
	}
	if d != nil && c.move != moveQueryDeal && g.percent(g.style.probe) {
		if len(c.outcome.Reply.Events) > 0 && g.percent(40) || g.percent(10) {
			g.write(moveQueryLedger, d)
		} else {
			g.write(moveQueryDeal, d)
		}
	}
}

// finish closes what is open and looks at the books, so that hidden damage surfaces.
func (g *generator) finish() {
	if len(g.plans) == 0 || g.percent(10) {
		return
	}
	for i := range g.plans {
		g.plans[i].patience = 0
	}
	g.write(moveTickFar, g.anyDeal())
	g.write(moveQueryLedger, nil)
	g.write(moveQueryDeal, g.anyDeal())
	g.write(moveReveal, g.anyDeal())
}

// vary is a choice that makes a move's message another variant of it.
func (g *generator) vary(n int) int {
	choice := g.IntN(n)
	g.variant = mix(g.variant, uint64(choice))
	return choice
}

// option is [pick] with [generator.vary].
func option[T any](g *generator, options ...T) T { return options[g.vary(len(options))] }
