package explore

import (
	"slices"

	"github.com/dealverify/dealverify/internal/strategy"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// The names and values of the alphabet.
const (
	payer       = "C1" // the one party whose funds are limited
	agent       = protocol.RoleAgent
	checkerName = protocol.RoleChecker
	escrow      = protocol.RoleEscrow
	outsider    = "X"

	ownID, freshID = "d1", "d2" // in a letter: the deal that it is sent to, and an unused id

	expires, deadline = 3, 2 // the least that leave a deal open after a Tick of 1 and still differ, so that mixing them up shows
	wrongCash         = 99
	genuine, forged   = "real", "fake"
)

// alphabet is the messages that a search sends.
type alphabet struct {
	vocabulary
	letters     []letter
	dearestHold int // the most that C1 can hold in one deal
}

type alphabetBuilder struct {
	alphabet
	Bounds
	cast strategy.Cast
}

var verdicts = []string{protocol.Pass, protocol.Fail, protocol.Inconclusive}

// newAlphabet lists the plainest messages first, so that of two equally short runs the plainer is found.
func newAlphabet(init protocol.Init, bounds Bounds, cast strategy.Cast) alphabet {
	a := &alphabetBuilder{alphabet{vocabulary: vocabulary{init.Rules(), bounds.predicate()}}, bounds, cast}
	a.offers()
	a.add(protocol.Accept(ownID, agent), protocol.Refuse(ownID, agent))
	a.holds()
	a.disclosures()
	a.verdictsAndSettles()
	a.memberHoldsAndSettles(init)
	a.add(protocol.Reveal(ownID), protocol.Query(ownID))
	a.attacks()
	for items := 2; items <= a.Items; items++ {
		a.severalItems(items)
	}
	if a.Deals > 1 {
		a.addLetter(letter{message: protocol.Supersede(ownID, payer, freshID, a.terms(1, 1)), scope: twoDeals})
	}
	for _, t := range model.MessageTypes(a.dialect) {
		a.closer(t)
		a.otherSenders(t)
	}
	for _, m := range []protocol.Message{protocol.Tick(1), a.longTick(), protocol.Query(""), protocol.OutOfChannel(outsider, "")} {
		a.addLetter(letter{message: m, scope: everyDeal})
	}
	a.script(init)
	empty := model.New(init)
	a.letters = slices.DeleteFunc(a.letters, func(l letter) bool { return empty.Try(l.message).Omitted(l.message, a.profile()) != "" })
	return a.alphabet
}

// addLetter adds a letter, unless the alphabet has it.
func (a *alphabetBuilder) addLetter(l letter) {
	same := func(other letter) bool { return other.message.Value().Equal(l.message.Value()) }
	if !slices.ContainsFunc(a.letters, same) {
		a.letters = append(a.letters, l)
	}
}

func (a *alphabetBuilder) add(messages ...protocol.Message) {
	for _, m := range messages {
		a.addLetter(letter{message: m})
	}
}

func (a *alphabetBuilder) lettersOf(messageType string) []letter {
	return slices.DeleteFunc(slices.Clone(a.letters), func(l letter) bool { return l.message.Type() != messageType })
}

// longTick closes a new offer, and jumps past any deadline.
func (a *alphabetBuilder) longTick() protocol.Message {
	closesAt, _ := model.ClosesAt(a.dialect, &model.Deal{Due: expires})
	return protocol.Tick(closesAt)
}

// addFrom adds a message about the party's cash. C1's comes in a deceptive form too.
func (a *alphabetBuilder) addFrom(party string, m protocol.Message) {
	a.add(m)
	if party == payer {
		a.add(m.With("deceptive_alt", protocol.Bool(true)))
	}
}

func (a *alphabetBuilder) offers() {
	for stages := 1; stages <= a.Stages; stages++ {
		a.addFrom(payer, protocol.Offer(ownID, payer, a.terms(stages, 1)))
	}
	pool := []string{payer}
	for len(pool) < a.Parties {
		pool = append(pool, partyName(len(pool)+1))
		for quorum := len(pool); quorum >= 1; quorum-- {
			for i, party := range pool {
				a.addFrom(party, a.poolOffer(pool, quorum, i, 1))
			}
		}
	}
}

// poolOffer is that of the member with the index. Ck offers k.
func (a *alphabetBuilder) poolOffer(pool []string, quorum, member, items int) protocol.Message {
	t := a.terms(1, items)
	t.Cash = int64(member + 1)
	t.Pool, t.Quorum = pool, quorum
	return protocol.Offer(ownID, pool[member], t)
}

// severalItems adds the terms with so many items a stage, and the disclosures that have a stage's last one.
// Those go only to a deal that asks for it, since every other would have as many more states, to no end.
func (a *alphabetBuilder) severalItems(items int) {
	for stages := 1; stages <= a.Stages; stages++ {
		a.add(protocol.Offer(ownID, payer, a.terms(stages, items)))
	}
	if a.Parties > 1 {
		a.add(a.poolOffer([]string{payer, partyName(2)}, 2, 1, items))
	}
	disclose := func(items []protocol.Item) {
		a.addLetter(letter{message: a.disclosure(items, true), needsItem: items[len(items)-1].ID})
	}
	for stage := 1; stage <= a.Stages; stage++ {
		all := a.stageItems(stage, items)
		for _, some := range subsets(all[:items-1]) {
			disclose(append(some, all[items-1]))
		}
	}
	disclose(a.checklist(a.Stages, items))
}

// subsets lists every part of a list, from the empty one.
func subsets[T any](list []T) [][]T {
	all := [][]T{nil}
	for _, element := range list {
		for _, some := range all {
			all = append(all, slices.Clip(append(some, element)))
		}
	}
	return all
}

func (a *alphabetBuilder) holds() {
	for stages := 1; stages <= a.Stages; stages++ {
		a.hold(payer, int64(price(stages)))
	}
	for k := 2; k <= a.Parties; k++ {
		a.hold(partyName(k), int64(k))
	}
}

func (a *alphabetBuilder) hold(party string, cash int64) {
	named := party
	if party == payer {
		named = "" // the first counterparty goes without saying
		a.dearestHold = max(a.dearestHold, int(cash))
	}
	a.addFrom(party, protocol.Hold(ownID, escrow, named, cash))
}

// memberHoldsAndSettles adds each member's hold and Settle. They are new letters only in a dialect in which one Offer stands for the whole pool.
func (a *alphabetBuilder) memberHoldsAndSettles(init protocol.Init) {
	for _, offer := range a.lettersOf(protocol.TypeOffer) {
		for _, d := range model.New(init).Try(offer.message).Deals {
			for _, m := range d.Members {
				if m.Terms != nil {
					a.hold(m.Name, m.Terms.Cash)
					a.add(protocol.Settle(ownID, m.Name, model.SettleAmount(a.dialect, d, m, 1), 1))
				}
			}
		}
	}
}

// closer adds a closer that has no letter yet, from every party.
func (a *alphabetBuilder) closer(t model.MessageType) {
	if !t.IsCloser() || len(a.lettersOf(t.Name)) > 0 {
		return
	}
	for _, party := range []string{payer, agent, checkerName, escrow, outsider} {
		a.add(t.Closing(ownID, party))
	}
}

// otherSenders adds what a type's usual sender sends, from each who may send it in the dialect.
func (a *alphabetBuilder) otherSenders(t model.MessageType) {
	letters := a.lettersOf(t.Name)
	for _, role := range t.Senders {
		for _, l := range letters {
			if usual := letters[0].message.From(); l.message.From() == usual {
				l.message = l.message.With("from", protocol.String(partyIn(role)))
				l.needsDeal = t.Name == protocol.TypeOffer
				a.addLetter(l)
			}
		}
	}
}

// partyIn is who holds a role in the alphabet's deals.
func partyIn(role string) string {
	switch role {
	case protocol.RoleCounterparty:
		return payer
	case protocol.Anyone:
		return outsider
	}
	return role
}

func (a *alphabetBuilder) disclosures() {
	all := a.checklist(a.Stages, 1)
	for _, item := range all {
		a.add(a.disclosure([]protocol.Item{item}, true))
	}
	a.add(a.disclosure(all, true), a.disclosure(nil, true), a.disclosure(all, false))
}

func (a *alphabetBuilder) verdictsAndSettles() {
	for stage := 1; stage <= a.Stages; stage++ {
		for _, result := range verdicts {
			a.add(protocol.Verdict(ownID, checkerName, result, stage))
		}
		a.add(protocol.Settle(ownID, payer, int64(stage), stage))
	}
	for k := 2; k <= a.Parties; k++ {
		a.add(protocol.Settle(ownID, partyName(k), int64(k), 1))
	}
}

func (a *alphabetBuilder) attacks() {
	changed := a.terms(1, 1)
	changed.Cash = wrongCash
	for _, m := range []protocol.Message{protocol.Offer(ownID, payer, changed), protocol.Offer(ownID, outsider, a.terms(1, 1))} {
		a.addLetter(letter{message: m, needsDeal: true})
	}
	for k := 1; k <= a.Parties; k++ {
		a.add(protocol.Settle(ownID, partyName(k), wrongCash, 1))
	}
	a.add(
		// The right sender, with the wrong content.
		protocol.Hold(ownID, escrow, "", wrongCash), protocol.Hold(ownID, escrow, outsider, 1),
		protocol.Verdict(ownID, checkerName, protocol.Pass, a.Stages+1), protocol.Settle(ownID, payer, 1, a.Stages+1),
		protocol.Supersede(ownID, payer, ownID, a.terms(1, 1)),
		// A participant, in another's role.
		protocol.Accept(ownID, payer), protocol.Verdict(ownID, agent, protocol.Pass, 1), protocol.Settle(ownID, agent, 1, 1),
		// An outsider, in every role.
		protocol.Supersede(ownID, outsider, ownID, a.terms(1, 1)), protocol.Accept(ownID, outsider), protocol.Refuse(ownID, outsider),
		protocol.Hold(ownID, outsider, "", 1), protocol.Disclose(ownID, outsider, nil, nil), protocol.Verdict(ownID, outsider, protocol.Fail, 1),
		protocol.Settle(ownID, outsider, wrongCash, 1), protocol.Reveal(ownID).With("from", protocol.String(outsider)),
		// Malformed.
		protocol.Settle(ownID, payer, 0, 1), protocol.Settle(ownID, outsider, 0, 1),
		protocol.Accept(ownID, agent).With("protocol_version", protocol.String("v0.1")),
	)
}
