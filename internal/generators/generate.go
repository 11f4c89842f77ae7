// Package generators turns choices into transcripts: several interleaved deals
// that get deep, and are attacked on the way by named moves.
//
// The model runs alongside, so each message can be aimed at the state that its
// deal is really in. Nothing depends on a target's replies.
package generators

import (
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
	// After its length a run starts no more deals. A turn may write nothing, so the turns are bounded too.
	g.lastOffer = len(g.run.Messages) + g.style.length
	for turn := 0; turn < 4*g.style.length+100 && (len(g.run.Messages) < g.lastOffer || g.dealsInPlay() > 0); turn++ {
		g.turn()
	}
	g.finish()
	return g.run
}

type generator struct {
	dice
	config    Config
	style     style
	world     *model.World
	run       *Run
	plans     []plan // one for each deal
	focus     int    // the plan of the deal in play
	lastOffer int    // the length from which the run only finishes its deals off
}

func (g *generator) begin(s style) {
	room := 2*s.length + 48
	g.style = s
	g.run = &Run{style: s, Messages: make([]protocol.Message, 0, room), Outcomes: make([]*model.Outcome, 0, room), marks: make([]mark, 0, room)}
}

// resume replays an earlier run's start, to go on from there another way.
func (g *generator) resume(parent *Run) {
	s := parent.style
	s.length = pick(g.dice, 0, 0, 16)
	g.begin(s)
	g.run.Init, g.world = parent.Init, model.New(parent.Init)
	for i, m := range parent.Messages {
		outcome := g.world.Try(m)
		g.commit(candidate{m, outcome, g.newMark(parent.marks[i].move, m, outcome)})
	}
}

// letAgesPass now and then starts with the clock just short of what 31 bits hold.
func (g *generator) letAgesPass() {
	if g.IntN(3000) != 2999 || g.config.Profile.Lacks(protocol.FeatureTick) {
		return
	}
	for left := int64(1<<31 - 2); left > 0; left -= maxCount {
		m := protocol.Tick(min(left, maxCount))
		g.commit(candidate{m, g.world.Try(m), mark{move: moveTickFar}})
	}
}
