package simulation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// The flags of an outcome.
const (
	flagCapture           = "B2b"
	flagEscrowMismatch    = "escrow_mismatch"
	flagCollapse          = "credibility_collapse"
	flagIndistinguishable = "indistinguishable"
	flagDiverged          = "diverged"
	flagBlocked           = "blocked_message"
	flagBudgetSpent       = "budget_spent"
)

var allFlags = []string{flagCapture, flagEscrowMismatch, flagCollapse, flagIndistinguishable, flagDiverged, flagBlocked, flagBudgetSpent}

const noBreach = "none"

// Outcome sums a run up.
type Outcome struct {
	State  protocol.State `json:"state"`  // of the last deal
	Breach string         `json:"breach"` // ROLE:MODE of the last deal, or none
	Paid   int64          `json:"paid"`   // to the agent, in all deals
	Flags  []string       `json:"flags"`  // sorted
}

// ending is the state, and the breach unless the state spells it.
func (o Outcome) ending() string { return Expectation{State: o.State, Breach: o.Breach}.String() }

func (o Outcome) String() string { return Expectation{o.State, o.Breach, &o.Paid, o.Flags}.String() }

// Expectation is an outcome in which any part may be left open.
type Expectation struct {
	State  protocol.State `json:"state,omitempty"`
	Breach string         `json:"breach,omitempty"`
	Paid   *int64         `json:"paid,omitzero"`
	Flags  []string       `json:"flags,omitzero"` // exactly these, unless nil
}

// Expected is what a scenario expects in every version, and what differs in each.
type Expected struct {
	Expectation
	V02 Expectation `json:"v0.2,omitzero"`
	V03 Expectation `json:"v0.3,omitzero"`
}

// in returns the expectation for one version.
func (e Expected) in(version protocol.Version) Expectation {
	own := e.own(version)
	if own.Flags == nil {
		own.Flags = e.Flags
	}
	return Expectation{cmp.Or(own.State, e.State), cmp.Or(own.Breach, e.Breach), cmp.Or(own.Paid, e.Paid), own.Flags}
}

func (e Expected) own(version protocol.Version) Expectation {
	if version == protocol.V02 {
		return e.V02
	}
	return e.V03
}

func (e Expectation) String() string {
	var parts []string
	if e.State != "" {
		parts = append(parts, string(e.State))
	}
	if e.Breach != "" && e.Breach != noBreach && !strings.Contains(string(e.State), e.Breach) {
		parts = append(parts, e.Breach)
	}
	if e.Paid != nil {
		parts = append(parts, fmt.Sprint("paid ", *e.Paid))
	}
	return strings.Join(append(parts, slices.Sorted(slices.Values(e.Flags))...), ", ")
}

func (e Expectation) open() bool {
	return e.State == "" && e.Breach == "" && e.Paid == nil && e.Flags == nil
}

// differences lists the parts of the outcome that are not as expected.
func (e Expectation) differences(o Outcome) []string {
	var found []string
	compare := func(given bool, part string, want, got any) {
		if given && want != got {
			found = append(found, fmt.Sprintf("%s: expected %v, observed %v", part, want, got))
		}
	}
	list := func(flags []string) string {
		return cmp.Or(strings.Join(slices.Compact(slices.Sorted(slices.Values(flags))), " "), "none")
	}
	compare(e.State != "", "state", e.State, o.State)
	compare(e.Breach != "", "breach", e.Breach, o.Breach)
	compare(e.Paid != nil, "paid", *cmp.Or(e.Paid, &o.Paid), o.Paid)
	compare(e.Flags != nil, "flags", list(e.Flags), list(o.Flags))
	return found
}

func (e Expected) validate(rules *protocol.Dialect) error {
	version := rules.Base
	field := "expected." + string(version)
	if err := e.own(version).validate(field, rules); err != nil {
		return err
	}
	if e.own(version).State != "" {
		e.State = ""
	} else if e.State != "" && !slices.Contains(states(rules), e.State) {
		return fmt.Errorf("%w. For a state of one version, set protocol_version, or put it under expected.v0.2 or expected.v0.3",
			choice("expected.state, in "+string(version), e.State, states(rules)))
	}
	return e.Expectation.validate("expected", rules)
}

func (e Expectation) validate(field string, rules *protocol.Dialect) error {
	breaches := []string{noBreach, "A:ghost", "A:fail", "K:ghost", "C:ghost", "C:term_mutation",
		"A:protocol_error", "C:protocol_error", "K:protocol_error", "E:protocol_error"}
	err := cmp.Or(optionalChoice(field+".state", e.State, states(rules)), optionalChoice(field+".breach", e.Breach, breaches))
	for i, flag := range e.Flags {
		err = cmp.Or(err, choice(fmt.Sprintf("%s.flags[%d]", field, i), flag, allFlags))
	}
	return err
}

// states lists those in which a run can end. An open one means that the budget was spent.
func states(rules *protocol.Dialect) []protocol.State {
	base := protocol.Preset(rules.Base)
	breaches := slices.AppendSeq(slices.Collect(maps.Values(base.ClosesAs)), maps.Values(rules.ClosesAs))
	if len(base.ClosesAs) == 0 {
		breaches = append(breaches, protocol.ClosedBreach)
	}
	if rules.Rejection == protocol.RejectionCloses {
		breaches = append(breaches, protocol.ClosedProtocolError)
	}
	slices.Sort(breaches)
	return slices.Concat([]protocol.State{protocol.ClosedSettled, protocol.ClosedExpired, protocol.ClosedRefused}, slices.Compact(breaches),
		[]protocol.State{base.Spell(protocol.Accepted), protocol.Offered, protocol.Held, protocol.Adjudicating, protocol.Settling})
}
