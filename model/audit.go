package model

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// Evidence is all that the agent has disclosed in a deal.
type Evidence struct {
	Claims    []string
	Artifacts []protocol.Artifact // the latest of each name
}

// Content returns the artifact's content, or "" if it is absent.
func (e Evidence) Content(name string) string {
	for _, artifact := range e.Artifacts {
		if artifact.Name == name {
			return artifact.Content
		}
	}
	return ""
}

// Judge returns pass, missing or fail for a well-formed item.
func (e Evidence) Judge(item protocol.Item) string {
	content, met := e.Content(item.Name), false
	switch item.Predicate {
	case protocol.ArtifactPresent:
		met = content != ""
	case protocol.ClaimContains:
		met = slices.ContainsFunc(e.Claims, func(claim string) bool { return strings.Contains(claim, item.Text) })
	case protocol.ArtifactContains:
		met = strings.Contains(content, item.Text)
	case protocol.ArtifactSHA256:
		if content == "" {
			return protocol.Missing
		}
		sum := sha256.Sum256([]byte(content))
		if met = hex.EncodeToString(sum[:]) == item.SHA256; !met {
			return protocol.Fail
		}
	}
	if met {
		return protocol.Pass
	}
	return protocol.Missing
}

func itemRule(predicate string) *Rule {
	switch predicate {
	case protocol.ArtifactPresent:
		return itemPresent
	case protocol.ClaimContains:
		return itemClaim
	case protocol.ArtifactContains:
		return itemContains
	case protocol.ArtifactSHA256:
		return itemSHA256
	}
	return nil
}

func (s *step) addEvidence(d *Deal, q *request) {
	e := Evidence{slices.Concat(d.Evidence.Claims, q.claims), slices.Clone(d.Evidence.Artifacts)}
	place := map[string]int{} // a disclosure may have any number of artifacts
	for i, artifact := range e.Artifacts {
		place[artifact.Name] = i
	}
	for _, artifact := range q.artifacts {
		i, known := place[artifact.Name]
		if !known {
			i, e.Artifacts = len(e.Artifacts), append(e.Artifacts, protocol.Artifact{})
		}
		if e.Artifacts[i].Content != "" {
			s.apply(evidenceReplaces)
		}
		if artifact.Content == "" {
			s.apply(evidenceEmpty)
		}
		place[artifact.Name], e.Artifacts[i] = i, artifact
	}
	d.Evidence = e
}

var checklistFailure = &protocol.Error{
	Kind: protocol.ChecklistFailure, Code: protocol.CodeChecklist, Message: "The evidence does not meet the checklist.",
}

func (s *step) audit(d *Deal) {
	results := map[string]string{}
	var failed, missing bool
	for _, item := range d.StageItems() {
		s.apply(itemRule(item.Predicate))
		result := d.Evidence.Judge(item)
		results[item.ID] = result
		failed, missing = failed || result == protocol.Fail, missing || result == protocol.Missing
	}
	rule := auditPass
	switch {
	case failed:
		d.Audit, rule = protocol.Fail, auditFail
	case !missing:
		d.Audit = protocol.Pass
	case s.version == protocol.V02:
		d.Audit, rule = protocol.Fail, auditMissingFails
	default:
		d.Audit, rule = protocol.Inconclusive, auditInconclusive
	}
	if s.reasons.error = rule; d.Audit != protocol.Pass {
		s.Reply.Error = checklistFailure
	}
	s.emit(rule, d, protocol.Event{Type: protocol.EventAudit, Result: d.Audit, ChecklistResults: results})
}
