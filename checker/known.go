package checker

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Known lists an implementation's deliberate differences from the rules.
type Known []Waiver

// Waiver is one deliberate difference. It names a rule, a property or a conformance case.
type Waiver struct {
	Rule     string `json:"rule,omitempty"`
	Property string `json:"property,omitempty"`
	TestID   string `json:"test_id,omitempty"`
	Reason   string `json:"reason"`
	// Silent marks a rule whose difference shows only later, so that a transcript ends wherever it applies.
	Silent bool `json:"silent,omitzero"`
	// Fields, if set, are the only fields of the reply that may differ.
	Fields Fields `json:"fields,omitzero"`
	// When, if set, is a condition that the step must meet, in the language of package custom/lang.
	When string `json:"when,omitempty"`
}

// LoadKnown reads and validates a JSON or YAML file of known differences, which may name the user's own properties.
func LoadKnown(path string, own ...custom.Property) (Known, error) {
	return LoadKnownIn(nil, path, own...)
}

// LoadKnownIn is [LoadKnown] for conditions that may name the dialects' own messages, states and errors.
func LoadKnownIn(dialects []*protocol.Dialect, path string, own ...custom.Property) (Known, error) {
	var known Known
	if err := textfile.Load(path, &known); err != nil {
		return nil, err
	}
	if err := known.ValidateIn(dialects, own...); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return known, nil
}

// Validate reports the first entry that names nothing, or something that doesn't exist.
func (k Known) Validate(own ...custom.Property) error { return k.ValidateIn(nil, own...) }

// ValidateIn is [Known.Validate] for conditions that may name the dialects' own messages, states and errors.
func (k Known) ValidateIn(dialects []*protocol.Dialect, own ...custom.Property) error {
	for i, w := range k {
		if err := w.validate(dialects, own); err != nil {
			return fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return nil
}

func (w Waiver) validate(dialects []*protocol.Dialect, own []custom.Property) error {
	named := slices.DeleteFunc([]string{w.Rule, w.Property, w.TestID}, func(s string) bool { return s == "" })
	switch {
	case len(named) != 1:
		return errors.New("needs exactly one of rule, property and test_id")
	case w.Rule != "" && model.Lookup(w.Rule) == nil:
		return unknownRule(w.Rule)
	case w.Silent && w.Rule == "":
		return errors.New("only a rule can be silent")
	case w.Fields != "" && w.Rule == "":
		return errors.New("only a rule can have fields")
	case w.When != "" && w.TestID != "":
		return errors.New("only a rule or a property can have when")
	}
	if err := w.Fields.validate(); err != nil {
		return fmt.Errorf("fields: %w", err)
	}
	if _, err := w.compile(dialects); err != nil {
		return fmt.Errorf("when: %w", err)
	}
	if w.Property != "" {
		return ValidateProperty(w.Property, own...)
	}
	return nil
}

func unknownRule(id string) error {
	if monitor.Lookup(id) != nil {
		return fmt.Errorf(`%q is a property, not a rule: write "property" for "rule"`, id)
	}
	area, _, _ := strings.Cut(id, ".")
	var near []string
	for _, rule := range model.Rules() {
		if strings.HasPrefix(rule.ID, area+".") {
			near = append(near, rule.ID)
		}
	}
	if near != nil {
		return fmt.Errorf("no rule %q; there are %s", id, strings.Join(near, ", "))
	}
	return fmt.Errorf("no rule %q; `verify rules` lists them", id)
}

// ValidateProperty reports a name that is none of the 13 properties, nor one of the user's own.
func ValidateProperty(name string, own ...custom.Property) error {
	var names []string
	for _, p := range monitor.Properties() {
		names = append(names, p.Name)
	}
	for _, p := range own {
		names = append(names, p.Name)
	}
	if !slices.Contains(names, name) {
		return fmt.Errorf("no property %q; there are %s", name, strings.Join(names, ", "))
	}
	return nil
}

// Lists reports whether an entry names the rule or the property, and is not narrowed.
func (k Known) Lists(name string) bool {
	return slices.ContainsFunc(k, func(w Waiver) bool { return w.names(name) && w.Fields == "" && w.When == "" })
}

func (w Waiver) names(name string) bool { return w.Rule == name || w.Property == name }

// Waives returns the listed rule that a difference belongs to, or nil. An entry with a condition
// counts only after [Known.At].
func (k Known) Waives(d Difference) *model.Rule {
	for _, rule := range d.Rules {
		if slices.ContainsFunc(k, func(w Waiver) bool { return w.Rule == rule.ID && w.When == "" && w.Fields.allow(d.fields()) }) {
			return rule
		}
	}
	return nil
}

// Silences returns a rule that applied and is listed as silent, or nil. An entry with a condition
// counts only after [Known.At].
func (k Known) Silences(applied model.RuleSet) *model.Rule {
	for _, w := range k {
		if !w.Silent || w.When != "" {
			continue
		}
		if rule := model.Lookup(w.Rule); rule != nil && applied.Has(rule) {
			return rule
		}
	}
	return nil
}
