package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func readDoc(t *testing.T, name string) string {
	text, err := os.ReadFile("../../docs/" + name)
	require.NoError(t, err)
	return string(text)
}

func TestTheManualListsEveryCommand(t *testing.T) {
	page := readDoc(t, "cli.md")
	for _, cmd := range newRoot().Commands() {
		assert.True(t, strings.Contains(page, "`verify "+cmd.Name()), "docs/cli.md does not name %s", cmd.Name())
	}
}

func TestTheRulesPageIsCurrent(t *testing.T) {
	const mark = "<!-- The rest is generated: UPDATE_SCRIPTS=1 go test ./cmd/verify -run RulesPage -->\n"
	page := readDoc(t, "rules.md")
	introduction, _, _ := strings.Cut(page, mark)
	want := introduction + mark + ruleTables()
	if os.Getenv("UPDATE_SCRIPTS") != "" {
		require.NoError(t, os.WriteFile("../../docs/rules.md", []byte(want), 0o644))
		return
	}
	assert.Equal(t, want, page, mark)
}

// ruleSections gives the heading that each of these rules starts.
var ruleSections = map[string]string{
	"version.supported":      "The form of a message",
	"terms.channel":          "The form of the terms",
	"allow.whole_float":      "What is well-formed",
	"deal.known":             "Every message to a deal",
	"offer.creates":          "Offers and answers",
	"hold.needs_state":       "Holds",
	"disclosure.needs_state": "Disclosures and the audit",
	"verdict.needs_state":    "Verdicts",
	"settle.not_proposed":    "Settling",
	"reveal.needs_closed":    "The oracle, time and queries",
	"reject.changes_nothing": "Closing and the reply",
}

func ruleTables() string {
	var page strings.Builder
	escape := strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`).Replace
	for _, rule := range model.Rules() {
		if heading := ruleSections[rule.ID]; heading != "" {
			fmt.Fprintf(&page, "\n## %s\n\n| rule | statement | rejects with | versions | origin |\n|---|---|---|---|---|\n", heading)
		}
		code := ""
		if rule.Error != nil {
			code = "`" + rule.Error.Kind + "/" + rule.Error.Code + "`"
		}
		versions := cmp.Or(rule.Only, "both")
		if !slices.ContainsFunc(protocol.Versions(), rule.In) {
			versions = "[dialects](dialects.md)"
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s | %s | %s |\n", rule.ID, escape(rule.Text), code, versions, report.Origin(rule))
	}
	page.WriteString("\n## Properties\n\n| property | statement | holds in |\n|---|---|---|\n")
	for _, p := range monitor.Properties() {
		fmt.Fprintf(&page, "| `%s` | %s | %s |\n", p.Name, escape(p.Text), map[bool]string{true: "v0.3", false: "both"}[protocol.Preset(protocol.V02).IsWeakness(p.Name)])
	}
	return page.String()
}
