// This file keeps long values apart that would look the same once they are cut short.

package describe

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

// Start returns as much of a text as [Quoted] shows, and reports whether that is not all.
func Start(s string) (start string, isCut bool) {
	if utf8.RuneCountInString(s) <= longestText {
		return s, false
	}
	return fmt.Sprintf("%.*s", shownStart, s), true
}

// Widen shows more of the message's long texts in a phrase about it, for a page, which has the room.
// Prose that is whole needs no tag; any other text keeps it, since such texts are hard to tell apart.
func Widen(phrase string, m protocol.Message) string {
	const room = 240 // characters
	tree.Walk(m, func(n tree.Node) {
		text := n.Value.Text()
		if _, isCut := Start(text); !isCut {
			return
		}
		wide := quote(fmt.Sprintf("%.*s", room, text))
		if utf8.RuneCountInString(text) > room {
			wide += "… " + measure(text)
		} else if !strings.Contains(text, " ") {
			wide += " " + measure(text)
		}
		phrase = strings.ReplaceAll(phrase, Quoted(text), wide)
	})
	return phrase
}

func measure(s string) string { return fmt.Sprintf("(%d bytes, %s)", len(s), tag(s)) }

// tag is short, and the same only for the same text.
func tag(s string) string { return fmt.Sprintf("#%.3x", sha256.Sum256([]byte(s))) }

// Contrast says where two long texts first differ.
func Contrast(a, b string) string {
	const around = 8 // characters on each side
	x, y := []rune(a), []rune(b)
	at := 0
	for at < min(len(x), len(y)) && x[at] == y[at] {
		at++
	}
	near := func(text []rune) string {
		start, end := max(0, at-around), min(len(text), at+around)
		phrase := Quoted(string(text[start:end]))
		if start > 0 {
			phrase = "…" + phrase
		}
		if end < len(text) {
			phrase += "…"
		}
		return phrase
	}
	return fmt.Sprintf("The texts %s and %s first differ at character %s: %s against %s.", tag(a), tag(b), Number(at+1), near(x), near(y))
}

// NamesApart leaves out what two lists share, if either is too long to show. It says how much that is.
func NamesApart(a, b []string) (onlyA, onlyB []string, shared int) {
	if max(len(a), len(b)) <= longestList {
		return a, b, 0
	}
	onlyB = slices.Clone(b)
	for _, name := range a {
		if i := slices.Index(onlyB, name); i >= 0 {
			onlyB = slices.Delete(onlyB, i, i+1)
		} else {
			onlyA = append(onlyA, name)
		}
	}
	return onlyA, onlyB, len(a) - len(onlyA)
}

// entriesApart is [NamesApart] for maps.
func entriesApart[T comparable](a, b map[string]T) (onlyA, onlyB map[string]T, shared int) {
	if max(len(a), len(b)) <= longestList {
		return a, b, 0
	}
	onlyA, onlyB = maps.Clone(a), maps.Clone(b)
	for key, value := range a {
		if other, has := b[key]; has && other == value {
			delete(onlyA, key)
			delete(onlyB, key)
		}
	}
	return onlyA, onlyB, len(a) - len(onlyA)
}

// ViewsApart leaves out what the long lists of two views share, where those differ.
func ViewsApart(a, b *protocol.View) (onlyA, onlyB *protocol.View, shared int) {
	if a == nil || b == nil {
		return a, b, 0
	}
	x, y := *a, *b
	var net, held, items int
	if !maps.Equal(a.Net, b.Net) {
		x.Net, y.Net, net = entriesApart(a.Net, b.Net)
	}
	if !maps.Equal(a.Held, b.Held) {
		x.Held, y.Held, held = entriesApart(a.Held, b.Held)
	}
	if !protocol.SameNames(a.Checklist, b.Checklist) {
		x.Checklist, y.Checklist, items = NamesApart(a.Checklist, b.Checklist)
	}
	return &x, &y, net + held + items
}

// EventsApart is [Events] for two lists that differ. Of two audits, it leaves out the many results that they share.
func EventsApart(a, b []protocol.Event, offerID string) (phraseA, phraseB string) {
	shared := 0
	if len(a) == 1 && len(b) == 1 {
		a, b = slices.Clone(a), slices.Clone(b)
		a[0].ChecklistResults, b[0].ChecklistResults, shared = entriesApart(a[0].ChecklistResults, b[0].ChecklistResults)
	}
	return Events(a, offerID) + Besides(shared), Events(b, offerID) + Besides(shared)
}

// Besides follows a phrase from which so many shared entries were left out.
func Besides(shared int) string {
	if shared == 0 {
		return ""
	}
	return fmt.Sprintf(", besides the %s that both have", Number(shared))
}
