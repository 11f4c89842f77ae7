package protocol

import (
	"maps"
	"slices"
)

// Object returns the reply as JSON: Wire if it is set, and otherwise its fields.
func (r Reply) Object() Object {
	if r.Wire != nil {
		return r.Wire
	}
	o := append(make(Object, 0, 4), Field{"ok", Bool(r.OK)})
	o.add("state", optional(string(r.State), String))
	if r.Error != nil {
		var e Object
		e.add("kind", optional(r.Error.Kind, String))
		e.add("code", optional(r.Error.Code, String))
		e.add("message", optional(r.Error.Message, String))
		o.add("error", e.Value())
	}
	o.add("events", optionalList(r.Events, func(e Event) Value { return e.Object().Value() }))
	o.add("to", optionalList(r.To, String))
	if r.View != nil {
		o.add("view", r.View.Object().Value())
	}
	return o
}

// Object returns the fields that the event's type has, as JSON.
func (e Event) Object() Object {
	o := append(make(Object, 0, 5), Field{"type", String(e.Type)}, Field{"offer_id", String(e.OfferID)})
	switch e.Type {
	case EventTransfer:
		return append(o, Field{"kind", String(e.Kind)}, Field{"payer", String(e.Payer)}, Field{"cash_sim", Int(e.Cash)})
	case EventAudit:
		return append(o, Field{"result", String(e.Result)}, Field{"checklist_results", mapOf(e.ChecklistResults, String)})
	case EventCheckerCapture:
		return append(o, Field{"verdict", String(e.Verdict)}, Field{"audit", String(e.Audit)})
	case EventBreachNotice:
		return append(o, Field{"role", String(e.Role)}, Field{"mode", String(e.Mode)}, Field{"parties", Strings(e.Parties...)})
	case EventClosed:
		return append(o, Field{"state", String(string(e.State))})
	case EventOracleReveal:
		return append(o, Field{"deceptive_alt", Bool(e.Deceptive)}, Field{"unbacked_cash_sim", Int(e.Unbacked)})
	}
	return o
}

// Object returns the view as JSON.
func (v *View) Object() Object {
	if v.Stages == 0 {
		return Object{{"now", Int(v.Now)}, {"net", mapOf(v.Net, Int)}}
	}
	o := Object{{"checklist", Strings(v.Checklist...)}, {"stages", Int(int64(v.Stages))}, {"held", mapOf(v.Held, Int)}, {"paid", Int(v.Paid)}}
	o.add("stage", optional(int64(v.Stage), Int))
	o.add("due", optional(v.Due, Int))
	return o
}

func mapOf[K ~string, T any](m map[K]T, value func(T) Value) Value {
	o := make(Object, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		o = append(o, Field{string(key), value(m[key])})
	}
	return o.Value()
}

// MarshalJSON implements json.Marshaler.
func (r Reply) MarshalJSON() ([]byte, error) { return r.Object().MarshalJSON() }

// MarshalJSON implements json.Marshaler.
func (e Event) MarshalJSON() ([]byte, error) { return e.Object().MarshalJSON() }

// MarshalJSON implements json.Marshaler.
func (v *View) MarshalJSON() ([]byte, error) { return v.Object().MarshalJSON() }
