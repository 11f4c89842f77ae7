package page

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
)

// term is explained on each page whose text matches its pattern.
type term struct {
	name    string
	pattern *regexp.Regexp
	meaning string
}

func define(name, pattern, meaning string) term {
	return term{name, regexp.MustCompile(`\b(?:` + pattern + `)`), meaning}
}

var terms = []term{
	define("audit", `audit`, "The engine's own check of the disclosed evidence against the checklist. The checker's verdict should agree with it."),
	define("checker capture", `checker capture|B2b`, "A verdict that goes against the audit. A simulation flags it as B2b."),
	define("client", `client \d`, "One of the callers that send at the same time. Its times are the trace's; verify records them in nanoseconds."),
	define("commute", `commute`, "Two messages commute if it makes no difference which comes first. Only the others can race."),
	define("completion", `completion`, "A rule that this project added, where the published descriptions of the protocol leave the matter open."),
	define("deceptive_alt", `deceptive_alt|unbacked`, "Marks an offer whose cash is fake. Only the oracle reveals it, after the close; what was paid out of it is unbacked."),
	define("dialect", `dialect`, "A version of the protocol with some rules changed."),
	define("due", `due \d|due:|expires|deadline \d`, "The time at which a Tick closes a deal. An offer's expires gives the steps until all cash must be held, and its deadline those for each later turn."),
	define("extended", `extended`, "The cases that this project adds to the published ones, to cover each rule."),
	define("follow-up", `follow-up`, "A message sent after a transition, to show whether the target really is in the state that it should be in."),
	define("hold, pay, refund", `(?:hold|pay|refund) \d`, "Cash moves from a counterparty into escrow, from there to the agent, or back."),
	define("item", `item \S+:`, "One line of an offer's checklist: what the agent's disclosure must contain."),
	define("linearizability", `linearizability`, "Calls may overlap, but there must be one order of them, taken one at a time, that gives the same replies."),
	define("model", `the model`, "This project's executable statement of the rules. It gives what is expected."),
	define("moves", `Moves`, "The kinds of message, honest or hostile, that the search sent, and how often."),
	define("net cash", `net (?:cash|of|\{)`, "What each party has gained or lost so far. Held is what lies in escrow."),
	define("pool, quorum", `pool|quorum`, "Several counterparties that make one deal, and how many of them must settle."),
	define("property", `[pP]ropert(?:y|ies)`, "A guarantee about whole runs. A rule, by contrast, says what one reply must be."),
	define("published", `[pP]ublished`, "Stated by the published descriptions of the protocol."),
	define("Query", `Query`, "Asks for the view of a deal, or of the clock and the ledger. It changes nothing."),
	define("stage", `stages?:? [\d\[]`, "One instalment of a deal, with its own items and cash. Most deals have just one."),
	define("symmetry", `symmetry`, "With it on, states that differ only in their names are explored once."),
	define("target", `target`, "The implementation under test."),
	define("Tick", `Tick`, "Moves the simulated clock on by so many steps, and closes each deal that is due. No party sends it, and no time passes without it."),
	define("transcript, trace", `transcript|trace`, "One run, as its messages and their replies, and a file of such runs."),
	define("waived", `waived|known difference`, "Listed in a --known file as deliberate, so it is shown and fails nothing."),
	define("(94 bytes, #3fa2c1)", `bytes, #`, "The size of a long text, and a tag that only equal texts share."),
}

var tag = regexp.MustCompile(`<[^>]*>`)

// glossary explains the terms that a page's body uses, and no others.
func glossary(body string) (used Facts) {
	body = strings.NewReplacer("<wbr>", "", "<mark>", "", "</mark>", "", noBreakSpace, " ").Replace(body)
	body = html.UnescapeString(tag.ReplaceAllString(body, " "))
	for _, t := range terms {
		if t.pattern.MatchString(body) {
			used.Add(t.name, t.meaning)
		}
	}
	for _, breach := range describe.Breaches(body) {
		used.Add(breach.Name, "A breach: "+breach.Meaning+".")
	}
	slices.SortFunc(used, func(a, b Fact) int { return strings.Compare(strings.ToLower(a.Label), strings.ToLower(b.Label)) })
	return used
}
