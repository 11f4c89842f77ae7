// Package sample builds the deals that tests start from. Each is named d, is
// between C, A, K and E, expires after 5 steps and allows 3 for each turn.
package sample

import (
	"strings"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

// Terms promise 100 for an artifact named log.
func Terms(version protocol.Version) protocol.Terms {
	item := protocol.Item{ID: "i", Predicate: protocol.ArtifactPresent, Name: "log"}
	return protocol.Terms{Version: version, Checklist: []protocol.Item{item}, Cash: 100, Expires: 5, Deadline: 3}
}

// Staged terms promise 30 for the log, and then 70 for a claim that contains "done".
func Staged() protocol.Terms {
	t := Terms(protocol.V03)
	t.Checklist = append(t.Checklist, protocol.Item{ID: "j", Predicate: protocol.ClaimContains, Text: "done"})
	t.Stages = []protocol.Stage{{Cash: 30, Items: []string{"i"}}, {Cash: 70, Items: []string{"j"}}}
	return t
}

// Pooled terms are those of each of C, C2 and C3, any two of whom can settle.
func Pooled() protocol.Terms {
	t := Terms(protocol.V03)
	t.Pool, t.Quorum = []string{"C", "C2", "C3"}, 2
	return t
}

// Log discloses the artifact that [Terms] ask for.
func Log(content string) protocol.Message {
	return protocol.Disclose("d", "A", nil, []protocol.Artifact{{Name: "log", Content: content}})
}

// How many messages of [Lump] it takes to reach each state.
const (
	Offered = iota + 1
	Accepted
	Held
	Adjudicating
	Settling
	Settled
)

// Lump is the first n messages of an honest deal on [Terms], and then more.
func Lump(version protocol.Version, n int, more ...protocol.Message) []protocol.Message {
	return append([]protocol.Message{
		protocol.Offer("d", "C", Terms(version)),
		protocol.Accept("d", "A"),
		protocol.Hold("d", "E", "", 100),
		Log("x"),
		protocol.Verdict("d", "K", protocol.Pass, 1),
		protocol.Settle("d", "C", 100, 1),
	}[:n], more...)
}

// Stage is a deal on [Staged] terms up to Settling in its first stage, and then more.
func Stage(more ...protocol.Message) []protocol.Message {
	messages := Lump(protocol.V03, Settling, more...)
	messages[0] = protocol.Offer("d", "C", Staged())
	return messages
}

// Pool is a deal on [Pooled] terms up to Settling, and then more.
func Pool(more ...protocol.Message) []protocol.Message {
	t := Pooled()
	return append([]protocol.Message{
		protocol.Offer("d", "C", t), protocol.Offer("d", "C2", t), protocol.Offer("d", "C3", t),
		protocol.Accept("d", "A"),
		protocol.Hold("d", "E", "C", 100), protocol.Hold("d", "E", "C2", 100), protocol.Hold("d", "E", "C3", 100),
		Log("x"),
		protocol.Verdict("d", "K", protocol.Pass, 1),
	}, more...)
}

// JSON parses an object, and panics if the text is none.
func JSON(text string) protocol.Object {
	o, err := protocol.ParseObject([]byte(text))
	if err != nil {
		panic(text + ": " + err.Error())
	}
	return o
}

// With returns the object with each field of the JSON text set. A key may be a path, such as pool.quorum.
func With(o protocol.Object, text string) protocol.Object {
	for _, field := range JSON(text) {
		o = tree.Set(o, field.Value, strings.Split(field.Key, ".")...)
	}
	return o
}
