package impl

import (
	"cmp"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// fault is a rejection in the usual words, with the id of the rule by which a dialect rewords it.
type fault struct {
	protocol.Error
	rule string
}

func newFault(rule, kind, code, message string) *fault {
	return &fault{protocol.Error{Kind: kind, Code: code, Message: message}, rule}
}

func stateError(rule, code, message string) *fault {
	return newFault(rule, protocol.StateError, code, message)
}

func validationError(rule, code, message string) *fault {
	return newFault(rule, protocol.ValidationError, code, message)
}

func (t *turn) wrongState(d *deal, rule string, needed ...protocol.State) *fault {
	if len(needed) == 0 {
		return stateError(rule, protocol.CodeWrongState, t.kind+" is allowed in no state")
	}
	names := make([]string, 0, 8)
	for _, state := range needed {
		names = append(names, string(t.rules.Spell(state)))
	}
	return stateError(rule, protocol.CodeWrongState,
		t.kind+" needs a deal that is "+strings.Join(names, " or ")+", and this one is "+string(t.rules.Spell(d.state)))
}

// reject puts a fault into the reply, in the dialect's words.
func (t *turn) reject(f *fault) {
	if t.rules.MutationReply == protocol.Allowed && f.Code == protocol.CodeTermMutation {
		t.reply.OK = true
		return
	}
	if theirs, reworded := t.rules.Errors[f.rule]; reworded {
		f.Kind, f.Code = theirs.Kind, cmp.Or(theirs.Code, f.Code)
	}
	t.reply.Error = &f.Error
}

// reportChecklist adds ChecklistFailure to an accepted message, if the dialect has it on that occasion.
func (t *turn) reportChecklist(occasion, result string) {
	if t.rules.ChecklistFailure == occasion && result != protocol.Pass {
		t.reply.Error = &protocol.Error{
			Kind: protocol.ChecklistFailure, Code: protocol.CodeChecklist,
			Message: "the evidence does not meet the checklist: see the Audit event",
		}
	}
}

func (t *turn) reportState(d *deal) {
	switch {
	case d != nil:
		t.reply.State = t.rules.Spell(d.state)
	case t.offerID != "":
		t.reply.State = t.rules.Spell(protocol.Proposed)
	}
}

// closesAs returns the state in which a rule closes a deal.
func (t *turn) closesAs(rule string, usual protocol.State) protocol.State {
	return cmp.Or(t.rules.ClosesAs[rule], usual)
}
