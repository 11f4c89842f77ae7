// Package crosscheck compares an engine's replies with the model's under drawn dialects.
// It judges no properties, since most drawn dialects break some.
package crosscheck

import (
	"fmt"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// closingRules are the keys of the option closes_as.
var closingRules = []string{
	"refuse.closes", "supersede.replaces", "offer.mutation", "settle.mutation", "reject.closes_deal", "verdict.fail",
	"verdict.third_inconclusive", "tick.expires", "tick.agent_ghosts", "tick.checker_ghosts", "tick.counterparties_ghost",
}

// Dialects returns each drawn dialect twice: as it is, and with an error and a closed state of
// its own for every rule, so that a reply shows which rule the engine applied.
func Dialects() []*protocol.Dialect {
	var dialects []*protocol.Dialect
	for seed := range sample.DrawnDialects {
		dialects = append(dialects, sample.Dialect(seed), wordedByRule(sample.Dialect(seed)))
	}
	return dialects
}

func wordedByRule(dialect *protocol.Dialect) *protocol.Dialect {
	dialect.Errors = map[string]protocol.Error{}
	for _, rule := range model.Rules() {
		if rule.Error != nil {
			dialect.Errors[rule.ID] = protocol.Error{Kind: rule.ID}
		}
	}
	dialect.ClosesAs = map[string]protocol.State{}
	for _, rule := range closingRules {
		dialect.ClosesAs[rule] = protocol.State("Closed:" + rule)
	}
	return dialect
}

// Generate writes the transcript that the keys select.
func Generate(dialect *protocol.Dialect, keys ...uint64) (protocol.Init, []protocol.Message) {
	run := generators.Generate(generators.Seeded(keys...), generators.Config{Dialect: dialect})
	return run.Init, run.Messages
}

// Replay sends the messages to the engine until a reply is not one that the model allows in that
// world, which is the error. It returns how many it sent.
func Replay(engine protocol.Engine, world protocol.Init, messages []protocol.Message) (sent int, err error) {
	reference := model.New(world)
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("message %d: panic: %v", sent, cause)
		}
	}()
	for _, m := range messages {
		sent++
		reply := engine.Handle(m)
		if differences := checker.Compare(m, reference.Apply(m), &reply, protocol.Profile{}); len(differences) > 0 {
			d := differences[0]
			return sent, fmt.Errorf("message %d: %s: expected %s, got %s\n%s\n%s", sent, d.Field, d.Expected, d.Got, m, world.Object())
		}
	}
	return sent, nil
}
