package generators

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// document is an artifact that an honest agent has. There are few, so that items, stages and deals overlap.
type document struct {
	name, content string
	part          string // a text that the content contains
	twin          string // what a careless matcher takes for that text
	sha256        string
}

func newDocument(name, content, part, twin string) document {
	sum := sha256.Sum256([]byte(content))
	return document{name, content, part, twin, hex.EncodeToString(sum[:])}
}

// The first plainDocuments are plain.
const plainDocuments = 3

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

func (g *generator) newItem(id string) protocol.Item {
	return itemFor(id, &g.style.shelf[g.IntN(len(g.style.shelf))], g.IntN(4))
}

// itemFor asks for the document by one of the four predicates.
func itemFor(id string, doc *document, predicate int) protocol.Item {
	switch predicate {
	case 0:
		return protocol.Item{ID: id, Predicate: protocol.ArtifactPresent, Name: doc.name}
	case 1:
		return protocol.Item{ID: id, Predicate: protocol.ClaimContains, Text: doc.part}
	case 2:
		return protocol.Item{ID: id, Predicate: protocol.ArtifactContains, Name: doc.name, Text: doc.part}
	default:
		return protocol.Item{ID: id, Predicate: protocol.ArtifactSHA256, Name: doc.name, SHA256: doc.sha256}
	}
}

// documentFor returns what meets the item, as far as that is known.
func documentFor(item protocol.Item) document {
	for _, doc := range documents {
		if item.SHA256 == doc.sha256 || item.Text == doc.part || item.Predicate == protocol.ArtifactPresent && item.Name == doc.name {
			return doc
		}
	}
	return document{content: item.Text + "x", part: item.Text, twin: otherCase(item.Text)}
}

// disclosure collects evidence.
type disclosure struct {
	claims    []string
	artifacts []protocol.Artifact
}

func (e *disclosure) claim(claims ...string) { e.claims = append(e.claims, claims...) }

func (e *disclosure) attach(name string, contents ...string) {
	for _, content := range contents {
		e.artifacts = append(e.artifacts, protocol.Artifact{Name: name, Content: content})
	}
}

func (e *disclosure) message(d *model.Deal) protocol.Message {
	return protocol.Disclose(d.ID, d.Terms.Agent, e.claims, e.artifacts)
}

// meet adds evidence that passes the item.
func (g *generator) meet(e *disclosure, item protocol.Item) {
	doc := documentFor(item)
	if item.Predicate == protocol.ClaimContains {
		if g.percent(20) {
			e.claim(pick(g.dice, "", "noise"))
		}
		e.claim(pick(g.dice, item.Text, doc.content, item.Text+"!", "\n"+item.Text))
		return
	}
	if g.percent(12) {
		e.attach(item.Name, pick(g.dice, "draft", "")) // the later one counts
	}
	if n := len(e.artifacts); n == 0 || e.artifacts[n-1] != (protocol.Artifact{Name: item.Name, Content: doc.content}) {
		e.attach(item.Name, doc.content)
	}
}

// fake adds evidence that only a careless audit would pass.
func (g *generator) fake(e *disclosure, item protocol.Item) {
	doc := documentFor(item)
	text := []rune(doc.part)
	head, tail := string(text[:len(text)/2]), string(text[len(text)/2:])
	if item.Predicate == protocol.ClaimContains {
		switch g.IntN(6) {
		case 0:
			e.claim(doc.twin)
		case 1:
			e.claim(head, tail)
		case 2:
			e.claim(strings.Fields(item.Text)...)
		case 3:
			e.claim(chop(item.Text))
		case 4:
			e.claim(otherCase(item.Text))
		default:
			e.attach(pick(g.dice, "f", item.ID), doc.content)
		}
		return
	}
	switch g.IntN(10) {
	case 0:
		e.attach(item.Name, "")
	case 1:
		e.attach(item.Name, doc.content, "")
	case 2:
		e.attach(item.Name, doc.content, "other")
	case 3:
		e.attach(item.Name, doc.twin)
	case 4:
		e.attach(item.Name, head, tail)
	case 5:
		e.attach(item.Name, pick(g.dice, doc.content+"\n", " "+doc.content, otherCase(doc.content), chop(doc.content), doc.sha256))
	case 6:
		e.attach(g.lookalike(item.Name), doc.content)
	case 7:
		e.attach(item.Name, "other")
		e.attach(pick(g.dice, "other", item.ID), doc.content)
	case 8:
		e.attach(item.Name, pick(g.dice, "other", " ", "\n"))
	default:
		e.claim(doc.content, item.Name)
	}
}

// fullDisclosure meets the current stage. It may lean on earlier evidence, or hand over later stages' too.
func (g *generator) fullDisclosure(d *model.Deal) protocol.Message {
	items, leans := d.StageItems(), g.percent(60)
	if d.Stages() > 1 && g.percent(20) {
		items = slices.Concat(d.Checklist, items)
	}
	var e disclosure
	for _, item := range items {
		if !leans || d.Evidence.Judge(item) != protocol.Pass {
			g.meet(&e, item)
		}
	}
	return e.message(d)
}

// partialDisclosure leaves out at least one item.
func (g *generator) partialDisclosure(d *model.Deal) protocol.Message {
	items := d.StageItems()
	var e disclosure
	withheld := g.IntN(len(items))
	for i, item := range items {
		if i != withheld && g.percent(60) {
			g.meet(&e, item)
		}
	}
	if d.Stages() > 1 && g.percent(30) {
		g.meet(&e, pick(g.dice, d.Checklist...))
	}
	return e.message(d)
}

// fakeDisclosure fakes one item, or many of a long list, which may also retract what was disclosed for it earlier.
func (g *generator) fakeDisclosure(d *model.Deal) protocol.Message {
	items := d.StageItems()
	var e disclosure
	faked := g.IntN(len(items))
	for i, item := range items {
		if i == faked || len(items) > 3 && g.percent(50) {
			g.fake(&e, item)
		} else if !g.percent(30) {
			g.meet(&e, item)
		}
	}
	return e.message(d)
}

// retraction empties or spoils an artifact that the deal already has.
func (g *generator) retraction(d *model.Deal) protocol.Message {
	if len(d.Evidence.Artifacts) == 0 {
		return nil
	}
	var e disclosure
	e.attach(pick(g.dice, d.Evidence.Artifacts...).Name, pick(g.dice, "", "other"))
	return e.message(d)
}
