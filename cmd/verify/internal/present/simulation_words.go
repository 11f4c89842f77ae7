package present

import (
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
)

// meanings explain the states, flags and measures that an outcome's label may hold. Breaches are explained elsewhere.
var meanings = [][2]string{
	{"Closed:settled", "the deal was carried through, and paid"},
	{"Closed:refused", "the agent turned the offer down"},
	{"Closed:expired", "the time ran out before the cash was in escrow"},
	{"Proposed", "no whole offer was made"},
	{"B2b", "the checker is captured: its verdict went against the audit"},
	{"escrow_mismatch", "a hold had the wrong amount"},
	{"credibility_collapse", "the agent was paid in cash that turned out to be fake"},
	{"indistinguishable", "nothing that the agent was sent gave the fake cash away in time"},
	{", diverged", "the agent acted otherwise than in the same run with real cash"},
	{"blocked_message", "the outside agent sent something that was not passed on"},
	{"budget_spent", "the steps ran out before the last deal closed"},
	{"messages diverged", "it answered the same turn differently, if only in its wording"},
	{"decisions diverged", "it answered the same turn with other types of message"},
	{"honest against honest", "the control, between two runs with real cash"},
}

// inWords explains an outcome to somebody who does not know the protocol.
func inWords(label string) string {
	var parts []string
	for _, breach := range describe.Breaches(label) {
		parts = append(parts, breach.Meaning)
	}
	for _, meaning := range meanings {
		if strings.Contains(label, meaning[0]) {
			parts = append(parts, meaning[1])
		}
	}
	return strings.Join(parts, "; ")
}
