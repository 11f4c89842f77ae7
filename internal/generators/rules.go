// This file asks the model and the dialect what the generator needs to know of the rules.

package generators

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

const (
	maxNameBytes = model.MaxNameBytes
	maxAmount    = model.MaxAmount
	maxCount     = model.MaxCount
)

// emptyWorld is the Init of a run, but for its funds.
func (c Config) emptyWorld() protocol.Init {
	if c.Dialect != nil {
		return c.Dialect.Init()
	}
	return protocol.Init{Version: c.Version}
}

func (g *generator) rejectionCloses() bool { return g.dialect.Rejection == protocol.RejectionCloses }

func (g *generator) followsCapturedVerdict() bool {
	return g.dialect.CapturedVerdict == protocol.Followed
}

// allows reports whether terms of the shape are well-formed.
func (g *generator) allows(s shape) bool {
	return s == lump || s == graduated && g.dialect.Graduated || s == pool && g.dialect.Pools
}

// triesWhenUnlimited is one more than any limit that a dialect can set.
const triesWhenUnlimited = protocol.MaxTries + 1

// triesToExhaust is how many inconclusive verdicts it takes to show how many tries a stage has.
func (g *generator) triesToExhaust() int {
	if g.dialect.Tries == protocol.UnlimitedTries {
		return triesWhenUnlimited
	}
	return g.dialect.Tries
}

// StepsLeft is the shortest Tick that closes the deal, or that would if its state had a time-out.
// It is below 1 for a deal that has closed, and whose time has passed.
func StepsLeft(world *model.World, d *model.Deal) int64 {
	closesAt, _ := model.ClosesAt(world.Dialect(), d)
	if !d.State.Closed() && closesAt <= world.Now() {
		return 1 // it is overdue
	}
	return closesAt - world.Now()
}

func (g *generator) stepsLeft(d *model.Deal) int64 { return StepsLeft(g.world, d) }

// Closers lists the types of message that do nothing but close a deal, as Refuse does.
func Closers(dialect *protocol.Dialect) []model.MessageType {
	return slices.DeleteFunc(model.MessageTypes(dialect), func(t model.MessageType) bool { return !t.IsCloser() })
}

// Close writes a closer's message, from its first sender.
func Close(closer model.MessageType, d *model.Deal) protocol.Message {
	return closer.Closing(d.ID, Holder(d, closer.Senders[0]))
}

func (g *generator) takesCloser(d *model.Deal) bool {
	return slices.ContainsFunc(g.closers, func(t model.MessageType) bool { return slices.Contains(t.Needs, d.State) })
}

func (g *generator) takesSupersede(d *model.Deal) bool {
	return slices.Contains(g.dialect.Needs[protocol.TypeOfferSupersede], d.State)
}
