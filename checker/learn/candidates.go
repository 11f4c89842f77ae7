package learn

import (
	"slices"
	"strings"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// A candidate is a small change to a dialect, of one setting or of two that go together.
type candidate []Setting

func (c candidate) sets(s Setting) bool { return slices.ContainsFunc(c, s.setsSameAs) }

// anyErrorOrder is the last resort, since it also accepts errors that a sharper dialect explains.
var anyErrorOrder = candidate{{Option: "error_order", Value: protocol.String(protocol.Any)}}

// roles are those that a list of senders may gain or lose.
var roles = []string{protocol.RoleCounterparty, protocol.RoleAgent, protocol.RoleChecker, protocol.RoleEscrow, protocol.Oracle}

// neighbours lists the changes that need no word of the target's: another value, or one more or fewer in a list.
func neighbours(d *protocol.Dialect) (all []candidate) {
	add := func(option, key string, values ...protocol.Value) {
		for _, value := range values {
			all = append(all, candidate{{option, key, value}})
		}
	}
	for _, option := range protocol.Options() {
		if option.Name != anyErrorOrder[0].Option {
			add(option.Name, "", slices.DeleteFunc(slices.Clone(option.Choices), option.Of(d).Equal)...)
		}
	}
	add("ghosts", "", toggles(d.Ghosts, protocol.Preset(d.Base).Ghosts)...)
	add("timeouts", "", toggles(d.Timeouts, protocol.OpenStates())...)
	for _, t := range model.MessageTypes(d) {
		_, isOwnCloser := d.Closers[t.Name]
		switch {
		case isOwnCloser:
			for _, senders := range otherSenders(t.Senders) {
				add("closers", t.Name, closer(senders, list(t.Needs), t.Closes))
			}
			for _, needs := range toggles(t.Needs, protocol.OpenStates()) {
				add("closers", t.Name, closer(list(t.Senders), needs, t.Closes))
			}
		case t.ToDeal():
			add("senders", t.Name, otherSenders(t.Senders)...)
		}
		if _, varies := d.Needs[t.Name]; varies {
			add("needs", t.Name, toggles(t.Needs, protocol.OpenStates())...)
		}
	}
	return all
}

func otherSenders(senders []string) []protocol.Value {
	named := slices.DeleteFunc(slices.Clone(senders), func(role string) bool { return role == protocol.Anyone })
	lists := append(toggles(named, roles), protocol.Strings(protocol.Anyone))
	if len(named) != 1 {
		return lists
	}
	// One role in place of another takes two toggles, and neither need explain more by itself.
	for _, role := range roles {
		if role != named[0] {
			lists = append(lists, protocol.Strings(role))
		}
	}
	return lists
}

// toggles returns, for each of the words, the list with it added or taken out.
func toggles[T ~string](present, words []T) (lists []protocol.Value) {
	for _, word := range words {
		changed := slices.DeleteFunc(slices.Clone(present), func(other T) bool { return other == word })
		if len(changed) == len(present) {
			changed = append(changed, word)
		}
		lists = append(lists, list(changed))
	}
	return lists
}

func list[T ~string](words []T) protocol.Value {
	values := make([]protocol.Value, len(words))
	for i, word := range words {
		values[i] = text(word)
	}
	return protocol.List(values...)
}

func text[T ~string](word T) protocol.Value { return protocol.String(string(word)) }

func closer(senders, needs protocol.Value, closes protocol.State) protocol.Value {
	return protocol.Object{{Key: "senders", Value: senders}, {Key: "needs", Value: needs}, {Key: "closes", Value: text(closes)}}.Value()
}

// suggestions lists the changes that would take over the target's words in a mismatch.
func (m mismatch) suggestions(d *protocol.Dialect, profile protocol.Profile) (all []candidate) {
	got := m.step.Reply
	if !m.want.Accepted() && !got.OK && got.Error != nil {
		all = append(all, candidate{{"errors", m.want.Decision.ID, m.theirError(profile)}})
	}
	if m.before != nil && m.before.Role(m.step.Message.From()) != "" && got.OK && model.TypeNamed(d, m.step.Message.Type()).Name == "" {
		all = append(all, m.asCloser(d))
	}
	if profile.Compares(protocol.FieldState) && got.State != m.want.Reply.State {
		all = append(all, m.respellings(d, m.step.Message.OfferID(), got.State)...)
	}
	for _, e := range got.Events {
		if e.Type == protocol.EventClosed && profile.Compares(protocol.FieldEvents) && !slices.ContainsFunc(m.want.Reply.Events, e.Equal) {
			all = append(all, m.respellings(d, e.OfferID, e.State)...)
		}
	}
	return all
}

func (m mismatch) theirError(profile protocol.Profile) protocol.Value {
	ours, theirs := m.want.Decision.Error, *m.step.Reply.Error
	if !profile.Compares(protocol.FieldErrorKind) {
		theirs.Kind = ours.Kind
	}
	if !profile.Compares(protocol.FieldErrorCode) || theirs.Code == ours.Code {
		return text(theirs.Kind)
	}
	return text(theirs.Kind + "/" + theirs.Code)
}

// asCloser takes a message of a type that the dialect lacks for one that closes the deal.
func (m mismatch) asCloser(d *protocol.Dialect) candidate {
	message := m.step.Message
	closes, spelling := closedStateSpelled(d, m.step.Reply.State)
	entry := closer(protocol.Strings(m.before.Role(message.From())), list([]protocol.State{m.before.State}), closes)
	return append(candidate{{"closers", message.Type(), entry}}, spelling...)
}

// respellings lists the changes after which a deal's state would read as theirs.
func (m mismatch) respellings(d *protocol.Dialect, offerID string, theirs protocol.State) (all []candidate) {
	ours := protocol.Proposed
	if deal := m.world.Deal(offerID); deal != nil {
		ours = deal.State
	}
	respelled := candidate{{"states", string(ours), text(theirs)}}
	if !ours.Closed() {
		return []candidate{respelled}
	}
	closes, spelling := closedStateSpelled(d, theirs)
	for _, rule := range model.ClosingRules() {
		all = append(all, append(candidate{{"closes_as", rule.ID, text(closes)}}, spelling...))
	}
	for name, c := range d.Closers {
		all = append(all, append(candidate{{"closers", name, closer(list(c.Senders), list(c.Needs), closes)}}, spelling...))
	}
	if theirs.Closed() { // of equal changes the first wins, and one of ours should not be spelled as another
		return append(all, respelled)
	}
	return slices.Insert(all, 0, respelled)
}

// closedStateSpelled returns a closed state that reads as theirs, and the setting that this takes, if any.
func closedStateSpelled(d *protocol.Dialect, theirs protocol.State) (protocol.State, []Setting) {
	for _, state := range model.States(d) {
		if state.Closed() && d.Spell(state) == theirs {
			return state, nil
		}
	}
	if theirs.Closed() && d.Spell(theirs) == theirs || theirs == "" {
		return "Closed" + protocol.State(strings.TrimPrefix(string(theirs), "Closed")), nil
	}
	ours := "Closed:" + theirs
	return ours, []Setting{{"states", string(ours), text(theirs)}}
}
