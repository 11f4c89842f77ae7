package model

import (
	"cmp"

	"github.com/dealverify/dealverify/protocol"
)

// word puts a finished reply into the dialect's words.
func (s *step) word() {
	reply := &s.Reply
	if len(s.dialect.States) > 0 {
		reply.State = s.dialect.Spell(reply.State)
		for i := range reply.Events {
			if e := &reply.Events[i]; e.State != "" {
				e.State = s.dialect.Spell(e.State)
			}
		}
	}
	switch {
	case s.Accepted():
	case s.Decision.isMutation() && s.dialect.MutationReply == protocol.Allowed:
		reply.OK, reply.Error = true, nil
	default:
		reply.Error = s.Decision.ErrorIn(s.dialect)
	}
}

// ErrorIn is what the rule rejects with in a dialect's words, or nil if it is no check.
func (r *Rule) ErrorIn(dialect *protocol.Dialect) *protocol.Error {
	theirs, reworded := dialect.Errors[r.ID]
	if !reworded || r.Error == nil {
		return r.Error
	}
	return &protocol.Error{Kind: theirs.Kind, Code: cmp.Or(theirs.Code, r.Error.Code), Message: r.Error.Message}
}

func (r *Rule) isMutation() bool { return r.Error != nil && r.Error.Code == protocol.CodeTermMutation }

// Nearest returns the reply to compare another with. A message that fails several checks may have
// the error of any that come in no order, so it is [Outcome.Reply] with got's error if that is one of those.
func (o *Outcome) Nearest(got *protocol.Reply, profile protocol.Profile) *protocol.Reply {
	if got.OK || got.Error == nil || o.alsoFailed == (RuleSet{}) || o.Decision.isMutation() {
		return &o.Reply
	}
	if sameError(o.Reply.Error, got.Error, profile) {
		return &o.Reply
	}
	for rule := range o.alsoFailed.All() {
		if other := rule.ErrorIn(o.dialect); o.mayRejectFor(rule) && sameError(other, got.Error, profile) {
			reply := o.Reply
			reply.Error = other
			return &reply
		}
	}
	return &o.Reply
}

// mayRejectFor reports whether a later check that failed may stand in for the first. The rules of form have no order.
func (o *Outcome) mayRejectFor(later *Rule) bool {
	if o.dialect.ErrorOrder == protocol.Any {
		return !later.isMutation()
	}
	return later.Error.Code == protocol.CodeMalformed && o.Decision.Error.Code == protocol.CodeMalformed
}

func sameError(a, b *protocol.Error, profile protocol.Profile) bool {
	return (a.Kind == b.Kind || !profile.Compares(protocol.FieldErrorKind)) &&
		(a.Code == b.Code || !profile.Compares(protocol.FieldErrorCode))
}
