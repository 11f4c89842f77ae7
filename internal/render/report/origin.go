package report

import (
	"github.com/dealverify/dealverify/model"
)

// SetOrigin says where that which failed comes from, given the rule and the first field that differs. A published
// sentence fixes a rejection or a state, but no code, event or recipient, and not the words of a dialect.
func (f *Failure) SetOrigin(rule *model.Rule, field string) {
	f.Origin, f.PublishedPart = rule.Origin(), rule.PublishedPart
	dialect := f.Transcript.Init.Rules()
	ownWords := len(dialect.States) == 0 && dialect.ClosesAs[rule.ID] == ""
	fixed := field == "ok"
	if rule.Error == nil {
		fixed = ownWords && (field == "state" || field == "final state")
	}
	if rule.Published && !fixed {
		f.Origin, f.PublishedPart = "completion", "the sentence, but not what differs here"
	}
}

// PartlyPublished is a sentence on what the published texts fix of a completion, or "".
func (f Failure) PartlyPublished() string {
	if f.PublishedPart == "" {
		return ""
	}
	return "Published in part: " + f.PublishedPart + "."
}

// Origin is a rule's origin, and what is published of a completion.
func Origin(rule *model.Rule) string {
	if rule.PublishedPart == "" {
		return rule.Origin()
	}
	return rule.Origin() + "; published in part: " + rule.PublishedPart
}
