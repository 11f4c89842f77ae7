package model

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// Rule is one sentence of the protocol. Its ID never changes.
type Rule struct {
	ID        string
	Text      string
	Published bool                // otherwise it is this project's completion
	Only      protocol.Version    // "" if both versions have it
	ShowsIn   protocol.ReplyField // the only part of a reply that it decides, if there is one
	Error     *protocol.Error     // what it rejects with, if it is a check

	index   int
	lenient bool // it says that something unusual is well-formed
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
func (r *Rule) In(version protocol.Version) bool { return r.Only == "" || r.Only == version }

// Origin is "published" or "completion".
func (r *Rule) Origin() string {
	if r.Published {
		return "published"
	}
	return "completion"
}

func rule(id, text string) *Rule {
	r := &Rule{ID: id, Text: text, index: len(rules)}
	rules, rulesByID[id] = append(rules, r), r
	return r
}

func (r *Rule) rejects(kind, code string) *Rule {
	r.Error = &protocol.Error{Kind: kind, Code: code, Message: r.Text}
	return r
}

func (r *Rule) published() *Rule                        { r.Published = true; return r }
func (r *Rule) only(version protocol.Version) *Rule     { r.Only = version; return r }
func (r *Rule) showsIn(field protocol.ReplyField) *Rule { r.ShowsIn = field; return r }

// RuleSet is a set of rules. The zero value is empty, and sets compare with ==.
type RuleSet struct{ words [3]uint64 }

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
