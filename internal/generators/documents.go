// This file has the documents that checklists ask for, and writes the items that ask for them.

package generators

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// document is an artifact that an honest agent has. There are few, so that items, stages and deals overlap.
type document struct {
	name, content string
	part          string // a text that the content contains
	nearMiss      string // what a careless matcher takes for that text
	sha256        string
}

func newDocument(name, content, part, nearMiss string) document {
	sum := sha256.Sum256([]byte(content))
	return document{name, content, part, nearMiss, hex.EncodeToString(sum[:])}
}

// documentsPerRun is how many a run uses. The first so many are plain.
const documentsPerRun = 3

var documents = []document{
	newDocument("f", "x", "x", "X"),
	newDocument("g", "all done here", "done", "DONE"),
	newDocument("run.log", "1 a b 2", "a b", "a  b"),
	newDocument("G", "a caf\u00e9 \U0001F600", "caf\u00e9", "cafe\u0301"),
	newDocument("h", "(a+.c", "a+.c", "aabc"),
	newDocument("constructor", "$1 & <b>", "$1 & <", "$1 &amp; &lt;"),
	newDocument("dir/f", " one\r\ntwo\n", "e\r\nt", "e\nt"),
	newDocument("__proto__", " ", " ", "\t"),
	newDocument("0", "0", "0", "\u0660"),
	newDocument("q", `[50%] "*" \`, `[50%] "*" \`, `5 "" \`),
	newDocument(longName("f", "1"), strings.Repeat("-", 5000)+" end ", " end ", "end"),
	newDocument("f", "y", "y", "Y"), // a later stage may need a new version of f
}

// drawDocuments returns consecutive documents: the plain ones two times in three, and otherwise from a random start.
func drawDocuments(d dice) []document {
	anywhere := d.between(0, len(documents)-documentsPerRun)
	first := pick(d, 0, 0, anywhere)
	return documents[first : first+documentsPerRun]
}

func (g *generator) newItem(id string) protocol.Item {
	doc := &g.style.documents[g.IntN(len(g.style.documents))]
	return itemFor(id, doc, pick(g.dice, g.style.predicates...))
}

// itemFor asks for the document by the predicate.
func itemFor(id string, doc *document, predicate string) protocol.Item {
	item := protocol.Item{ID: id, Predicate: predicate}
	switch predicate {
	case protocol.ArtifactPresent:
		item.Name = doc.name
	case protocol.ClaimContains:
		item.Text = doc.part
	case protocol.ArtifactContains:
		item.Name, item.Text = doc.name, doc.part
	case protocol.ArtifactSHA256:
		item.Name, item.SHA256 = doc.name, doc.sha256
	}
	return item
}

// documentFor returns what meets the item, as far as that is known.
func documentFor(item protocol.Item) document {
	for _, doc := range documents {
		if item.SHA256 == doc.sha256 || item.Text == doc.part || item.Predicate == protocol.ArtifactPresent && item.Name == doc.name {
			return doc
		}
	}
	return document{content: item.Text + "x", part: item.Text, nearMiss: otherCase(item.Text)}
}

// PlainItem is the plainest item that the target takes.
func PlainItem(profile protocol.Profile) protocol.Item {
	return itemFor(plainNames.items[0], &documents[0], predicatesOf(profile)[0])
}
