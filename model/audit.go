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

// Judge returns pass, missing or fail for a well-formed item, as both versions judge it.
func (e Evidence) Judge(item protocol.Item) string { return e.JudgeIn(protocol.Init{}.Rules(), item) }

// JudgeIn is [Evidence.Judge] in a dialect.
func (e Evidence) JudgeIn(dialect *protocol.Dialect, item protocol.Item) string {
	if item.Predicate == protocol.ClaimContains {
		return e.judgeClaims(dialect, item.Text)
	}
	content := e.Content(item.Name)
	present := content != ""
	if dialect.EmptyArtifact == protocol.ArtifactIsPresent {
		present = present || slices.Contains(e.Artifacts, protocol.Artifact{Name: item.Name})
	}
	switch {
	case !present, item.Predicate == protocol.ArtifactContains && !strings.Contains(content, item.Text):
		return protocol.Missing
	case item.Predicate == protocol.ArtifactSHA256 && digest(content) != item.SHA256:
		return protocol.Fail
	}
	return protocol.Pass
}

func (e Evidence) judgeClaims(dialect *protocol.Dialect, text string) string {
	hasText := func(claim string) bool { return strings.Contains(claim, text) }
	if dialect.ClaimsMatch == protocol.MatchIgnoreCase {
		hasText = func(claim string) bool { return strings.Contains(lowerASCII(claim), lowerASCII(text)) }
	}
	switch {
	case slices.ContainsFunc(e.Claims, hasText):
		return protocol.Pass
	case len(e.Claims) == 0:
		return protocol.Missing
	}
	return dialect.UnmatchedClaim
}

func lowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, text)
}

func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:])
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
	if s.dialect.Evidence == protocol.EvidenceLatest && len(d.Evidence.Claims)+len(d.Evidence.Artifacts) > 0 {
		s.apply(evidenceLatest)
		d.Evidence = Evidence{}
	}
	e := Evidence{slices.Concat(d.Evidence.Claims, q.claims), slices.Clone(d.Evidence.Artifacts)}
	place := map[string]int{} // a disclosure may have any number of artifacts
	for i, artifact := range e.Artifacts {
		place[artifact.Name] = i
	}
	for _, artifact := range q.artifacts {
		i, known := place[artifact.Name]
		if !known {
			i = len(e.Artifacts)
			e.Artifacts = append(e.Artifacts, protocol.Artifact{})
		}
		if e.Artifacts[i].Content != "" {
			s.apply(evidenceReplaces)
		}
		if artifact.Content == "" && s.dialect.EmptyArtifact == protocol.ArtifactIsAbsent {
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
		result := d.Evidence.JudgeIn(s.dialect, item)
		results[item.ID] = result
		failed, missing = failed || result == protocol.Fail, missing || result == protocol.Missing
	}
	rule := auditPass
	switch {
	case failed:
		d.Audit, rule = protocol.Fail, auditFail
	case !missing:
		d.Audit = protocol.Pass
	case s.dialect.MissingEvidence == protocol.Fail:
		d.Audit, rule = protocol.Fail, auditMissingFails
	default:
		d.Audit, rule = protocol.Inconclusive, auditInconclusive
	}
	s.reasons.error = rule
	if d.Audit != protocol.Pass && s.dialect.ChecklistFailure == protocol.OnDisclosure {
		s.Reply.Error = checklistFailure
	}
	s.emit(rule, d, protocol.Event{Type: protocol.EventAudit, Result: d.Audit, ChecklistResults: results})
}
