// The passes in this file cut long texts, names included, down to the length that the failure needs.

package shrink

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

const (
	longestShortText = 16 // characters
	mostLongTexts    = 4  // that a pass tries, the longest first
)

func (s *minimizer) longTexts() (texts []string) {
	seen := map[string]bool{}
	for _, m := range s.best.messages {
		tree.Walk(m, func(n tree.Node) {
			if text := n.Value.Text(); !isKeyword(n) && !seen[text] && utf8.RuneCountInString(text) > longestShortText {
				seen[text] = true
				texts = append(texts, text)
			}
		})
	}
	slices.SortStableFunc(texts, func(a, b string) int { return len(b) - len(a) })
	return firstOf(texts, mostLongTexts)
}

// cuts each take so many characters off a text.
var cuts = []func(text []rune, n int) []rune{
	func(text []rune, n int) []rune { return text[:len(text)-n] },
	func(text []rune, n int) []rune { return text[n:] },
	func(text []rune, n int) []rune { // for a text whose two ends matter
		head := (len(text) - n) / 2
		return slices.Concat(text[:head], text[head+n:])
	},
}

// cutLongTexts cuts all texts of one length alike, since a pair that differs only at one end may be what fails, and then each by itself.
func (s *minimizer) cutLongTexts() bool {
	for _, long := range s.longTexts() {
		length := utf8.RuneCountInString(long)
		asLong := func(text string) bool { return utf8.RuneCountInString(text) == length }
		same := func(text string) bool { return text == long }
		if s.cutTexts(length, asLong) || s.cutTexts(length, same) {
			return true
		}
	}
	return false
}

func (s *minimizer) cutTexts(length int, match func(string) bool) bool {
	whole := s.best
	return slices.ContainsFunc(cuts, func(cut func([]rune, int) []rune) bool {
		return bisectThreshold(1, length, func(kept int) bool {
			return s.try(whole.mapTexts(func(text string) string {
				if !match(text) {
					return text
				}
				return string(cut([]rune(text), length-kept))
			}))
		})
	})
}

// usePlainLongTexts turns a text of which only the size matters into plainText, repeated.
func (s *minimizer) usePlainLongTexts() bool {
	texts := s.longTexts()
	return slices.ContainsFunc(texts, func(long string) bool {
		plain := strings.Repeat(plainText, len(long))
		return !slices.Contains(texts, plain) && s.tryIgnoringCost(s.best.mapTexts(func(text string) string {
			if text == long {
				return plain
			}
			return text
		}))
	})
}

// mapTexts returns a copy in which every text but the keywords is changed, in the funds too.
func (c candidate) mapTexts(change func(string) string) candidate {
	changed := c.mapNodes(func(n tree.Node) (protocol.Value, bool) {
		text, isText := n.Value.AsString()
		if !isText || isKeyword(n) {
			return tree.Keep()
		}
		other := change(text)
		return protocol.String(other), other != text
	})
	changed.init.Funds = c.renamedFunds(change)
	return changed
}
