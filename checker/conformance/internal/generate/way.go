package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// way is the state that a deal leaves and the one that it enters, with every closed state as one.
type way struct{ from, to protocol.State }

const closed protocol.State = "Closed"

func wayOf(now moment) way {
	state := func(d *model.Deal) protocol.State {
		if d.State.Closed() {
			return closed
		}
		return d.State
	}
	return way{state(now.before), state(now.after)}
}

// survey finds the ways in which each rule applies.
func survey(version protocol.Version) map[*model.Rule][]way {
	ways := map[*model.Rule][]way{}
	for seed := range uint64(commonRuns) {
		run := generators.Generate(generators.Seeded(seed), generators.Config{Version: version})
		for _, now := range moments(wellFormed(run.Init, run.Messages)) {
			for rule := range now.Rules.All() {
				if now.before != nil && !slices.Contains(ways[rule], wayOf(now)) {
					ways[rule] = append(ways[rule], wayOf(now))
				}
			}
		}
	}
	return ways
}

func (w way) setting(version protocol.Version) setting {
	name, sentence := fmt.Sprintf(".%s_to_%s", w.from, w.to), fmt.Sprintf(" Here, from %s to %s.", spelled(w.from, version), spelled(w.to, version))
	if w.from == w.to {
		name, sentence = fmt.Sprint(".in_", w.from), fmt.Sprintf(" Here, in %s.", spelled(w.from, version))
	}
	return setting{name: strings.ToLower(name), sentence: sentence, fits: func(now moment) bool { return wayOf(now) == w }}
}

func spelled(state protocol.State, version protocol.Version) protocol.State {
	if state == closed {
		return "a closed state"
	}
	return protocol.Preset(version).Spell(state)
}
