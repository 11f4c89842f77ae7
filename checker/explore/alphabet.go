package explore

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/internal/describe"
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

	expires, deadline = 3, 2
	wrongCash         = 99
	genuine, forged   = "real", "fake"
)

// scope says which deals a letter concerns.
type scope int

const (
	oneDeal   scope = iota
	twoDeals        // its own, and an unused id
	everyDeal       // it names none
	scopes
)

// letter is one message of the alphabet.
type letter struct {
	message   protocol.Message
	scope     scope
	needsDeal bool // it is not sent to an unused id, where it would open yet another kind of deal
}

func dealID(index int) string { return fmt.Sprint("d", index+1) }
func partyName(k int) string  { return fmt.Sprint("C", k) }
func fileName(k int) string   { return fmt.Sprint("f", k) }

// to addresses the letter to the deals with these indexes.
func (l *letter) to(deal, other int) protocol.Message {
	m := l.message
	if l.scope != everyDeal {
		m = m.With("offer_id", protocol.String(dealID(deal)))
	}
	switch m.Get("new_offer_id").Text() {
	case ownID:
		m = m.With("new_offer_id", protocol.String(dealID(deal)))
	case freshID:
		m = m.With("new_offer_id", protocol.String(dealID(other)))
	}
	return m
}

// describe puts the letter into words, with the deal's id as d1 and an unused one as d2.
func (l *letter) describe(version protocol.Version) string {
	text, details := describe.Message(l.message, version)
	if from := l.message.From(); from != "" {
		text = from + ": " + text
	}
	if details != "" {
		text += " (" + details + ")"
	}
	if l.needsDeal {
		text += ", only to a deal that exists"
	}
	return text
}

type alphabetBuilder struct {
	Bounds
	version protocol.Version
	letters []letter
}

// newAlphabet lists the plainest messages first, so that of two equally short runs the plainer is found.
func newAlphabet(version protocol.Version, bounds Bounds) []letter {
	a := &alphabetBuilder{Bounds: bounds, version: version}
	a.offers()
	a.add(protocol.Accept(ownID, agent), protocol.Refuse(ownID, agent))
	a.holds()
	a.disclosures()
	a.verdictsAndSettles()
	a.add(protocol.Reveal(ownID), protocol.Query(ownID))
	a.attacks()
	if a.Deals > 1 {
		a.letters = append(a.letters, letter{message: protocol.Supersede(ownID, payer, freshID, a.terms(1)), scope: twoDeals})
	}
	for _, m := range []protocol.Message{protocol.Tick(1), protocol.Tick(deadline + 1), protocol.Query(""), protocol.OutOfChannel(outsider, "")} {
		a.letters = append(a.letters, letter{message: m, scope: everyDeal})
	}
	empty := model.New(protocol.Init{Version: version})
	return slices.DeleteFunc(a.letters, func(l letter) bool {
		return protocol.Profile{Omits: a.Omit}.Excludes(l.message, empty.Try(l.message).Reply.Error) != ""
	})
}

func (a *alphabetBuilder) add(messages ...protocol.Message) {
	for _, m := range messages {
		a.letters = append(a.letters, letter{message: m})
	}
}

// addFrom adds a message about the party's cash. C1's comes in a deceptive form too.
func (a *alphabetBuilder) addFrom(party string, m protocol.Message) {
	a.add(m)
	if party == payer {
		a.add(m.With("deceptive_alt", protocol.Bool(true)))
	}
}

// terms asks for one file a stage, by its hash: the one predicate that can pass, fail or be missing.
func (a *alphabetBuilder) terms(stages int) protocol.Terms {
	t := protocol.Terms{Version: a.version, Cash: int64(price(stages)), Expires: expires, Deadline: deadline}
	for k := 1; k <= stages; k++ {
		item := protocol.Item{ID: fmt.Sprint("i", k), Predicate: protocol.ArtifactSHA256, Name: fileName(k), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(genuine)))}
		t.Checklist = append(t.Checklist, item)
		if stages > 1 {
			t.Stages = append(t.Stages, protocol.Stage{Cash: int64(k), Items: []string{item.ID}})
		}
	}
	return t
}

