package explore

import (
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/finite"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Distinguish returns a shortest run to one deal, from the alphabets of both dialects, at whose
// last message they reply differently. It is nil if there is none. The dialects must have one base.
// With beyondErrors, two rejections that do nothing count as the same reply.
func Distinguish(a, b *protocol.Dialect, beyondErrors bool) []protocol.Message {
	type pair struct {
		deals [2]*model.Deal // under each dialect
		run   []protocol.Message
	}
	var letters []letter
	var worlds [2]*model.World
	for i, d := range []*protocol.Dialect{a, b} {
		bounds := Bounds{Deals: 2, Parties: 2, Stages: 2, Items: 2, Omit: []protocol.Feature{protocol.FeatureOracle}} // the second id is for a supersede
		letters = append(letters, newAlphabet(d.Init(), bounds.narrow(d, nil), nil).letters...)
		worlds[i] = model.New(d.Init())
	}
	letters = withoutRepeats(letters)
	seen := map[string]bool{}
	for queue := []pair{{}}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for i, world := range worlds {
			world.Restore(finite.Now, nil, listOf(from.deals[i])...)
		}
		for _, l := range letters {
			if !l.suits(from.deals[0]) {
				continue
			}
			first, second := worlds[0].Try(l.message), worlds[1].Try(l.message)
			to := pair{
				deals: [2]*model.Deal{dealAfter(worlds[0], first), dealAfter(worlds[1], second)},
				run:   append(slices.Clip(from.run), l.message),
			}
			if beyondErrors && doesNothing(first) && doesNothing(second) {
				continue
			}
			if !checker.Agree(&first.Reply, &second.Reply, protocol.Profile{}) {
				return to.run
			}
			if to.deals == from.deals {
				continue
			}
			if key := finite.Key(to.deals); !seen[key] {
				seen[key] = true
				queue = append(queue, to)
			}
		}
	}
	return nil
}

func doesNothing(o *model.Outcome) bool { return !o.Accepted() && len(o.Deals) == 0 }

func withoutRepeats(letters []letter) []letter {
	var once alphabetBuilder
	for _, l := range letters {
		once.addLetter(l)
	}
	return once.letters
}

// dealAfter is the world's one deal after the outcome, with the clock turned back. It is the same pointer if nothing happens.
func dealAfter(world *model.World, o *model.Outcome) *model.Deal {
	d := world.Deal(ownID)
	if len(o.Deals) > 0 {
		d = o.Deals[0]
	} else if d == nil || o.Now == world.Now() {
		return d
	}
	return finite.Rewind(d, finite.Elapsed(world.Dialect(), d, o.Now))
}
