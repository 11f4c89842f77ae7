package impl

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"

	"github.com/dealverify/dealverify/protocol"
)

// evidence is all that has been disclosed in a deal.
type evidence struct {
	claims    []string
	artifacts map[string]string // by name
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
func (e *evidence) judge(item protocol.Item, rules *protocol.Dialect) string {
	content := e.artifacts[item.Name]
	present := content != "" || rules.EmptyArtifact == protocol.ArtifactIsPresent && e.has(item.Name)
	switch item.Predicate {
	case protocol.ArtifactPresent:
		return passOrMissing(present)
	case protocol.ClaimContains:
		return e.judgeClaims(item.Text, rules)
	case protocol.ArtifactContains:
		return passOrMissing(strings.Contains(content, item.Text))
	}
	if !present {
		return protocol.Missing
	}
	return judgeDigest(content, item.SHA256)
}

func (e *evidence) has(artifact string) bool {
	_, disclosed := e.artifacts[artifact]
	return disclosed
}

func (e *evidence) judgeClaims(text string, rules *protocol.Dialect) string {
	contains := strings.Contains
	if rules.ClaimsMatch == protocol.MatchIgnoreCase {
		contains = containsInAnyCase
	}
	switch {
	case slices.ContainsFunc(e.claims, func(claim string) bool { return contains(claim, text) }):
		return protocol.Pass
	case len(e.claims) == 0:
		return protocol.Missing
	}
	return rules.UnmatchedClaim
}

func containsInAnyCase(claim, text string) bool {
	return strings.Contains(strings.Map(lowerASCII, claim), strings.Map(lowerASCII, text))
}

func lowerASCII(r rune) rune {
	if r > unicode.MaxASCII {
		return r
	}
	return unicode.ToLower(r)
}

func passOrMissing(found bool) string {
	if found {
		return protocol.Pass
	}
	return protocol.Missing
}

func judgeDigest(content, want string) string {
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
			result := d.evidence.judge(item, t.rules)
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
	case t.rules.MissingEvidence == protocol.Fail:
		return protocol.Fail
	}
	return protocol.Inconclusive
}

// stagePasses reports whether the evidence so far meets every item of the current stage.
func (t *turn) stagePasses(d *deal) bool {
	return !slices.ContainsFunc(d.checklist, func(item protocol.Item) bool {
		return d.first.inStage(item, d.stage) && d.evidence.judge(item, t.rules) != protocol.Pass
	})
}
