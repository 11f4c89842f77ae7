package present

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/cmd/verify/internal/ruleset"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// RuleList is the rules and the properties.
type RuleList struct {
	Dialect    *protocol.Dialect `json:"dialect,omitempty"`
	Rules      []ruleEntry       `json:"rules"`
	Properties []propertyEntry   `json:"properties"`
}

type ruleEntry struct {
	ID       string   `json:"id"`
	Origin   string   `json:"origin"`
	Versions []string `json:"protocol_versions"` // none if only dialects have it
	Text     string   `json:"text"`

	PublishedPart string `json:"published_part,omitempty"`
}

type propertyEntry struct {
	Name    string `json:"name"`
	WeakV02 bool   `json:"fails_in_v0.2"`
	Text    string `json:"text"`
}

// Rules lists the chosen rules, or all if none were chosen.
func Rules(chosen ruleset.Choice) RuleList {
	list, dialect := RuleList{Dialect: chosen.Dialect}, chosen.Rules()
	for _, rule := range model.Rules() {
		entry := ruleEntry{rule.ID, rule.Origin(), nil, rule.TextIn(dialect), rule.PublishedPart}
		for _, version := range slices.Backward(protocol.Versions()) {
			if rule.In(version) {
				entry.Versions = append(entry.Versions, string(version))
			}
		}
		if chosen.Version == "" || rule.InDialect(dialect) {
			list.Rules = append(list.Rules, entry)
		}
	}
	for _, p := range monitor.Properties() {
		list.Properties = append(list.Properties, propertyEntry{p.Name, protocol.Preset(protocol.V02).IsWeakness(p.Name), p.Text})
	}
	return list
}

// Write adds the list to the text.
func (list RuleList) Write(text *report.Text) {
	const row = "%-30s %-10s  %-9s  %s"
	if list.Dialect != nil {
		text.Linef("The rules of %s. The third column says which presets have a rule, or keep a property.\n", describe.Printable(list.Dialect.String()))
	}
	for _, rule := range list.Rules {
		text.Linef(row, rule.ID, rule.Origin, cmp.Or(strings.Join(rule.Versions, " "), "dialects"), describe.Printable(rule.Text))
	}
	text.Linef("")
	for _, p := range list.Properties {
		holdsIn := "v0.2 v0.3"
		if p.WeakV02 {
			holdsIn = "v0.3"
		}
		text.Linef(row, p.Name, "property", holdsIn, p.Text)
	}
}
