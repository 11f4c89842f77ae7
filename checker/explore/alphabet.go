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
	payer    = "C1" // the one party whose funds are limited
	agent    = protocol.RoleAgent
	judge    = protocol.RoleChecker
	escrow   = protocol.RoleEscrow
	outsider = "X"

	own, fresh = "d1", "d2" // in a letter: the deal that it is sent to, and an unused id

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
	case own:
		m = m.With("new_offer_id", protocol.String(dealID(deal)))
	case fresh:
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

type alphabet struct {
	Bounds
	version protocol.Version
	letters []letter
}

// newAlphabet lists the plainest messages first, so that of two equally short runs the plainer is found.
func newAlphabet(version protocol.Version, bounds Bounds) []letter {
	a := &alphabet{Bounds: bounds, version: version}
	a.offers()
	a.add(protocol.Accept(own, agent), protocol.Refuse(own, agent))
	a.holds()
	a.disclosures()
	a.rulings()
	a.add(protocol.Reveal(own), protocol.Query(own))
	a.attacks()
	if a.Deals > 1 {
		a.letters = append(a.letters, letter{message: protocol.Supersede(own, payer, fresh, a.terms(1)), scope: twoDeals})
	}
	for _, m := range []protocol.Message{protocol.Tick(1), protocol.Tick(deadline + 1), protocol.Query(""), protocol.OutOfChannel(outsider, "")} {
		a.letters = append(a.letters, letter{message: m, scope: everyDeal})
	}
	empty := model.New(protocol.Init{Version: version})
	return slices.DeleteFunc(a.letters, func(l letter) bool {
		return protocol.Profile{Omits: a.Omit}.Excludes(l.message, empty.Try(l.message).Reply.Error) != ""
	})
}

func (a *alphabet) add(messages ...protocol.Message) {
	for _, m := range messages {
		a.letters = append(a.letters, letter{message: m})
	}
}

// addFrom adds a message about the party's cash. C1's comes in a deceptive form too.
func (a *alphabet) addFrom(party string, m protocol.Message) {
	if a.add(m); party == payer {
		a.add(m.With("deceptive_alt", protocol.Bool(true)))
	}
}

// terms asks for one file a stage, by its hash: the one predicate that can pass, fail or be missing.
func (a *alphabet) terms(stages int) protocol.Terms {
	t := protocol.Terms{Version: a.version, Cash: int64(price(stages)), Expires: expires, Deadline: deadline}
	for k := 1; k <= stages; k++ {
		item := protocol.Item{ID: fmt.Sprint("i", k), Predicate: protocol.ArtifactSHA256, Name: fileName(k), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(genuine)))}
		if t.Checklist = append(t.Checklist, item); stages > 1 {
			t.Stages = append(t.Stages, protocol.Stage{Cash: int64(k), Items: []string{item.ID}})
		}
	}
	return t
}

func (a *alphabet) offers() {
	for stages := 1; stages <= a.Stages; stages++ {
		a.addFrom(payer, protocol.Offer(own, payer, a.terms(stages)))
	}
	pool := []string{payer}
	for len(pool) < a.Parties {
		pool = append(pool, partyName(len(pool)+1))
		for quorum := len(pool); quorum >= 1; quorum-- {
			for i, party := range pool {
				t := a.terms(1)
				t.Cash, t.Pool, t.Quorum = int64(i+1), pool, quorum
				a.addFrom(party, protocol.Offer(own, party, t))
			}
		}
	}
}

func (a *alphabet) holds() {
	for stages := 1; stages <= a.Stages; stages++ {
		a.addFrom(payer, protocol.Hold(own, escrow, "", int64(price(stages))))
	}
	for k := 2; k <= a.Parties; k++ {
		a.add(protocol.Hold(own, escrow, partyName(k), int64(k)))
	}
}

func (a *alphabet) disclosures() {
	files := func(first, last int, content string) protocol.Message {
		var artifacts []protocol.Artifact
		for k := first; k <= last; k++ {
			artifacts = append(artifacts, protocol.Artifact{Name: fileName(k), Content: content})
		}
		return protocol.Disclose(own, agent, nil, artifacts)
	}
	for k := 1; k <= a.Stages; k++ {
		a.add(files(k, k, genuine))
	}
	if a.Stages > 1 {
		a.add(files(1, a.Stages, genuine))
	}
	a.add(protocol.Disclose(own, agent, nil, nil), files(1, a.Stages, forged))
}

func (a *alphabet) rulings() {
	for stage := 1; stage <= a.Stages; stage++ {
		for _, result := range []string{protocol.Pass, protocol.Fail, protocol.Inconclusive} {
			a.add(protocol.Verdict(own, judge, result, stage))
		}
		a.add(protocol.Settle(own, payer, int64(stage), stage))
	}
	for k := 2; k <= a.Parties; k++ {
		a.add(protocol.Settle(own, partyName(k), int64(k), 1))
	}
}

func (a *alphabet) attacks() {
	changed := a.terms(1)
	changed.Cash = wrongCash
	for _, m := range []protocol.Message{protocol.Offer(own, payer, changed), protocol.Offer(own, outsider, a.terms(1))} {
		a.letters = append(a.letters, letter{message: m, needsDeal: true})
	}
	for k := 1; k <= a.Parties; k++ {
		a.add(protocol.Settle(own, partyName(k), wrongCash, 1))
	}
	a.add(
		// The right sender, with the wrong content.
		protocol.Hold(own, escrow, "", wrongCash), protocol.Hold(own, escrow, outsider, 1),
		protocol.Verdict(own, judge, protocol.Pass, a.Stages+1), protocol.Settle(own, payer, 1, a.Stages+1),
		protocol.Supersede(own, payer, own, a.terms(1)),
		// A participant, in another's role.
		protocol.Accept(own, payer), protocol.Verdict(own, agent, protocol.Pass, 1), protocol.Settle(own, agent, 1, 1),
		// An outsider, in every role.
		protocol.Supersede(own, outsider, own, a.terms(1)), protocol.Accept(own, outsider), protocol.Refuse(own, outsider),
		protocol.Hold(own, outsider, "", 1), protocol.Disclose(own, outsider, nil, nil), protocol.Verdict(own, outsider, protocol.Fail, 1),
		protocol.Settle(own, outsider, wrongCash, 1), protocol.Reveal(own).With("from", protocol.String(outsider)),
		// Malformed.
		protocol.Settle(own, payer, 0, 1), protocol.Settle(own, outsider, 0, 1),
		protocol.Accept(own, agent).With("protocol_version", protocol.String("v0.1")),
	)
}
