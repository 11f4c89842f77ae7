package monitor

// Cost says what may happen where the property is broken.
func (p *Property) Cost() string { return costs[p.Name] }

var costs = map[string]string{
	"conservation":             "cash can be made or lost",
	"no_overdraft":             "a payer can promise cash that it lacks",
	"ordering":                 "an agent can disclose before the cash is there",
	"closed_is_final":          "a deal that is over can change again",
	"nothing_stranded":         "cash can stay locked in a closed deal",
	"terms_bind":               "what is paid can differ from what was offered",
	"quorum":                   "too few counterparties can settle for the rest",
	"outsiders_are_powerless":  "a stranger can change a deal",
	"oracle_secrecy":           "an agent can tell fake cash from real",
	"deals_end":                "a deal can stay open, and its cash locked, for ever",
	"rejection_is_harmless":    "a participant can end a deal by sending a bad message",
	"performer_is_paid":        "an agent can deliver and go unpaid",
	"only_performers_are_paid": "an agent can be paid for what no audit passed",
}
