package main

import (
	"context"
	"time"

	"github.com/dealverify/dealverify/internal/testkit/crosscheck"
)

// A mechanical mutant may lie in a branch that no preset takes. If the presets have not shown
// it after this many messages, the drawn dialects get a transcript each in turn.
const presetMessages = 20_000

func searchMechanical(ctx context.Context, p *program, s subject, seed int64) (attempt, error) {
	a, err := searchPresets(ctx, p, s, budget{seed, presetMessages})
	if err != nil || a.Found {
		return a, err
	}
	a, err = searchDialects(ctx, p, s, budget{seed, mostMessages})
	a.InDialect = true
	return a, err
}

var searchDialects = newTrial("dialects", func(engine newEngine, b budget) (attempt, error) {
	return guard(engine, func(engine newEngine) (attempt, error) { return findInDialects(engine, b), nil })
})

func findInDialects(engine newEngine, b budget) (a attempt) {
	dialects, start := crosscheck.Dialects(), time.Now()
	for i := 0; !a.Found && a.Messages < b.Messages; i++ {
		world, messages := crosscheck.Generate(dialects[i%len(dialects)], uint64(b.Seed), uint64(i))
		sent, difference := crosscheck.Replay(engine(world), world, messages)
		a.Messages += sent
		if difference != nil {
			a.Found, a.Trace = true, difference.Error()
		}
	}
	a.Seconds = time.Since(start).Seconds()
	return a
}
