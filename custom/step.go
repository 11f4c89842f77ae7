package custom

import (
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// Step is one message, its reply, and the model's world on either side of it. What is absent or
// mistyped is zero or empty, never nil. Nothing in it tells the absolute time.
type Step struct {
	Message *Message `expr:"message"`
	Reply   *Reply   `expr:"reply"`
	Before  *World   `expr:"before"`
	After   *World   `expr:"after"`
}

// Message holds a message's fields, with the defaults of its type filled in.
type Message struct {
	Type       string   `expr:"type"` // Disclose reads as Disclosure
	OfferID    string   `expr:"offer_id"`
	From       string   `expr:"from"`
	NewOfferID string   `expr:"new_offer_id"`
	Cash       int      `expr:"cash_sim"` // of a hold or a Settle, or an offer's total
	Payer      string   `expr:"payer"`    // "" for the first counterparty
	Stage      int      `expr:"stage"`
	Result     string   `expr:"result"`
	Steps      int      `expr:"steps"`
	Deceptive  bool     `expr:"deceptive_alt"`
	Evidence   Evidence `expr:"evidence"`
}

// Evidence is what one message discloses, or all that has been disclosed in a deal.
type Evidence struct {
	Claims    []string          `expr:"claims"`
	Artifacts map[string]string `expr:"artifacts"` // the latest content, by name
}

// Reply is the implementation's answer. A Query's view is left out: [Step.After] holds the same.
type Reply struct {
	OK     bool     `expr:"ok"`
	State  string   `expr:"state"`
	Error  Error    `expr:"error"`
	Events []Event  `expr:"events"`
	To     []string `expr:"to"`
}

// Error is a reply's error.
type Error struct {
	Kind string `expr:"kind"`
	Code string `expr:"code"`
}

// Event is one of a reply's events. Its type decides which fields count.
type Event struct {
	Type             string            `expr:"type"`
	OfferID          string            `expr:"offer_id"`
	Kind             string            `expr:"kind"`
	Payer            string            `expr:"payer"`
	Cash             int               `expr:"cash_sim"`
	Result           string            `expr:"result"`
	ChecklistResults map[string]string `expr:"checklist_results"`
	Verdict          string            `expr:"verdict"`
	Audit            string            `expr:"audit"`
	Role             string            `expr:"role"`
	Mode             string            `expr:"mode"`
	Parties          []string          `expr:"parties"`
	State            string            `expr:"state"`
	Deceptive        bool              `expr:"deceptive_alt"`
	Unbacked         int               `expr:"unbacked_cash_sim"`
}

// World is every deal and the ledger.
type World struct {
	Version string         `expr:"protocol_version"`
	Deal    *Deal          `expr:"deal"`  // the one that the message names
	Deals   []*Deal        `expr:"deals"` // by id
	Net     map[string]int `expr:"net"`
	Funds   map[string]int `expr:"funds"`
}

// Lookup returns the deal with the id. An id that names none gives one that is Proposed and does not exist.
func (w *World) Lookup(id string) *Deal {
	if i, known := slices.BinarySearchFunc(w.Deals, id, func(d *Deal, id string) int { return strings.Compare(d.ID, id) }); known {
		return w.Deals[i]
	}
	return &Deal{ID: id, State: string(protocol.Proposed), Counterparties: []Counterparty{}, Checklist: []Item{}, Evidence: noEvidence}
}

var noEvidence = Evidence{Claims: []string{}, Artifacts: map[string]string{}}

// Deal is one deal. Its amounts are sums over its counterparties.
type Deal struct {
	ID     string `expr:"id"`
	Exists bool   `expr:"exists"`
	State  string `expr:"state"` // spelled as in a reply
	Closed bool   `expr:"closed"`

	Agent          string         `expr:"agent"`
	Checker        string         `expr:"checker"`
	Escrow         string         `expr:"escrow"`
	Counterparties []Counterparty `expr:"counterparties"`
	Quorum         int            `expr:"quorum"`

	Cash int `expr:"cash_sim"`
	Held int `expr:"held"`
	Paid int `expr:"paid"`

	Stages    int      `expr:"stages"`
	Stage     int      `expr:"stage"`
	Checklist []Item   `expr:"checklist"`
	Evidence  Evidence `expr:"evidence"`

	// These are zero once the deal is closed.
	Tries int    `expr:"tries"`  // inconclusive verdicts in this stage
	Audit string `expr:"audit"`  // the result that awaits a verdict
	DueIn int    `expr:"due_in"` // steps until the deadline
}

// Counterparty is one payer of a deal.
type Counterparty struct {
	Name      string `expr:"name"`
	Offered   bool   `expr:"offered"`
	Cash      int    `expr:"cash_sim"`
	Held      int    `expr:"held"`
	Paid      int    `expr:"paid"`
	Settled   bool   `expr:"settled"` // it has settled the current stage, which awaits its quorum
	Deceptive bool   `expr:"deceptive"`
}

// Item is one line of a deal's checklist.
type Item struct {
	ID        string `expr:"id"`
	Predicate string `expr:"predicate"`
	Stage     int    `expr:"stage"`
	Result    string `expr:"result"` // pass, missing or fail, on the evidence so far, whatever the stage
}
