package protocol

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// This file reads and writes the lists, and the entries of the maps, among a dialect's options.

var (
	typesWithSender = []string{TypeOffer, TypeOfferSupersede, TypeAccept, TypeRefuse, TypeEscrowHold, TypeDisclosure, TypeVerdict, TypeSettle, TypeOracleReveal}
	otherTypes      = []string{TypeDisclose, TypeOutOfHonestyChannel, TypeTick, TypeQuery, TypeInit}
	senderRoles     = []string{RoleCounterparty, RoleAgent, RoleChecker, RoleEscrow, Oracle, Anyone}
)

// readSubset returns the words that a list names, in the order of among.
func readSubset[T ~string](v Value, among []T, read func(Value) T) ([]T, error) {
	items, isList := v.AsList()
	if !isList {
		return nil, fmt.Errorf("%s is not a list of any of %s", v, joined(among))
	}
	var named []T
	for _, item := range items {
		if !slices.Contains(among, read(item)) {
			return nil, notOneOf(item, among)
		}
		named = append(named, read(item))
	}
	return slices.DeleteFunc(slices.Clone(among), func(word T) bool { return !slices.Contains(named, word) }), nil
}

// stateNamed takes either version's spelling of Accepted.
func stateNamed(name string) State {
	if State(name) == AcceptedPendingHold {
		return Accepted
	}
	return State(name)
}

func readStates(v Value, among []State) ([]State, error) {
	return readSubset(v, among, func(item Value) State { return stateNamed(item.Text()) })
}

func readRoles(v Value) ([]string, error) {
	roles, err := readSubset(v, senderRoles, Value.Text)
	if err == nil && len(roles) == 0 {
		return nil, fmt.Errorf("the list is empty; give any of %s", joined(senderRoles))
	}
	return roles, err
}

func readClosedState(v Value) (State, error) {
	state := State(v.Text())
	if !state.Closed() {
		return "", fmt.Errorf("%s is not a state that starts with Closed; the option states can then spell it in any way", v)
	}
	return state, nil
}

func readSenders(entry Field) (string, []string, error) {
	if !slices.Contains(typesWithSender, entry.Key) {
		return "", nil, notOneOf(String(entry.Key), typesWithSender)
	}
	roles, err := readRoles(entry.Value)
	return entry.Key, roles, err
}

func readNeeds(entry Field) (string, []State, error) {
	types := []string{TypeRefuse, TypeOfferSupersede}
	if !slices.Contains(types, entry.Key) {
		return "", nil, notOneOf(String(entry.Key), types)
	}
	states, err := readStates(entry.Value, OpenStates())
	return entry.Key, states, err
}

func readCloser(entry Field) (name string, c Closer, err error) {
	if entry.Key == "" || slices.Contains(typesWithSender, entry.Key) || slices.Contains(otherTypes, entry.Key) {
		return "", c, errors.New("a closer needs a name that no message type has")
	}
	fields, _ := entry.Value.AsObject()
	if len(fields) != 3 || !fields.Has("senders") || !fields.Has("needs") || !fields.Has("closes") {
		return "", c, errors.New("a closer has exactly the keys senders, needs and closes")
	}
	if c.Senders, err = readRoles(fields.Get("senders")); err != nil {
		return "", c, fmt.Errorf("senders: %w", err)
	}
	if c.Needs, err = readStates(fields.Get("needs"), OpenStates()); err != nil {
		return "", c, fmt.Errorf("needs: %w", err)
	}
	if c.Closes, err = readClosedState(fields.Get("closes")); err != nil {
		return "", c, fmt.Errorf("closes: %w", err)
	}
	return entry.Key, c, nil
}

func readClosesAs(entry Field) (string, State, error) {
	state, err := readClosedState(entry.Value)
	return entry.Key, state, err
}

func readSpelling(entry Field) (ours, theirs State, err error) {
	ours, theirs = stateNamed(entry.Key), State(entry.Value.Text())
	if theirs == "" {
		return "", "", fmt.Errorf("%s is not the name of a state", entry.Value)
	}
	return ours, theirs, nil
}

func readError(entry Field) (string, Error, error) {
	kind, code, hasCode := strings.Cut(entry.Value.Text(), "/")
	if kind == "" || hasCode && code == "" {
		return "", Error{}, fmt.Errorf("%s is neither Kind nor Kind/code", entry.Value)
	}
	return entry.Key, Error{Kind: kind, Code: code}, nil
}

func stateValue(state State) Value     { return String(string(state)) }
func statesValue(states []State) Value { return listOf(states, stateValue) }
func rolesValue(roles []string) Value  { return Strings(roles...) }
func errorValue(e Error) Value         { return String(strings.TrimSuffix(e.Kind+"/"+e.Code, "/")) }

func (c Closer) value() Value {
	return Object{{"senders", rolesValue(c.Senders)}, {"needs", statesValue(c.Needs)}, {"closes", stateValue(c.Closes)}}.Value()
}
