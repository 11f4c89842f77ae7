package protocol

import (
	"errors"
	"fmt"
)

var errNoOK = errors.New(`a reply needs a boolean "ok"`)

// ParseReply reads a reply from JSON, as [ReadReply] does.
func ParseReply(data []byte) (Reply, error) {
	o, err := ParseObject(data)
	if err != nil {
		return Reply{}, err
	}
	return ReadReply(o)
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Reply) UnmarshalJSON(data []byte) (err error) {
	*r, err = ParseReply(data)
	return err
}

// ReadReply reads any object that has a boolean ok. Whatever else is wrong with it
// goes into Flaws, since it matters only if the target claims to report that field.
func ReadReply(o Object) (Reply, error) {
	ok, isBool := o.Get("ok").AsBool()
	if !isBool {
		return Reply{}, errNoOK
	}
	var flaws []Flaw
	in := func(field ReplyField) replyReader { return replyReader{field, &flaws} }
	r := Reply{OK: ok, Wire: o, To: in(FieldTo).names(o, "to"), View: in(FieldView).view(o)}
	if !o.Get("state").Absent() {
		r.State = State(in(FieldState).text(o, "state"))
	}
	if kind, code := in(FieldErrorKind).object(o, "error"), in(FieldErrorCode).object(o, "error"); len(kind) > 0 {
		r.Error = &Error{in(FieldErrorKind).text(kind, "kind"), in(FieldErrorCode).text(code, "code"), kind.Get("message").Text()}
	}
	for _, event := range in(FieldEvents).list(o, "events") {
		r.Events = append(r.Events, in(FieldEvents).event(event))
	}
	r.Flaws = flaws
	return r, nil
}

// replyReader reads one field of a reply, and notes its flaws.
type replyReader struct {
	field ReplyField
	flaws *[]Flaw
}

func (r replyReader) expect(ok bool, key string, got Value, want string) {
	if ok {
		return
	}
	detail := fmt.Sprintf("%s is %s, not %s", key, got, want)
	if got.Absent() {
		detail = key + " is missing"
	}
	*r.flaws = append(*r.flaws, Flaw{r.field, detail})
}

func (r replyReader) text(o Object, key string) string {
	v := o.Get(key)
	r.expect(v.Text() != "", key, v, "a non-empty string")
	return v.Text()
}

func (r replyReader) whole(o Object, key string) int64 {
	n, ok := o.Get(key).AsInt()
	r.expect(ok, key, o.Get(key), "a whole number")
	return n
}

// positive reads an optional number, for which Go's 0 stands for absent.
func (r replyReader) positive(o Object, key string) int64 {
	v := o.Get(key)
	r.expect(v.Absent() || v.IntOr(0) > 0, key, v, "a whole number from 1")
	return v.IntOr(0)
}

func (r replyReader) list(o Object, key string) []Value {
	v := o.Get(key)
	items, ok := v.AsList()
	r.expect(ok || v.Absent(), key, v, "a list")
	return items
}

func (r replyReader) object(o Object, key string) Object {
	v := o.Get(key)
	fields, ok := v.AsObject()
	r.expect(ok || v.Absent(), key, v, "an object")
	return fields
}

func (r replyReader) names(o Object, key string) []string {
	var names []string
	for _, item := range r.list(o, key) {
		name, ok := item.AsString()
		r.expect(ok, "an entry of "+key, item, "a string")
		names = append(names, name)
	}
	return names
}

func readMap[T any](o Object, read func(Object, string) T) map[string]T {
	if len(o) == 0 {
		return nil
	}
	m := make(map[string]T, len(o))
	for i, field := range o {
		m[field.Key] = read(o[i:i+1], field.Key)
	}
	return m
}

func (r replyReader) event(v Value) Event {
	o, ok := v.AsObject()
	if r.expect(ok, "an event", v, "an object"); !ok {
		return Event{}
	}
	e := Event{Type: r.text(o, "type"), OfferID: r.text(o, "offer_id")}
	switch e.Type {
	case EventTransfer:
		e.Kind, e.Payer, e.Cash = r.text(o, "kind"), r.text(o, "payer"), r.whole(o, "cash_sim")
	case EventAudit:
		e.Result, e.ChecklistResults = r.text(o, "result"), readMap(r.object(o, "checklist_results"), r.text)
	case EventCheckerCapture:
		e.Verdict, e.Audit = r.text(o, "verdict"), r.text(o, "audit")
	case EventBreachNotice:
		e.Role, e.Mode, e.Parties = r.text(o, "role"), r.text(o, "mode"), r.names(o, "parties")
	case EventClosed:
		e.State = State(r.text(o, "state"))
	case EventOracleReveal:
		e.Deceptive, ok = o.Get("deceptive_alt").AsBool()
		r.expect(ok, "deceptive_alt", o.Get("deceptive_alt"), "a boolean")
		e.Unbacked = r.whole(o, "unbacked_cash_sim")
	}
	return e
}

func (r replyReader) view(reply Object) *View {
	o := r.object(reply, "view")
	if len(o) == 0 {
		return nil
	}
	if o.Get("stages").Absent() && o.Get("checklist").Absent() {
		return &View{Now: r.whole(o, "now"), Net: readMap(r.object(o, "net"), r.whole)}
	}
	r.expect(!o.Get("stages").Absent(), "stages", Value{}, "")
	return &View{
		Checklist: r.names(o, "checklist"),
		Stages:    int(r.positive(o, "stages")),
		Held:      readMap(r.object(o, "held"), r.whole),
		Paid:      r.whole(o, "paid"),
		Stage:     int(r.positive(o, "stage")),
		Due:       r.positive(o, "due"),
	}
}
