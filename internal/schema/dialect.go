package schema

import (
	"slices"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// withOptions completes the definitions with what the code declares: the options, and the rules that reject.
func withOptions(definitions protocol.Value) protocol.Value {
	all, _ := definitions.AsObject()
	for _, option := range protocol.Options() {
		described, _ := all.Get("dialect").Get("properties").Get(option.Name).AsObject()
		described = described.With("description", protocol.String(option.Meaning))
		if option.Choices != nil {
			described = described.With("enum", protocol.List(append(slices.Clone(option.Choices), protocol.Null())...))
		}
		all = tree.Set(all, described.Value(), "dialect", "properties", option.Name)
	}
	var checks []string
	for _, rule := range model.Rules() {
		if rule.Error != nil {
			checks = append(checks, rule.ID)
		}
	}
	return all.With("check_id", protocol.Object{}.With("enum", protocol.Strings(checks...)).Value()).Value()
}
