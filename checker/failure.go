package checker

import (
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Failure is the first thing wrong with a transcript.
type Failure struct {
	Step int // the index of the message that shows it

	Rule        *model.Rule // the first rule whose output differs, if one does
	Differences []Difference
	Violations  []Violation     // the properties that the reply breaks
	Fault       *protocol.Fault // the target gave no reply
}

// Violation is a property that a reply breaks.
type Violation struct {
	Property string `json:"property"`
	Text     string `json:"text"`   // what the property says
	Detail   string `json:"detail"` // what happened instead
}

func violation(v monitor.Violation) Violation {
	return Violation{v.Property.Name, v.Property.Text, v.Detail}
}

// RuleID is the id of the rule that failed, target.crash and the like for a fault, or "".
func (f *Failure) RuleID() string {
	switch {
	case f.Fault != nil:
		return "target." + string(f.Fault.Kind)
	case f.Rule != nil:
		return f.Rule.ID
	}
	return ""
}

// Property is the name of the first property that failed, or "".
func (f *Failure) Property() string {
	if len(f.Violations) == 0 {
		return ""
	}
	return f.Violations[0].Property
}

// Name is the rule's id, or else the property's name. Failures of one name count as one.
func (f *Failure) Name() string {
	if id := f.RuleID(); id != "" {
		return id
	}
	return f.Property()
}

// Waiver is the entry of known differences that lists this failure.
func (f *Failure) Waiver(reason string) Waiver {
	if id := f.RuleID(); id != "" {
		return Waiver{Rule: id, Reason: reason}
	}
	return Waiver{Property: f.Property(), Reason: reason}
}
