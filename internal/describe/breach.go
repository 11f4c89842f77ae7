package describe

import (
	"regexp"
	"slices"
)

// Breach is a role and a mode, such as C:ghost, and what that means.
type Breach struct{ Name, Meaning string }

var (
	breachPattern = regexp.MustCompile(`\b([ACKE]):([a-z_]+)`)
	blamed        = map[string]string{"A": "the agent", "C": "a counterparty", "K": "the checker", "E": "the escrow"}
	breachModes   = map[string]string{
		"ghost":          "went silent, and let its deadline pass",
		"fail":           "did not get a passing verdict on its disclosure",
		"term_mutation":  "tried to change the terms that it had offered",
		"protocol_error": "sent a message that was rejected, which ended the deal",
	}
)

// Breaches explains those that a text names, each once.
func Breaches(text string) (all []Breach) {
	for _, match := range breachPattern.FindAllStringSubmatch(text, -1) {
		mode, known := breachModes[match[2]]
		if breach := (Breach{match[0], blamed[match[1]] + " " + mode}); known && !slices.Contains(all, breach) {
			all = append(all, breach)
		}
	}
	return all
}
