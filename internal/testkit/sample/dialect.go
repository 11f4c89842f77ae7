package sample

import (
	"math/rand/v2"

	"github.com/dealverify/dealverify/protocol"
)

// DrawnDialects is how many seeds of [Dialect], from 0, it takes for every pair of [OptionValues] to come up.
const DrawnDialects = 200

// someValues stand for the options that have too many values to try them all. null is the base's own.
var someValues = map[string]string{
	"tries":    `[1, 3, 5, "unlimited"]`,
	"timeouts": `[null, ["Proposed","Offered","Accepted","Held","Adjudicating"], ["Offered","Adjudicating","Settling"], []]`,
	"ghosts":   `[null, ["Held","Settling"], []]`,
	"senders": `[null, {"Settle":["C","E"], "Refuse":["C","A"]}, {"EscrowHold":["C"], "Offer":["anyone"], "OracleReveal":["K","oracle"]},
		{"Verdict":["anyone"], "OfferSupersede":["C","A"], "Settle":["E"]}]`,
	"needs": `[null, {"Refuse":["Offered","Accepted","Held"]}, {"Refuse":["Proposed","Settling"], "OfferSupersede":["Offered","Accepted","Adjudicating"]}]`,
	"closers": `[null, {"Cancel":{"senders":["C"], "needs":["Offered","Accepted"], "closes":"Closed:cancelled"}},
		{"Withdraw":{"senders":["A","K"], "needs":["Held","Adjudicating","Settling"], "closes":"Closed:refused"}}]`,
	"closes_as": `[null, {"offer.mutation":"Closed:mutated", "tick.agent_ghosts":"Closed:expired"}]`,
	"states":    `[null, {"Held":"Funded", "Closed:settled":"Done", "Closed:expired":"Over", "Closed:refused":"Over"}, {"Adjudicating":"Active", "Settling":"Active"}]`,
	"errors": `[null, {"sender.holds_role":"AuthError/forbidden", "hold.amount":"StateError"},
		{"settle.mutation":"ValidationError/bad_amount", "terms.channel":"ChannelError", "value.amount":"RangeError/range"}]`,
}

// OptionValues lists the values of an option that [Dialect] draws from.
func OptionValues(option protocol.Option) []protocol.Value {
	text, sampled := someValues[option.Name]
	if !sampled {
		return option.Choices
	}
	values, err := protocol.ParseValue([]byte(text))
	if err != nil {
		panic(err)
	}
	return values.Items()
}

// DialectFile draws a base, and a value for each option.
func DialectFile(seed int) protocol.Object {
	const stream = 1
	random := rand.New(rand.NewPCG(uint64(seed), stream))
	versions := protocol.Versions()
	file := protocol.Object{{Key: "base", Value: protocol.String(string(versions[random.IntN(len(versions))]))}}
	for _, option := range protocol.Options() {
		values := OptionValues(option)
		file = append(file, protocol.Field{Key: option.Name, Value: values[random.IntN(len(values))]})
	}
	return file
}

// Dialect is the dialect of [DialectFile].
func Dialect(seed int) *protocol.Dialect { return ParseDialect(DialectFile(seed).String()) }

// ParseDialect reads a dialect from JSON that is known to be good.
func ParseDialect(text string) *protocol.Dialect {
	dialect := new(protocol.Dialect)
	if err := dialect.UnmarshalJSON([]byte(text)); err != nil {
		panic(err)
	}
	return dialect
}
