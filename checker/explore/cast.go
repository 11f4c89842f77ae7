package explore

import (
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/strategy"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// This file holds the roles that follow a strategy to it. Such a role sends its strategy's messages and no
// other, and no Tick comes while one of them would change a deal. Any other role's message may get in first.

// roleOf is the role that a party of the alphabet holds in its deals.
func roleOf(party string) string {
	if strings.HasPrefix(party, protocol.RoleCounterparty) {
		return protocol.RoleCounterparty
	}
	return party
}

func (l *letter) isScripted(cast strategy.Cast) bool { return cast[roleOf(l.message.From())] != "" }

// isPlainOffer reports whether a letter is one with which a counterparty that follows a strategy opens a deal, or joins a pool.
func (l *letter) isPlainOffer() bool {
	return l.message.Type() == protocol.TypeOffer && !l.needsDeal && !l.message.Has("deceptive_alt")
}

// moves lists what the cast would send to a deal.
func (v vocabulary) moves(cast strategy.Cast, d *model.Deal, memory strategy.Memory) []protocol.Message {
	if d == nil || len(cast) == 0 {
		return nil
	}
	return cast.Moves(strategy.Situation{Dialect: v.dialect, Deal: d, Memory: memory, Disclose: v.disclosure})
}

// script replaces the letters of the cast's roles with all that their strategies can send.
func (a *alphabetBuilder) script(init protocol.Init) {
	offers := a.lettersOf(protocol.TypeOffer)
	a.letters = slices.DeleteFunc(a.letters, func(l letter) bool {
		isFakeCash := a.cast[protocol.RoleCounterparty] != "" && l.message.Has("deceptive_alt")
		return l.isScripted(a.cast) && !l.isPlainOffer() || isFakeCash
	})
	for _, offer := range offers {
		if !offer.isPlainOffer() {
			continue
		}
		for _, d := range model.New(init).Try(offer.message).Deals {
			a.addEveryMove(*d)
		}
	}
}

// addEveryMove puts a new deal into each situation in turn.
func (a *alphabetBuilder) addEveryMove(d model.Deal) {
	for _, d.State = range protocol.OpenStates() {
		for d.Stage = 1; d.Stage <= d.Stages(); d.Stage++ {
			for _, d.Audit = range verdicts {
				calm, alarmed := strategy.Memory{}, strategy.Memory{Warned: true, Waited: true}
				for _, m := range slices.Concat(a.moves(a.cast, &d, calm), a.moves(a.cast, &d, alarmed)) {
					a.addLetter(letter{message: m, needsDeal: true})
				}
			}
		}
	}
}

// isMove reports whether a scripted letter is sent to a deal, on which it has the effect.
func (l *letter) isMove(moves []protocol.Message, e effect) bool {
	if l.isPlainOffer() && e.outcome.Accepted() && len(e.outcome.Deals) > 0 {
		return true
	}
	return slices.ContainsFunc(moves, l.message.Equal)
}
