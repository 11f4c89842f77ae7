package checker

import (
	"slices"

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
	// BrokenWaiver says that the condition of an entry that might have waived it could not be evaluated.
	BrokenWaiver error

	unwaived []Difference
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

// Waiver is the entry of known differences that lists every failure of this name.
func (f *Failure) Waiver(reason string) Waiver {
	if id := f.RuleID(); id != "" {
		return Waiver{Rule: id, Reason: reason}
	}
	return Waiver{Property: f.Property(), Reason: reason}
}

// Waivers are the narrowest entries that together cover this failure, or nil if none can.
func (f *Failure) Waivers(reason string) (entries Known) {
	ends := false
	for _, d := range f.unwaived {
		i := slices.IndexFunc(entries, func(w Waiver) bool { return w.Rule == d.Rules[0].ID })
		if i < 0 {
			i, entries = len(entries), append(entries, Waiver{Rule: d.Rules[0].ID, Reason: reason})
		}
		entries[i].Fields = entries[i].Fields.with(d.fields())
		ends = ends || !d.Cosmetic()
	}
	if ends { // what it breaks is part of the difference
		return entries
	}
	for _, v := range f.Violations {
		entries = union(entries, Waiver{Property: v.Property, Reason: reason})
	}
	return entries
}
