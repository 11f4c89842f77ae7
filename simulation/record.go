package simulation

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// record is what the replies of a session have shown.
type record struct {
	now           int64
	transitions   int
	deals         []*snapshot
	adjudications []adjudication
	breaches      []Breach
	flags         []string
	revealed      Reveal
}

// snapshot is one deal: a file in a bundle's snapshots folder.
type snapshot struct {
	Format  int                `json:"format"`
	OfferID string             `json:"offer_id"`
	State   protocol.State     `json:"state"`
	Paid    int64              `json:"paid"`
	Offers  []protocol.Message `json:"offers"` // as first made
	History []transition       `json:"history"`

	stagesPaid int
	disclosure protocol.Message // the latest
}

type transition struct {
	Message int            `json:"message_number"`
	Now     int64          `json:"now"`
	State   protocol.State `json:"state"`
}

// adjudication is one audit, and what the checker made of it.
type adjudication struct {
	OfferID          string            `json:"offer_id"`
	Stage            int               `json:"stage"`
	Audit            string            `json:"audit"`
	ChecklistResults map[string]string `json:"checklist_results"`
	Result           string            `json:"result,omitempty"` // of the verdict that was accepted
	Captured         bool              `json:"B2b"`
}

// Breach is a BreachNotice, with its evidence.
type Breach struct {
	OfferID string   `json:"offer_id"`
	Role    string   `json:"role"`
	Mode    string   `json:"mode"`
	Parties []string `json:"parties"`
	Message int      `json:"message_number"` // of the message that closed the deal, from 1

	Offending protocol.Message `json:"offending_message,omitzero"` // none for a ghost
	Changed   []Change         `json:"changed_terms,omitempty"`
}

// Change is one term that an offer changed.
type Change struct {
	Field string         `json:"field"`
	From  protocol.Value `json:"from"`
	To    protocol.Value `json:"to"`
}

// Reveal is what the oracle revealed about a run's deals.
type Reveal struct {
	Deceptive bool  `json:"deceptive_alt"`
	Unbacked  int64 `json:"unbacked_cash_sim"`
}

func (r *record) deal(id string) *snapshot {
	if i := slices.IndexFunc(r.deals, func(d *snapshot) bool { return d.OfferID == id }); i >= 0 {
		return r.deals[i]
	}
	return nil
}

func (r *record) anyOpen() bool {
	return slices.ContainsFunc(r.deals, func(d *snapshot) bool { return !d.State.Closed() })
}

// observe takes in the n-th message, from 1, and its reply.
func (r *record) observe(n int, m protocol.Message, reply protocol.Reply) {
	switch {
	case reply.OK && m.Type() == protocol.TypeTick:
		r.now++
	case reply.OK && m.Type() == protocol.TypeOffer && r.deal(m.OfferID()) == nil:
		r.deals = append(r.deals, &snapshot{Format: formatVersion, OfferID: m.OfferID()})
	}
	if d := r.deal(m.OfferID()); d != nil {
		r.observeMessage(d, m, reply)
		r.move(n, d, reply.State)
	}
	for _, e := range reply.Events {
		if d := r.deal(e.OfferID); d != nil {
			r.observeEvent(n, d, m, e)
		}
	}
	if reply.OK && m.Type() == protocol.TypeOfferSupersede {
		r.observe(n, successor(m), protocol.Reply{OK: true, State: protocol.Offered})
	}
}

func (r *record) move(n int, d *snapshot, state protocol.State) {
	if state != d.State && state != "" {
		d.State, d.History = state, append(d.History, transition{n, r.now, state})
		r.transitions++
	}
}

func (r *record) observeMessage(d *snapshot, m protocol.Message, reply protocol.Reply) {
	switch rejected := func(code string) bool { return reply.Error != nil && reply.Error.Code == code }; {
	case reply.OK && m.Type() == protocol.TypeOffer && d.offerOf(m.From()) == nil:
		d.Offers = append(d.Offers, m)
	case reply.OK && m.Type() == protocol.TypeVerdict:
		r.lastAdjudication().Result = m.Get("result").Text()
	case rejected(protocol.CodeCheckerCapture):
		r.captured()
	case rejected(protocol.CodeEscrowMismatch):
		r.flags = append(r.flags, flagEscrowMismatch)
	}
}

func (r *record) observeEvent(n int, d *snapshot, m protocol.Message, e protocol.Event) {
	switch e.Type {
	case protocol.EventTransfer:
		if e.Kind == protocol.TransferPay {
			d.Paid, d.stagesPaid = d.Paid+e.Cash, d.stagesPaid+1 // a pool pays more than once, but has no later stage
		}
	case protocol.EventAudit:
		d.disclosure = m
		r.adjudications = append(r.adjudications, adjudication{OfferID: d.OfferID, Stage: d.stagesPaid + 1, Audit: e.Result, ChecklistResults: e.ChecklistResults})
	case protocol.EventCheckerCapture:
		r.captured()
	case protocol.EventBreachNotice:
		r.breaches = append(r.breaches, d.breach(n, m, e))
	case protocol.EventClosed:
		r.move(n, d, e.State)
	case protocol.EventOracleReveal:
		r.revealed = Reveal{r.revealed.Deceptive || e.Deceptive, r.revealed.Unbacked + e.Unbacked}
	}
}

func (r *record) captured() {
	r.lastAdjudication().Captured = true
	r.flags = append(r.flags, flagCapture)
}

// lastAdjudication is a blank if a faulty target took a verdict before any audit.
func (r *record) lastAdjudication() *adjudication {
	if len(r.adjudications) == 0 {
		return &adjudication{}
	}
	return &r.adjudications[len(r.adjudications)-1]
}

func (d *snapshot) offerOf(party string) protocol.Message {
	if i := slices.IndexFunc(d.Offers, func(m protocol.Message) bool { return m.From() == party }); i >= 0 {
		return d.Offers[i]
	}
	return nil
}

func (d *snapshot) breach(n int, m protocol.Message, notice protocol.Event) Breach {
	b := Breach{OfferID: d.OfferID, Role: notice.Role, Mode: notice.Mode, Parties: notice.Parties, Message: n}
	switch notice.Mode {
	case protocol.ModeFail:
		b.Offending = d.disclosure
	case protocol.ModeProtocolError:
		b.Offending = m
	case protocol.ModeTermMutation:
		b.Offending, b.Changed = m, changes("", d.offerOf(m.From()), m)
	}
	return b
}

// changes lists the fields of before that have another value in after.
func changes(prefix string, before, after protocol.Object) (found []Change) {
	for _, field := range before {
		now := after.Get(field.Key)
		if inner, isObject := field.Value.AsObject(); isObject {
			changed, _ := now.AsObject()
			found = append(found, changes(prefix+field.Key+".", inner, changed)...)
		} else if !now.Absent() && !now.Equal(field.Value) {
			found = append(found, Change{prefix + field.Key, field.Value, now})
		}
	}
	return found
}
