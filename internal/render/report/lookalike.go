package report

import (
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Lookalikes says where those long texts differ that start alike, since the rows cut them short.
func (f Failure) Lookalikes() (sentences []string) {
	const most = 3
	firstWithStart, seen := map[string]string{}, map[string]bool{}
	visit := func(n tree.Node) {
		text := n.Value.Text()
		start, isCut := describe.Start(text)
		if !isCut || seen[text] || len(sentences) == most {
			return
		}
		seen[text] = true
		if first, alike := firstWithStart[start]; alike {
			sentences = append(sentences, describe.Contrast(first, text))
		} else {
			firstWithStart[start] = text
		}
	}
	for _, o := range lastFirst(f.Transcript) {
		tree.Walk(o, visit)
	}
	return sentences
}

// lastFirst lists the last message and its reply, which matter most, and then the other messages.
func lastFirst(t traces.Transcript) (objects []protocol.Object) {
	if len(t.Steps) == 0 {
		return nil
	}
	last := t.Steps[len(t.Steps)-1]
	if objects = append(objects, last.Message); last.Reply != nil {
		objects = append(objects, last.Reply.Object())
	}
	return append(objects, t.Messages()...)
}
