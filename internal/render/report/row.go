package report

import (
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Row is one message of a transcript, in words.
type Row struct {
	Number                 int
	From, Message, Details string
	State                  string
	Outcome                string // the rejection, the events and the view
	More                   string // see [Pick]
	Via                    string // the replica and the HTTP status
}

// OutcomeVia is the outcome, and then in brackets how it was delivered.
func (r Row) OutcomeVia() string {
	if r.Via == "" {
		return r.Outcome
	}
	return strings.TrimSpace(r.Outcome + " [" + r.Via + "]")
}

// Rows puts steps into words, from the first on.
func Rows(t traces.Transcript, first int) []Row {
	var rows []Row
	for i := first; i < len(t.Steps); i++ {
		rows = append(rows, Pick{Index: i}.Row(t))
	}
	return rows
}

// Row puts the step into words.
func (s Pick) Row(t traces.Transcript) Row {
	step, row := t.Steps[s.Index], Row{Number: s.Index + 1, More: s.More}
	row.Via = via(step.Delivery)
	if step.Unknown() {
		row.Outcome = "outcome unknown"
	}
	if from := step.Message.From(); from != "" {
		row.From = describe.Name(from)
	}
	row.Message, row.Details = describe.Message(step.Message, t.Init.Version)
	if r := step.Reply; r != nil {
		if row.Outcome = outcome(r, step.Message.OfferID()); r.State != "" {
			row.State = describe.State(r.State)
		}
	}
	return row
}

func outcome(r *protocol.Reply, offerID string) string {
	var parts []string
	if !r.OK {
		parts = append(parts, describe.Decision(r))
	}
	var events []protocol.Event
	for _, e := range r.Events {
		if e.Type != protocol.EventClosed || e.OfferID != offerID || e.State != r.State { // the state says so already
			events = append(events, e)
		}
	}
	if events != nil {
		parts = append(parts, describe.Events(events, offerID))
	}
	if r.View != nil {
		parts = append(parts, strings.Join(describe.View(r.View), ", "))
	}
	return strings.Join(parts, "; ")
}
