package describe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// Error is Kind/code, or as much of that as there is.
func Error(e *protocol.Error) string {
	if e == nil || e.Kind == "" && e.Code == "" {
		return "no error"
	}
	return Printable(strings.Trim(e.Kind+"/"+e.Code, "/"))
}

// Decision says whether the reply accepts, and with what error.
func Decision(r *protocol.Reply) string {
	switch {
	case r.OK && r.Error == nil:
		return "accepted"
	case r.OK:
		return "accepted with " + Error(r.Error)
	case r.Error == nil:
		return "rejected"
	}
	return "rejected with " + Error(r.Error)
}

// State is a state, or "no state".
func State(s protocol.State) string {
	if s == "" {
		return "no state"
	}
	return Name(string(s))
}

// event is an event without its deal.
func event(e protocol.Event) string {
	switch e.Type {
	case protocol.EventTransfer:
		direction := "from"
		if e.Kind == protocol.TransferRefund {
			direction = "to"
		}
		return fmt.Sprintf("%s %d %s %s", Name(e.Kind), e.Cash, direction, Name(e.Payer))
	case protocol.EventAudit:
		return fmt.Sprintf("audit %s (%s)", Name(e.Result), entries(e.ChecklistResults, Name))
	case protocol.EventCheckerCapture:
		return fmt.Sprintf("checker capture (verdict %s, audit %s)", Name(e.Verdict), Name(e.Audit))
	case protocol.EventBreachNotice:
		return fmt.Sprintf("breach %s:%s by %s", Name(e.Role), Name(e.Mode), Names(e.Parties))
	case protocol.EventClosed:
		return "closes as " + State(e.State)
	case protocol.EventOracleReveal:
		return fmt.Sprintf("reveal deceptive_alt %t, unbacked %d", e.Deceptive, e.Unbacked)
	}
	return "an event of type " + Quoted(e.Type)
}

// Events lists events, naming the deal of those that are not the given deal's.
func Events(events []protocol.Event, offerID string) string {
	if len(events) == 0 {
		return "no such event"
	}
	return list(events, "; ", func(e protocol.Event) string {
		if e.OfferID != offerID {
			offerID = e.OfferID
			return Name(offerID) + ": " + event(e)
		}
		return event(e)
	})
}

// View is a view's parts, in a fixed order.
func View(v *protocol.View) []string {
	orNone := func(label string, n int64) string {
		if n == 0 {
			return "no " + label
		}
		return fmt.Sprint(label, " ", n)
	}
	switch {
	case v == nil:
		return []string{"no view"}
	case v.Stages == 0:
		return []string{fmt.Sprint("now ", v.Now), "net {" + Cash(v.Net) + "}"}
	}
	return []string{
		"checklist [" + list(slices.Sorted(slices.Values(v.Checklist)), ", ", Name) + "]", fmt.Sprint("stages ", v.Stages),
		"held {" + Cash(v.Held) + "}", fmt.Sprint("paid ", v.Paid), orNone("stage", int64(v.Stage)), orNone("due", v.Due),
	}
}

// Cash lists parties with their amounts.
func Cash(amounts map[string]int64) string {
	return entries(amounts, func(n int64) string { return fmt.Sprint(n) })
}

func entries[T any](m map[string]T, phrase func(T) string) string {
	return list(slices.Sorted(maps.Keys(m)), ", ", func(key string) string { return Name(key) + " " + phrase(m[key]) })
}
