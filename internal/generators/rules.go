// This file has all that the generator needs to know of the rules in force.

package generators

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// The protocol's limits.
const (
	maxNameBytes = 256
	maxAmount    = 1_000_000_000_000
	maxCount     = 1_000_000
	maxItems     = 256
	maxStages    = 64
	maxParties   = 64
)

func (g *generator) rejectionCloses() bool { return g.config.Version == protocol.V02 }

func (g *generator) followsCapturedVerdict() bool { return g.config.Version == protocol.V02 }

// allows reports whether terms of the shape are well-formed.
func (g *generator) allows(s shape) bool { return s == lump || g.config.Version != protocol.V02 }

// stepsLeft is the shortest Tick that reaches the deal's deadline.
func (g *generator) stepsLeft(d *model.Deal) int64 { return d.Due - g.world.Now() }
