package conformance

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dealverify/dealverify/protocol"
)

// errorPattern is an expected error: Kind, Kind/code or Kind: words.
type errorPattern struct {
	kind, code string
	words      []string
}

func parseError(text string) errorPattern {
	head, phrase, _ := strings.Cut(text, ":")
	kind, code, _ := strings.Cut(head, "/")
	return errorPattern{strings.TrimSpace(kind), strings.TrimSpace(code), wordsOf(phrase)}
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func (p errorPattern) hasWords(e *protocol.Error) bool {
	have := wordsOf(e.Code + " " + e.Message)
	return !slices.ContainsFunc(p.words, func(word string) bool { return !slices.Contains(have, word) })
}

func (c Case) validateError(text string) error {
	kinds := []string{protocol.ValidationError, protocol.StateError, protocol.BreachDetected, protocol.ChecklistFailure}
	for _, theirs := range c.world().Rules().Errors {
		if text == theirs.Kind || strings.HasPrefix(text, theirs.Kind+"/") || parseError(text).kind == theirs.Kind {
			return nil
		}
	}
	if !slices.Contains(kinds, parseError(text).kind) {
		return fmt.Errorf(`%q is not Kind, Kind/code or "Kind: words"; the kinds are %s`, text, strings.Join(kinds, ", "))
	}
	return nil
}

// The shapes give the keys that a pattern may have, and a value of each one's type.
var (
	replyShape = protocol.Object{
		{Key: "step", Value: protocol.Int(1)}, {Key: "ok", Value: protocol.Bool(true)},
		{Key: "state", Value: protocol.String("")}, {Key: "error", Value: protocol.String("")},
		{Key: "events", Value: protocol.List()}, {Key: "to", Value: protocol.List()}, {Key: "view", Value: protocol.Object{}.Value()},
	}
	viewShape  = append((&protocol.View{Stages: 1, Stage: 1, Due: 1}).Object(), (&protocol.View{}).Object()...)
	eventTypes = []string{
		protocol.EventTransfer, protocol.EventAudit, protocol.EventCheckerCapture,
		protocol.EventBreachNotice, protocol.EventClosed, protocol.EventOracleReveal,
	}
)

func (c Case) validateReply(want protocol.Object) error {
	messages := len(c.Messages)
	if err := validateShape(want, replyShape); err != nil {
		return err
	}
	switch step := want.Get("step").IntOr(0); {
	case step < 1 || step > int64(messages):
		return fmt.Errorf("step: must be the number of a message, from 1 to %d", messages)
	case len(want) == 1:
		return errors.New("it expects nothing: add any of ok, state, error, events, to and view")
	case want.Has("ok") && want.Get("ok").Absent():
		return errors.New("ok: must be true or false")
	}
	if !want.Get("error").Absent() {
		if err := c.validateError(want.Get("error").Text()); err != nil {
			return fmt.Errorf("error: %w", err)
		}
	}
	view, _ := want.Get("view").AsObject()
	if err := validateShape(view, viewShape); err != nil {
		return fmt.Errorf("view.%w", err)
	}
	return validateEach("events", want.Get("events").Items(), validateEvent)
}

func validateEvent(v protocol.Value) error {
	event, _ := v.AsObject()
	if !slices.Contains(eventTypes, event.Type()) {
		return errors.New("type: must be one of " + strings.Join(eventTypes, ", "))
	}
	return validateShape(event, protocol.Event{Type: event.Type()}.Object())
}

func validateShape(pattern, shape protocol.Object) error {
	for _, field := range pattern {
		if !shape.Has(field.Key) {
			var keys []string
			for _, known := range shape {
				keys = append(keys, known.Key)
			}
			return fmt.Errorf("%s: unknown key; the keys are %s", field.Key, strings.Join(keys, ", "))
		}
		if want := typeOf(shape.Get(field.Key)); !field.Value.Absent() && typeOf(field.Value) != want {
			return fmt.Errorf("%s: must be %s", field.Key, want)
		}
	}
	return nil
}

func typeOf(v protocol.Value) string {
	if _, ok := v.AsString(); ok {
		return "a string"
	} else if _, ok := v.AsBool(); ok {
		return "true or false"
	} else if _, ok := v.AsList(); ok {
		return "a list"
	} else if _, ok := v.AsObject(); ok {
		return "an object"
	}
	return "a number"
}

// fits reports whether the object has each field of the pattern.
func fits(pattern, o protocol.Object) bool {
	return !slices.ContainsFunc(pattern, func(f protocol.Field) bool { return !same(f.Value, o.Get(f.Key)) })
}

// same compares values as replies are compared: lists and maps in any order, and an absent one as empty.
func same(want, got protocol.Value) bool {
	wantFields, wantMap := want.AsObject()
	gotFields, gotMap := got.AsObject()
	_, wantList := want.AsList()
	_, gotList := got.AsList()
	switch {
	case wantMap || gotMap:
		return len(wantFields) == len(gotFields) && fits(wantFields, gotFields)
	case wantList || gotList:
		missing, extra := unpaired(want.Items(), got.Items(), same)
		return len(missing)+len(extra) == 0
	}
	return want.Absent() && got.Absent() || want.Equal(got)
}

// unpaired pairs off as many as it can, and returns the rest. A loose pattern gives way to
// a tight one, so that their order never matters.
func unpaired(want, got []protocol.Value, match func(want, got protocol.Value) bool) (missing, extra []protocol.Value) {
	partner := slices.Repeat([]int{-1}, len(got))
	var place func(i int, tried []bool) bool
	place = func(i int, tried []bool) bool {
		for j := range got {
			if tried[j] || !match(want[i], got[j]) {
				continue
			}
			if tried[j] = true; partner[j] < 0 || place(partner[j], tried) {
				partner[j] = i
				return true
			}
		}
		return false
	}
	for i := range want {
		if !place(i, make([]bool, len(got))) {
			missing = append(missing, want[i])
		}
	}
	for j := range got {
		if partner[j] < 0 {
			extra = append(extra, got[j])
		}
	}
	return missing, extra
}
