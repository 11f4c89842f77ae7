package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/strategy"
	"github.com/dealverify/dealverify/model"
)

// exploration adds the summary of an exhaustive search, and of a target's walk through it.
func (t *Text) exploration(r *Report) {
	if t.Verbose {
		t.graphs(r)
	}
	t.Linef("%s  %s", t.Badge(r.Status), r.Summary())
	t.Item("judged", describe.Printable(r.Subject()))
	if !t.Verbose {
		for _, g := range r.Graphs {
			t.Item("explored", Heading(g)+"; "+extent(g))
		}
	}
	if r.Incomplete != "" {
		t.Item(r.IncompleteLabel(), describe.Printable(r.Incomplete))
	}
	if len(r.Failures) == 0 && r.Incomplete == r.Shortfall {
		t.Item("rules", Reached(r.Evidence)+t.beyondTheAlphabet(r))
		t.properties(r.Properties)
	}
	t.limits(r.Evidence)
	for _, note := range r.Notes {
		t.Item("note", describe.Printable(note))
	}
}

func (t *Text) graphs(r *Report) {
	for _, g := range r.Graphs {
		t.Linef("%s", Heading(g))
		t.Item("alphabet", alphabet(g.Alphabet))
		t.Item("explored", Searched(g))
		if r.Messages == 0 {
			t.properties(g.Properties)
		}
		if g.Walk != nil {
			t.Item("walked", r.Walked(g))
		}
		t.Linef("")
	}
}

// beyondTheAlphabet names the rules that no message reached. Those of form are many, and always the same.
// Roles that follow a strategy are meant to leave many more unreached.
func (t *Text) beyondTheAlphabet(r *Report) string {
	e := r.Evidence
	if len(e.Unreached) == 0 || t.Verbose || len(r.Graphs) > 0 && len(r.Graphs[0].Strategies) > 0 {
		return t.unchecked(e)
	}
	named := slices.DeleteFunc(slices.Clone(e.Unreached), func(id string) bool { return model.Lookup(id).OfForm() })
	if ofForm := len(e.Unreached) - len(named); ofForm > 0 {
		named = append(named, fmt.Sprintf("%d on the form of a message, which --verbose names", ofForm))
	}
	return "; no message reaches " + strings.Join(named, ", ")
}

func (r *Report) exploredSummary() string {
	if r.Messages == 0 {
		return fmt.Sprintf("%s, %s in %s", describe.Count(r.States, "state"), describe.Count(r.Transitions, "transition"), Seconds(r.Seconds))
	}
	all := explore.Graph{Transitions: r.Transitions, Walk: &explore.Walk{Messages: r.Messages, Seconds: r.Seconds}}
	for _, g := range r.Graphs {
		if g.Walk != nil {
			all.Walk.Agreed += g.Walk.Agreed
			all.Walk.FollowUps += g.Walk.FollowUps
			all.Walk.FollowUpsAgreed += g.Walk.FollowUpsAgreed
		}
	}
	return r.Walked(all)
}

// Heading names a graph by its version, its bounds and the roles that follow a strategy.
func Heading(g explore.Graph) string {
	parts := []string{fmt.Sprintf("%s: %s", describe.Printable(g.Rules().String()), g.Bounds)}
	if len(g.Strategies) > 0 {
		parts = append(parts, strategy.Cast(g.Strategies).String())
	}
	if g.Symmetry {
		return strings.Join(append(parts, "symmetry on"), "; ")
	}
	return strings.Join(append(parts, "symmetry off"), "; ")
}

func extent(g explore.Graph) string {
	if !g.Finished {
		return fmt.Sprintf("not finished: depth %d was completed", g.Depth)
	}
	return describe.Count(g.States, "state")
}

// Searched says how large a graph is, and how far its search got.
func Searched(g explore.Graph) string {
	end := fmt.Sprintf("depth %d, finished in %s", g.Depth, Seconds(g.Seconds))
	if !g.Finished {
		end = fmt.Sprintf("not finished: depth %d was completed in %s", g.Depth, Seconds(g.Seconds))
	}
	return fmt.Sprintf("%s, %s (%s change the state), %s",
		describe.Count(g.States, "state"), describe.Count(g.Transitions, "transition"), describe.Number(g.Changing), end)
}

// Walked says how a target fared in a graph that it was walked through.
func (r *Report) Walked(g explore.Graph) string {
	verb := "agree"
	if !r.Compared {
		verb = "keep the properties"
	}
	return fmt.Sprintf("%s of %s and %s of %s %s; %s in %s", describe.Number(g.Walk.Agreed), describe.Count(g.Transitions, "transition"),
		describe.Number(g.Walk.FollowUpsAgreed), describe.Count(g.Walk.FollowUps, "follow-up"), verb,
		describe.Count(g.Walk.Messages, "message"), Seconds(g.Walk.Seconds))
}

// alphabet counts the messages of each type. A letter reads "SENDER: TYPE …", or "TYPE …".
func alphabet(letters []string) string {
	var types []string
	counts := map[string]int{}
	for _, letter := range letters {
		kind := slices.DeleteFunc(strings.Fields(letter), func(word string) bool { return strings.HasSuffix(word, ":") })[0]
		if counts[kind]++; counts[kind] == 1 {
			types = append(types, kind)
		}
	}
	for i, kind := range types {
		types[i] = fmt.Sprint(kind, "×", counts[kind])
	}
	return fmt.Sprintf("%s, which --alphabet lists: %s", describe.Count(len(letters), "message"), strings.Join(types, ", "))
}

// Alphabets adds every message of each graph.
func (t *Text) Alphabets(graphs []explore.Graph) {
	for _, g := range graphs {
		t.Linef("The alphabet of %s with %s. d1 stands for each id, and d2 for each unused one.", g.Rules(), g.Bounds)
		for i, letter := range g.Alphabet {
			t.wrap(fmt.Sprintf("%4d  ", i+1), letter)
		}
		t.Linef("")
	}
}
