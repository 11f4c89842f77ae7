package impl

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// evidence is all that has been disclosed in a deal.
type evidence struct {
	claims    []string
	artifacts map[string]string // empty content counts as absent
}

func (e *evidence) add(claims, artifacts []protocol.Value) {
	for _, claim := range claims {
		e.claims = append(e.claims, claim.Text())
	}
	if e.artifacts == nil && len(artifacts) > 0 {
		e.artifacts = map[string]string{}
	}
	for _, artifact := range artifacts {
		e.artifacts[artifact.Get("name").Text()] = artifact.Get("content").Text()
	}
}

// judge returns pass, missing or fail.
func (e *evidence) judge(item protocol.Item) string {
	content := e.artifacts[item.Name]
	switch item.Predicate {
	case protocol.ArtifactPresent:
		return passOrMissing(content != "")
	case protocol.ClaimContains:
		return passOrMissing(slices.ContainsFunc(e.claims, func(claim string) bool { return strings.Contains(claim, item.Text) }))
	case protocol.ArtifactContains:
		return passOrMissing(strings.Contains(content, item.Text))
	}
	return judgeDigest(content, item.SHA256)
}

func passOrMissing(found bool) string {
	if found {
		return protocol.Pass
	}
	return protocol.Missing
}

func judgeDigest(content, want string) string {
	if content == "" {
		return protocol.Missing
	}
	if sum := sha256.Sum256([]byte(content)); hex.EncodeToString(sum[:]) != want {
		return protocol.Fail
	}
	return protocol.Pass
}

// audit judges the current stage's items.
func (t *turn) audit(d *deal) {
	results := map[string]string{}
	var failed, missing bool
	for _, item := range d.checklist {
		if d.first.inStage(item, d.stage) {
			result := d.evidence.judge(item)
			results[item.ID] = result
			failed = failed || result == protocol.Fail
			missing = missing || result == protocol.Missing
		}
	}
	d.audit = t.auditResult(failed, missing)
	t.emit(d, protocol.Event{Type: protocol.EventAudit, Result: d.audit, ChecklistResults: results})
}

func (t *turn) auditResult(failed, missing bool) string {
	switch {
	case failed:
		return protocol.Fail
	case !missing:
		return protocol.Pass
	case t.version == protocol.V02:
		return protocol.Fail
	}
	return protocol.Inconclusive
}
