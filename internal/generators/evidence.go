// This file writes disclosures: full, partial and fake.

package generators

import (
	"slices"
	"strings"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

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

func (g *generator) disclose(d *model.Deal, e disclosure) protocol.Message {
	return protocol.Disclose(d.ID, g.sender(d, protocol.TypeDisclosure, d.Terms.Agent), e.claims, e.artifacts)
}

// meet adds evidence that passes the item.
func (g *generator) meet(e *disclosure, item protocol.Item) {
	doc := documentFor(item)
	if item.Predicate == protocol.ClaimContains {
		if g.chance(chanceOfIrrelevantClaim) {
			e.claim(g.irrelevantClaim())
		}
		e.claim(pick(g.dice, item.Text, doc.content, item.Text+"!", "\n"+item.Text))
		return
	}
	if g.chance(chanceOfReplacedArtifact) {
		e.attach(item.Name, pick(g.dice, "draft", "")) // the later one counts
	}
	wanted := protocol.Artifact{Name: item.Name, Content: doc.content}
	if len(e.artifacts) == 0 || e.artifacts[len(e.artifacts)-1] != wanted {
		e.artifacts = append(e.artifacts, wanted)
	}
}

func (g *generator) irrelevantClaim() string {
	if g.omits(protocol.FeatureOddText) {
		return "noise"
	}
	return pick(g.dice, "", "noise")
}

// fake adds evidence that only a careless audit would pass.
func (g *generator) fake(e *disclosure, item protocol.Item) {
	if item.Predicate == protocol.ClaimContains {
		g.fakeClaim(e, item)
	} else {
		g.fakeArtifact(e, item)
	}
}

func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func (g *generator) fakeClaim(e *disclosure, item protocol.Item) {
	doc := documentFor(item)
	switch g.IntN(6) {
	case 0:
		e.claim(doc.nearMiss)
	case 1:
		e.claim(halves(doc.part)...)
	case 2:
		e.claim(strings.Fields(item.Text)...)
	case 3:
		e.claim(dropLast(item.Text))
	case 4:
		e.claim(otherCase(item.Text))
	case 5:
		e.attach(pick(g.dice, "f", item.ID), doc.content)
	}
}

func (g *generator) fakeArtifact(e *disclosure, item protocol.Item) {
	doc := documentFor(item)
	switch g.IntN(10) {
	case 0:
		e.attach(item.Name, "")
	case 1:
		e.attach(item.Name, doc.content, "")
	case 2:
		e.attach(item.Name, doc.content, "other")
	case 3:
		e.attach(item.Name, doc.nearMiss)
	case 4:
		e.attach(item.Name, halves(doc.part)...)
	case 5:
		e.attach(item.Name, pick(g.dice, doc.content+"\n", " "+doc.content, otherCase(doc.content), dropLast(doc.content), doc.sha256))
	case 6:
		e.attach(g.lookalike(item.Name), doc.content)
	case 7:
		e.attach(item.Name, "other")
		e.attach(pick(g.dice, "other", item.ID), doc.content)
	case 8:
		e.attach(item.Name, pick(g.dice, "other", " ", "\n"))
	case 9:
		e.claim(doc.content, item.Name)
	}
}

// fullDisclosure meets the current stage. It may rely on earlier evidence, or hand over later stages' too.
func (g *generator) fullDisclosure(d *model.Deal) protocol.Message {
	items := d.StageItems()
	reliesOnEarlier := g.chance(chanceOfRelyingOnEarlier)
	if d.Stages() > 1 && g.chance(chanceOfAllStagesAtOnce) {
		items = slices.Concat(d.Checklist, items)
	}
	var e disclosure
	for _, item := range items {
		if !reliesOnEarlier || d.Evidence.JudgeIn(g.dialect, item) != protocol.Pass {
			g.meet(&e, item)
		}
	}
	return g.disclose(d, e)
}

// partialDisclosure leaves out at least one item.
func (g *generator) partialDisclosure(d *model.Deal) protocol.Message {
	items := d.StageItems()
	var e disclosure
	withheld := g.IntN(len(items))
	for i, item := range items {
		if i != withheld && g.chance(chanceOfItemInPartial) {
			g.meet(&e, item)
		}
	}
	if d.Stages() > 1 && g.chance(chanceOfOtherStageItem) {
		g.meet(&e, pick(g.dice, d.Checklist...))
	}
	return g.disclose(d, e)
}

// fewItems is the longest list of which only one item is faked.
const fewItems = 3

// fakeDisclosure fakes one item, or many of a long list, which may also retract what was disclosed for it earlier.
func (g *generator) fakeDisclosure(d *model.Deal) protocol.Message {
	items := d.StageItems()
	var e disclosure
	faked := g.IntN(len(items))
	for i, item := range items {
		if i == faked || len(items) > fewItems && g.chance(chanceOfAnotherFake) {
			g.fake(&e, item)
		} else if !g.chance(chanceOfOmissionBesideFake) {
			g.meet(&e, item)
		}
	}
	return g.disclose(d, e)
}

// retraction empties or spoils an artifact that the deal already has.
func (g *generator) retraction(d *model.Deal) protocol.Message {
	if len(d.Evidence.Artifacts) == 0 {
		return nil
	}
	var e disclosure
	e.attach(pick(g.dice, d.Evidence.Artifacts...).Name, pick(g.dice, "", "other"))
	return g.disclose(d, e)
}
