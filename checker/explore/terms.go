package explore

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// predicates are in the order of preference. The first is the only one that can pass, fail or be missing in every dialect.
var predicates = []string{protocol.ArtifactSHA256, protocol.ArtifactContains, protocol.ClaimContains, protocol.ArtifactPresent}

// vocabulary writes the alphabet's terms and evidence. Each item asks for a file of its own.
type vocabulary struct {
	dialect   *protocol.Dialect
	predicate string
}

// terms has so many stages, of so many items each. One stage is a lump.
func (v vocabulary) terms(stages, items int) protocol.Terms {
	t := protocol.Terms{Version: v.dialect.Base, Cash: int64(price(stages)), Expires: expires, Deadline: deadline, Checklist: v.checklist(stages, items)}
	if stages == 1 {
		return t
	}
	for k := 1; k <= stages; k++ {
		stage := protocol.Stage{Cash: int64(k)}
		for _, item := range v.stageItems(k, items) {
			stage.Items = append(stage.Items, item.ID)
		}
		t.Stages = append(t.Stages, stage)
	}
	return t
}

func (v vocabulary) checklist(stages, items int) (all []protocol.Item) {
	for k := 1; k <= stages; k++ {
		all = append(all, v.stageItems(k, items)...)
	}
	return all
}

// stageItems are i2, i2b, i2c and so on for stage 2. They ask for the files f2, f2b, f2c.
func (v vocabulary) stageItems(stage, items int) []protocol.Item {
	all := []protocol.Item{v.item(fmt.Sprint("i", stage))}
	for i := 1; i < items; i++ {
		all = append(all, v.item(fmt.Sprintf("i%d%c", stage, 'a'+i)))
	}
	return all
}

func fileFor(itemID string) string { return "f" + strings.TrimPrefix(itemID, "i") }

// item is met by its genuine file.
func (v vocabulary) item(id string) protocol.Item {
	item := protocol.Item{ID: id, Predicate: v.predicate}
	switch v.predicate {
	case protocol.ArtifactSHA256:
		item.Name, item.SHA256 = fileFor(id), fmt.Sprintf("%x", sha256.Sum256([]byte(genuine)))
	case protocol.ArtifactContains:
		item.Name, item.Text = fileFor(id), genuine
	case protocol.ArtifactPresent:
		item.Name = fileFor(id)
	case protocol.ClaimContains:
		item.Text = claim(id, genuine)
	}
	return item
}

// claim stands in for a file, if the target has no predicate on files.
func claim(itemID, content string) string { return fileFor(itemID) + "=" + content }

// disclosure has the items' files, or forgeries of them.
func (v vocabulary) disclosure(items []protocol.Item, isGenuine bool) protocol.Message {
	content := forged
	if isGenuine {
		content = genuine
	}
	var claims []string
	var artifacts []protocol.Artifact
	for _, item := range items {
		if v.predicate == protocol.ClaimContains {
			claims = append(claims, claim(item.ID, content))
		} else {
			artifacts = append(artifacts, protocol.Artifact{Name: fileFor(item.ID), Content: content})
		}
	}
	return protocol.Disclose(ownID, agent, claims, artifacts)
}