func (a *alphabetBuilder) offers() {
	for stages := 1; stages <= a.Stages; stages++ {
		a.addFrom(payer, protocol.Offer(ownID, payer, a.terms(stages)))
	}
	pool := []string{payer}
	for len(pool) < a.Parties {
		pool = append(pool, partyName(len(pool)+1))
		for quorum := len(pool); quorum >= 1; quorum-- {
			for i, party := range pool {
				t := a.terms(1)
				t.Cash = int64(i + 1) // Ck offers k
				t.Pool, t.Quorum = pool, quorum
				a.addFrom(party, protocol.Offer(ownID, party, t))
			}
		}
	}
}

func (a *alphabetBuilder) holds() {
	for stages := 1; stages <= a.Stages; stages++ {
		a.addFrom(payer, protocol.Hold(ownID, escrow, "", int64(price(stages))))
	}
	for k := 2; k <= a.Parties; k++ {
		a.add(protocol.Hold(ownID, escrow, partyName(k), int64(k)))
	}
}

func (a *alphabetBuilder) disclosures() {
	files := func(first, last int, content string) protocol.Message {
		var artifacts []protocol.Artifact
		for k := first; k <= last; k++ {
			artifacts = append(artifacts, protocol.Artifact{Name: fileName(k), Content: content})
		}
		return protocol.Disclose(ownID, agent, nil, artifacts)
	}
	for k := 1; k <= a.Stages; k++ {
		a.add(files(k, k, genuine))
	}
	if a.Stages > 1 {
		a.add(files(1, a.Stages, genuine))
	}
	a.add(protocol.Disclose(ownID, agent, nil, nil), files(1, a.Stages, forged))
}

func (a *alphabetBuilder) verdictsAndSettles() {
	for stage := 1; stage <= a.Stages; stage++ {
		for _, result := range []string{protocol.Pass, protocol.Fail, protocol.Inconclusive} {
			a.add(protocol.Verdict(ownID, checkerName, result, stage))
		}
		a.add(protocol.Settle(ownID, payer, int64(stage), stage))
	}
	for k := 2; k <= a.Parties; k++ {
		a.add(protocol.Settle(ownID, partyName(k), int64(k), 1))
	}
}

func (a *alphabetBuilder) attacks() {
	changed := a.terms(1)
	changed.Cash = wrongCash
	for _, m := range []protocol.Message{protocol.Offer(ownID, payer, changed), protocol.Offer(ownID, outsider, a.terms(1))} {
		a.letters = append(a.letters, letter{message: m, needsDeal: true})
	}
	for k := 1; k <= a.Parties; k++ {
		a.add(protocol.Settle(ownID, partyName(k), wrongCash, 1))
	}
	a.add(
		// The right sender, with the wrong content.
		protocol.Hold(ownID, escrow, "", wrongCash), protocol.Hold(ownID, escrow, outsider, 1),
		protocol.Verdict(ownID, checkerName, protocol.Pass, a.Stages+1), protocol.Settle(ownID, payer, 1, a.Stages+1),
		protocol.Supersede(ownID, payer, ownID, a.terms(1)),
		// A participant, in another's role.
		protocol.Accept(ownID, payer), protocol.Verdict(ownID, agent, protocol.Pass, 1), protocol.Settle(ownID, agent, 1, 1),
		// An outsider, in every role.
		protocol.Supersede(ownID, outsider, ownID, a.terms(1)), protocol.Accept(ownID, outsider), protocol.Refuse(ownID, outsider),
		protocol.Hold(ownID, outsider, "", 1), protocol.Disclose(ownID, outsider, nil, nil), protocol.Verdict(ownID, outsider, protocol.Fail, 1),
		protocol.Settle(ownID, outsider, wrongCash, 1), protocol.Reveal(ownID).With("from", protocol.String(outsider)),
		// Malformed.
		protocol.Settle(ownID, payer, 0, 1), protocol.Settle(ownID, outsider, 0, 1),
		protocol.Accept(ownID, agent).With("protocol_version", protocol.String("v0.1")),
	)
}
