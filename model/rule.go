package model

import (
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// Rule is one sentence of the protocol. Its ID never changes.
type Rule struct {
	ID        string
	Text      string
	Published bool                // the published texts fix its whole sentence; otherwise it is this project's completion
	Only      protocol.Version    // "" unless just one version has it; see [Rule.In]
	ShowsIn   protocol.ReplyField // the only part of a reply that it decides, if there is one
	Error     *protocol.Error     // what it rejects with, if it is a check
	// PublishedPart is a phrase for what the published texts do fix of a completion, or "".
	PublishedPart string

	index   int
	lenient bool        // it says that something unusual is well-formed
	closes  bool        // a dialect's closes_as may name it
	depends *dependence // a pointer, so that rules compare with ==; nil if it is the same in every dialect
}

// dependence is how a rule depends on the dialect.
type dependence struct {
	needs  []condition // that a dialect must meet to have it
	varies []string    // the options that change what Text says
}

func (r *Rule) dependence() dependence {
	if r.depends == nil {
		return dependence{}
	}
	return *r.depends
}

var (
	rules     []*Rule
	rulesByID = map[string]*Rule{}
)

// Rules lists every rule, in the order in which they apply.
func Rules() []*Rule { return slices.Clone(rules) }

// Lookup returns the rule with the id, or nil.
func Lookup(id string) *Rule { return rulesByID[id] }

// Index is the rule's position in [Rules], for tables. It may change between releases.
func (r *Rule) Index() int { return r.index }

// In reports whether the version has the rule.
func (r *Rule) In(version protocol.Version) bool {
	return r.InDialect(protocol.Init{Version: version}.Rules())
}

// InDialect reports whether the dialect has the rule. Some rules are in neither version.
func (r *Rule) InDialect(dialect *protocol.Dialect) bool {
	return !slices.ContainsFunc(r.dependence().needs, func(met condition) bool { return !met(dialect) })
}

// TextIn is the rule's text, followed by the dialect's options that change it.
func (r *Rule) TextIn(dialect *protocol.Dialect) string {
	var changed []string
	for _, change := range dialect.Changes() {
		if slices.Contains(r.dependence().varies, change.Key) {
			changed = append(changed, change.Key+" is "+strings.ReplaceAll(change.Value.String(), `"`, ""))
		}
	}
	if _, reworded := dialect.Errors[r.ID]; reworded && r.Error != nil {
		changed = append(changed, "its error is a "+r.ErrorIn(dialect).Kind)
	}
	if changed == nil {
		return r.Text
	}
	return r.Text + " In this dialect, " + strings.Join(changed, ", and ") + "."
}

// OfForm reports whether the rule says what is well-formed, and not what a message does.
func (r *Rule) OfForm() bool {
	return r.lenient || r.Error != nil && r.Error.Code == protocol.CodeMalformed
}

// Origin is "published" or "completion".
func (r *Rule) Origin() string {
	if r.Published {
		return "published"
	}
	return "completion"
}

func rule(id, text string) *Rule {
	if len(rules) == ruleSetWords*64 {
		panic("model: a RuleSet has no room for " + id + "; raise ruleSetWords")
	}
	r := &Rule{ID: id, Text: text, index: len(rules)}
	r.Published, r.PublishedPart = slices.Contains(publishedWhole, id), publishedParts[id]
	rules = append(rules, r)
	rulesByID[id] = r
	return r
}

func (r *Rule) rejects(kind, code string) *Rule {
	r.Error = &protocol.Error{Kind: kind, Code: code, Message: r.Text}
	return r
}

func (r *Rule) closing() *Rule                          { r.closes = true; return r }
func (r *Rule) showsIn(field protocol.ReplyField) *Rule { r.ShowsIn = field; return r }

func (r *Rule) variesWith(options ...string) *Rule {
	r.depends = &dependence{r.dependence().needs, options}
	return r
}

// when limits the rule to the dialects that meet every condition.
func (r *Rule) when(conditions ...condition) *Rule {
	r.depends = &dependence{conditions, r.dependence().varies}
	if versions := slices.DeleteFunc(protocol.Versions(), func(v protocol.Version) bool { return !r.In(v) }); len(versions) == 1 {
		r.Only = versions[0]
	}
	return r
}

const ruleSetWords = 3

// RuleSet is a set of rules. The zero value is empty, and sets compare with ==.
type RuleSet struct{ words [ruleSetWords]uint64 }

// Add puts the rule in the set.
func (s *RuleSet) Add(r *Rule) { s.words[r.index/64] |= 1 << (r.index % 64) }

// Merge adds every rule of another set.
func (s *RuleSet) Merge(other RuleSet) {
	for i, word := range other.words {
		s.words[i] |= word
	}
}

// Has reports whether the rule is in the set.
func (s RuleSet) Has(r *Rule) bool { return s.words[r.index/64]&(1<<(r.index%64)) != 0 }

// All yields the rules in the order of [Rules].
func (s RuleSet) All() iter.Seq[*Rule] {
	return func(yield func(*Rule) bool) {
		for i, word := range s.words {
			for ; word != 0; word &= word - 1 {
				if !yield(rules[i*64+bits.TrailingZeros64(word)]) {
					return
				}
			}
		}
	}
}
