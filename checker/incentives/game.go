// Package incentives answers, exactly, two questions about one deal: what each side risks while it
// is honest, and what each coalition gains by cheating. docs/design.md describes the game.
//
// It first builds the graph of all that anybody can do. Each question is then a search of the part that is left
// when some roles keep to their honest moves. Every order of messages counts, so nobody needs to be lucky or to guess.
package incentives

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Game is one deal, and what it is worth to its two sides.
type Game struct {
	Items int   `json:"items"` // in the checklist; each asks for one file
	Cash  int64 `json:"cash"`  // that C offers for each item
	Cost  int64 `json:"cost"`  // to A, of each item that is disclosed
	Value int64 `json:"value"` // to C, of each item that is disclosed

	Graduated bool `json:"graduated"` // each item is a stage
	Forgeable bool `json:"forgeable"` // invented content meets an item
	FakeCash  bool `json:"fake_cash"` // a dishonest C's cash may be fake
}

// DefaultGame is a lump deal from which both sides gain.
func DefaultGame() Game { return Game{Items: 2, Cash: 10, Cost: 4, Value: 15} }

// maxItems bounds the graph, which grows some fifteenfold with each item.
const maxItems = 5

// Validate reports a number that is out of range, by the name of its field in JSON.
func (g Game) Validate() error {
	const mostForAnItem = model.MaxAmount / maxItems
	for _, number := range []struct {
		name               string
		value, least, most int64
	}{{"items", int64(g.Items), 1, maxItems}, {"cash", g.Cash, 1, mostForAnItem}, {"cost", g.Cost, 0, mostForAnItem}, {"value", g.Value, 0, mostForAnItem}} {
		if number.value < number.least || number.value > number.most {
			return fmt.Errorf("%s must be from %d to %d, not %d", number.name, number.least, number.most, number.value)
		}
	}
	if g.Graduated && g.Items < 2 {
		return errors.New("graduated needs at least 2 items, since each is a stage")
	}
	return nil
}

// Payoffs are what a run is worth to the two sides. To K and E every run is worth 0.
type Payoffs struct {
	Agent        int64 `json:"A"`
	Counterparty int64 `json:"C"`
}

func (p Payoffs) sum(roles roleSet) (total int64) {
	if roles.has(protocol.RoleAgent) {
		total += p.Agent
	}
	if roles.has(protocol.RoleCounterparty) {
		total += p.Counterparty
	}
	return total
}

func (g Game) payoffs(s state) Payoffs {
	disclosed := int64(s.disclosed.count())
	var realCash int64
	if payer := s.deal.Members[0]; !payer.Deceptive {
		realCash = payer.Paid
	}
	return Payoffs{Agent: realCash - g.Cost*disclosed, Counterparty: g.Value*disclosed - realCash}
}

// Each party is named after its role.
const (
	dealID = "d1"
	// The least steps that leave a deal open after a Tick of 1. More change no payoff, since no honest role waits.
	expires, deadline = 2, 2

	trueContent, inventedContent = "real", "fake"
)

func fileName(item int) string { return fmt.Sprint("f", item+1) }

func (g Game) terms(version protocol.Version) protocol.Terms {
	t := protocol.Terms{Version: version, Cash: g.Cash * int64(g.Items), Expires: expires, Deadline: deadline}
	for i := range g.Items {
		item := protocol.Item{ID: fmt.Sprint("i", i+1), Predicate: protocol.ArtifactPresent, Name: fileName(i)}
		if !g.Forgeable {
			item.Predicate, item.SHA256 = protocol.ArtifactSHA256, fmt.Sprintf("%x", sha256.Sum256([]byte(trueContent)))
		}
		t.Checklist = append(t.Checklist, item)
		if g.Graduated {
			t.Stages = append(t.Stages, protocol.Stage{Cash: g.Cash, Items: []string{item.ID}})
		}
	}
	return t
}
