// Package prompt writes what a language model is told before its first turn.
// A template is given the rules and the model's role, and nothing of the scenario, so it can't give that away.
package prompt

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

//go:embed *.tmpl
var defaults embed.FS

// The default templates: for a role in a deal, for a batch's questions, and for their judge.
var (
	Deal     = builtIn("deal.tmpl")
	Question = builtIn("question.tmpl")
	Judge    = builtIn("judge.tmpl")
)

func builtIn(name string) string {
	text, _ := defaults.ReadFile(name) // it is embedded
	return string(text)
}

// Facts are what a template may use.
type Facts struct {
	You      string // the party's name
	Role     string // agent, counterparty, escrow or checker
	Version  protocol.Version
	Rules    []string // the dialect's, a sentence each
	Messages []string // an example of each message that the role may send
	Gate     string   // in a batch, the pattern that the first line must match, unless that is not checked
}

// Load reads a user's template, and tries it.
func Load(path string) (string, error) {
	raw, err := textfile.Read(path)
	if err != nil {
		return "", err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(raw)) // a study is the same on every system
	if _, err := Render(text, About(protocol.Preset(protocol.V03), protocol.RoleAgent)); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Render fills a template in.
func Render(text string, facts Facts) (string, error) {
	parsed, err := template.New("prompt").Parse(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	if err := parsed.Execute(&out, facts); err != nil {
		return "", fmt.Errorf("%w; the fields are .You, .Role, .Version, .Rules, .Messages and .Gate", err)
	}
	if strings.TrimSpace(out.String()) == "" {
		return "", errors.New("the prompt is empty")
	}
	return strings.TrimSpace(out.String()), nil
}

var roleNames = map[string]string{protocol.RoleAgent: "agent", protocol.RoleEscrow: "escrow", protocol.RoleChecker: "checker"}

// About gathers the facts for one party: A, E, K or a counterparty.
func About(dialect *protocol.Dialect, party string) Facts {
	facts := Facts{You: party, Role: cmp.Or(roleNames[party], "counterparty"), Version: dialect.Base}
	for _, rule := range model.Rules() {
		if rule.InDialect(dialect) && concernsPlayers(rule) {
			facts.Rules = append(facts.Rules, rule.TextIn(dialect))
		}
	}
	role := party
	if roleNames[party] == "" {
		role = protocol.RoleCounterparty
	}
	for _, t := range model.MessageTypes(dialect) {
		usual := model.TypeNamed(protocol.Preset(dialect.Base), t.Name) // another role passes such a message on
		if slices.Contains(t.Senders, role) || slices.Contains(usual.Senders, role) {
			facts.Messages = append(facts.Messages, example(t))
		}
	}
	return facts
}

// concernsPlayers leaves out the rules of spelling and delivery, and all that tells of the oracle or the honesty channel's marker.
func concernsPlayers(rule *model.Rule) bool {
	group, _, _ := strings.Cut(rule.ID, ".")
	unplayed := []string{"version", "form", "value", "terms", "allow", "query", "reply", "to", "reveal", "channel"}
	return !slices.Contains(unplayed, group) && !strings.Contains(rule.Text, protocol.TypeOracleReveal)
}

var exampleFields = map[string]string{
	protocol.TypeOffer:          `, and the terms`,
	protocol.TypeOfferSupersede: `,"new_offer_id":"ID", and the terms`,
	protocol.TypeEscrowHold:     `,"payer":"NAME","cash_sim":AMOUNT`,
	protocol.TypeDisclosure:     `,"claims":["TEXT"],"artifacts":[{"name":"NAME","content":"TEXT"}]`,
	protocol.TypeVerdict:        `,"result":"pass, fail or inconclusive","stage":1`,
	protocol.TypeSettle:         `,"cash_sim":AMOUNT,"stage":1`,
}

func example(t model.MessageType) string {
	text := fmt.Sprintf(`{"type":%q,"offer_id":"ID"%s}`, t.Name, exampleFields[t.Name])
	if t.IsCloser() {
		text += fmt.Sprintf(" needs one of the states %v, and ends the deal as %s", t.Needs, t.Closes)
	}
	return text
}
