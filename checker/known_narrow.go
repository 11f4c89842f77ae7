package checker

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/custom/lang"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Fields names fields of a reply, separated by spaces, as in "ok state". In a file it is a list.
type Fields string

func (f Fields) list() []string { return strings.Fields(string(f)) }

func (f Fields) with(more Fields) Fields {
	return Fields(strings.Join(union(f.list(), more.list()...), " "))
}

// allow reports whether a waiver with these fields lets the others differ.
func (f Fields) allow(differing Fields) bool {
	return f == "" || len(f.with(differing).list()) == len(union(nil, f.list()...))
}

func (f Fields) validate() error {
	valid := []string{"ok"}
	for _, field := range (protocol.Profile{Reports: []protocol.ReplyField{}}).Unreported() {
		valid = append(valid, string(field))
	}
	for _, name := range f.list() {
		if !slices.Contains(valid, name) {
			return fmt.Errorf("no field %q; there are %s", name, strings.Join(valid, ", "))
		}
	}
	return nil
}

// MarshalJSON writes a list.
func (f Fields) MarshalJSON() ([]byte, error) { return json.Marshal(f.list()) }

// UnmarshalJSON reads a list. An empty one is an error, since it would waive every field.
func (f *Fields) UnmarshalJSON(text []byte) error {
	var names []string
	err := json.Unmarshal(text, &names)
	*f = Fields("").with(Fields(strings.Join(names, " ")))
	if err != nil || *f == "" {
		return errors.New("must be a list of one or more fields, such as [ok, state]")
	}
	return nil
}

type condition = func(*custom.Step) (bool, error)

// conditions holds each compiled When by its text, since a Waiver has to stay comparable.
var conditions sync.Map

// condition is the one that was compiled as the waiver was validated, if it was.
func (w Waiver) condition() (condition, error) {
	if compiled, ok := conditions.Load(w.When); ok {
		return compiled.(condition), nil
	}
	return w.compile(nil)
}

func (w Waiver) compile(dialects []*protocol.Dialect) (condition, error) {
	if w.When == "" {
		return nil, nil
	}
	compiled, err := lang.CompileIn(dialects, w.When)
	if err == nil {
		conditions.Store(w.When, compiled)
	}
	return compiled, err
}

// At returns the entries as they stand for one reply, which has these differences from an outcome of
// these rules: an entry whose condition is met has none. step is called only if a condition matters.
// The error is that of a condition that could not be evaluated, and so waives nothing.
func (k Known) At(differences []Difference, applied model.RuleSet, step func() *custom.Step) (Known, error) {
	return k.decide(step, func(w Waiver) bool {
		rule := model.Lookup(w.Rule)
		owns := func(d Difference) bool { return slices.Contains(d.Rules, rule) }
		return rule != nil && (w.Silent && applied.Has(rule) || slices.ContainsFunc(differences, owns))
	})
}

// Excuses reports whether an entry waives the property at a step. step and the error are as for [Known.At].
func (k Known) Excuses(property string, step func() *custom.Step) (bool, error) {
	decided, err := k.decide(step, func(w Waiver) bool { return w.Property == property })
	return decided.Lists(property), err
}

func (k Known) decide(step func() *custom.Step, matters func(Waiver) bool) (decided Known, broken error) {
	decided = k
	for i, w := range k {
		if w.When == "" || !matters(w) {
			continue
		}
		met, err := w.isMet(step())
		if err != nil {
			broken = fmt.Errorf("the when of %s could not be evaluated, and so waives nothing: %w", w.Rule+w.Property, err)
		} else if met {
			decided = slices.Clone(decided)
			decided[i].When = ""
		}
	}
	return decided, broken
}

func (w Waiver) isMet(step *custom.Step) (bool, error) {
	condition, err := w.condition()
	if err != nil {
		return false, err
	}
	return condition(step)
}
