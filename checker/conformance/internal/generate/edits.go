package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// mostEdits is how many malformed messages a case may have.
const mostEdits = 6

// edited returns messages that break a rule of form, or nil for another rule. Each is a well-formed
// message with one value changed. A shrunk message would not do: it breaks later rules too, and so
// an engine that skips this one would still reject it.
func edited(rule *model.Rule, version protocol.Version) []protocol.Message {
	if !ofForm(rule.Error) {
		return nil
	}
	var found []edit
	world := model.New(protocol.Init{Version: version})
	for _, base := range plainMessages(version) {
		// A base that the version rejects as it is serves only the rule that rejects it.
		if own := world.Try(base); own.Decision == rule {
			return []protocol.Message{base}
		} else if ofForm(own.Reply.Error) {
			continue
		}
		for _, value := range oddValues(version) {
			for n := range tree.Size(base) {
				var place string
				m := tree.MapNth(base, n, func(node tree.Node) protocol.Value {
					place = fmt.Sprint(base.Type(), node.Key, node.Element)
					return value
				})
				if world.Try(m).Decision == rule {
					found = append(found, edit{m, place, value.String()})
				}
			}
		}
	}
	return varied(found)
}

// edit is a message with one value changed.
type edit struct {
	message      protocol.Message
	place, value string
}

// varied chooses a few edits: first those that are new in both place and value, then in place, then in value.
func varied(edits []edit) (messages []protocol.Message) {
	places, values := map[string]bool{}, map[string]bool{}
	for _, pass := range []struct{ newPlace, newValue bool }{{true, true}, {true, false}, {false, true}} {
		for _, e := range edits {
			stale := pass.newPlace && places[e.place] || pass.newValue && values[e.value]
			if !stale && len(messages) < mostEdits && features(e.message) <= features(edits[0].message) {
				messages, places[e.place], values[e.value] = append(messages, e.message), true, true
			}
		}
	}
	return messages
}

// plainMessages has a message of each type, with its optional fields. Those that need a feature come last.
func plainMessages(version protocol.Version) []protocol.Message {
	lump := protocol.Terms{
		Version: version, Checklist: []protocol.Item{{ID: "a", Predicate: protocol.ArtifactPresent, Name: "log"}},
		Cash: 3, Expires: 5, Deadline: 3,
	}
	full := lump
	full.Agent, full.Checker, full.Escrow = "A2", "K2", "E2"
	full.Checklist = []protocol.Item{
		{ID: "a", Predicate: protocol.ClaimContains, Text: "done"},
		{ID: "b", Predicate: protocol.ArtifactSHA256, Name: "log", SHA256: strings.Repeat("a", 64)},
	}
	graduated, pool := lump, lump
	graduated.Checklist = append(slices.Clone(lump.Checklist),
		protocol.Item{ID: "b", Predicate: protocol.ClaimContains, Text: "done"}, protocol.Item{ID: "c", Predicate: protocol.ClaimContains, Text: "why"})
	graduated.Stages = []protocol.Stage{{Cash: 1, Items: []string{"a"}}, {Cash: 2, Items: []string{"b", "c"}}}
	pool.Pool, pool.Quorum = []string{"C1", "C2"}, 2
	pooledStages := graduated
	pooledStages.Pool = pool.Pool
	return []protocol.Message{
		protocol.Accept("d1", "A").With("protocol_version", protocol.String(string(version))),
		protocol.Hold("d1", "E", "C1", 3),
		protocol.Disclose("d1", "A", []string{"done"}, []protocol.Artifact{{Name: "log", Content: "text"}}),
		protocol.Verdict("d1", "K", protocol.Pass, 2),
		protocol.Settle("d1", "C1", 3, 2),
		protocol.OutOfChannel("C1", "A"),
		tree.Set(protocol.Offer("d1", "C1", lump), protocol.String("lump"), "consideration", "mode"),
		protocol.Offer("d1", "C1", full),
		protocol.Tick(2),
		protocol.Hold("d1", "E", "", 3).With("deceptive_alt", protocol.Bool(true)),
		protocol.Offer("d1", "C1", lump).With("deceptive_alt", protocol.Bool(true)),
		protocol.Supersede("d1", "C1", "d2", lump),
		tree.Set(protocol.Offer("d1", "C1", lump), protocol.List(), "consideration", "stages"),
		protocol.Offer("d1", "C1", graduated),
		protocol.Offer("d1", "C1", pool),
		protocol.Offer("d1", "C1", pooledStages),
		protocol.Supersede("d1", "C1", "d2", pool),
	}
}

// oddValues are what an edit puts in, the likeliest to be mishandled first. The zero Value removes a field.
func oddValues(version protocol.Version) []protocol.Value {
	other := slices.DeleteFunc(protocol.Versions(), func(v protocol.Version) bool { return v == version })[0]
	half, _ := protocol.ParseValue([]byte("1.5"))
	values := []protocol.Value{
		{}, protocol.String(""), protocol.Int(0), protocol.Int(1_000_001), protocol.Int(1_000_000_000_001), half,
		protocol.String("1"), protocol.Bool(true), protocol.List(), protocol.Int(-1), protocol.Int(3),
	}
	return append(values, protocol.Strings(
		strings.Repeat("é", 128)+"x", strings.Repeat("A", 64), "BreachNotice", string(other), protocol.Oracle, "C1", "A2", "K2", "a",
	).Items()...)
}
