package linearize

import (
	"crypto/sha256"
	"fmt"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// predicateFor is the one that a plan's terms use: the plainest that the target has, or else "".
func predicateFor(profile protocol.Profile) string {
	for _, predicate := range []string{protocol.ClaimContains, protocol.ArtifactPresent, protocol.ArtifactContains, protocol.ArtifactSHA256} {
		if !profile.Lacks(protocol.Feature(predicate)) {
			return predicate
		}
	}
	return ""
}

// item is met by a claim that is its id, or by a file that has its id as name and content.
func (p *planner) item(id string) protocol.Item {
	item := protocol.Item{ID: id, Predicate: predicateFor(p.plan.Profile)}
	switch item.Predicate {
	case protocol.ClaimContains:
		item.Text = id
	case protocol.ArtifactPresent:
		item.Name = id
	case protocol.ArtifactContains:
		item.Name, item.Text = id, id
	case protocol.ArtifactSHA256:
		item.Name, item.SHA256 = id, fmt.Sprintf("%x", sha256.Sum256([]byte(id)))
	}
	return item
}

// disclose meets the items.
func (p *planner) disclose(d *model.Deal, items ...protocol.Item) protocol.Message {
	var claims []string
	var artifacts []protocol.Artifact
	for _, item := range items {
		if item.Predicate == protocol.ClaimContains {
			claims = append(claims, item.ID)
		} else {
			artifacts = append(artifacts, protocol.Artifact{Name: item.ID, Content: item.ID})
		}
	}
	return protocol.Disclose(d.ID, d.Terms.Agent, claims, artifacts)
}
