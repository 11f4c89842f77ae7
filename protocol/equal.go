package protocol

import (
	"maps"
	"slices"
)

// SameNames reports whether two lists have the same names, each as often, in any order.
func SameNames(a, b []string) bool {
	if len(a) != len(b) {
		return false
	}
	if slices.Equal(a, b) {
		return true
	}
	var bufferA, bufferB [8]string
	a, b = append(bufferA[:0], a...), append(bufferB[:0], b...)
	slices.Sort(a)
	slices.Sort(b)
	return slices.Equal(a, b)
}

// Equal reports whether two events agree in the fields that their type has.
func (e Event) Equal(f Event) bool {
	if e.Type != f.Type || e.OfferID != f.OfferID {
		return false
	}
	switch e.Type {
	case EventTransfer:
		return e.Kind == f.Kind && e.Payer == f.Payer && e.Cash == f.Cash
	case EventAudit:
		return e.Result == f.Result && maps.Equal(e.ChecklistResults, f.ChecklistResults)
	case EventCheckerCapture:
		return e.Verdict == f.Verdict && e.Audit == f.Audit
	case EventBreachNotice:
		return e.Role == f.Role && e.Mode == f.Mode && SameNames(e.Parties, f.Parties)
	case EventClosed:
		return e.State == f.State
	case EventOracleReveal:
		return e.Deceptive == f.Deceptive && e.Unbacked == f.Unbacked
	}
	return true
}

// Equal reports whether two views agree. Either may be nil.
func (v *View) Equal(w *View) bool {
	switch {
	case v == nil || w == nil:
		return v == w
	case v.Stages == 0:
		return w.Stages == 0 && v.Now == w.Now && maps.Equal(v.Net, w.Net)
	}
	return v.Stages == w.Stages && v.Paid == w.Paid && v.Stage == w.Stage && v.Due == w.Due &&
		maps.Equal(v.Held, w.Held) && SameNames(v.Checklist, w.Checklist)
}
