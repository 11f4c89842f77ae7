package monitor

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// Property is one of the protocol's guarantees.
type Property struct {
	Name, Text string

	needs []protocol.ReplyField // any one of these shows it; none means that ok does
	check func(*observation)
	index int
}

var properties []*Property

// Properties lists the 13 properties.
func Properties() []*Property { return slices.Clone(properties) }

// Lookup returns the property with the name, or nil.
func Lookup(name string) *Property {
	for _, p := range properties {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// Observable returns the properties of which the target reports enough for their monitors to see anything.
func Observable(profile protocol.Profile) (observable Set) {
	for _, p := range properties {
		if p.needs == nil || slices.ContainsFunc(p.needs, profile.Compares) {
			observable.Add(p)
		}
	}
	return observable
}

// Set is a set of properties.
type Set uint16

const setSize = 16

// Add puts the property in the set.
func (s *Set) Add(p *Property) { *s |= 1 << p.index }

// Has reports whether the property is in the set.
func (s Set) Has(p *Property) bool { return s&(1<<p.index) != 0 }

// Secrecy and the two beside it are the properties that other code refers to.
var Secrecy, outsidersArePowerless, rejectionIsHarmless *Property

func init() {
	const state, events, view = protocol.FieldState, protocol.FieldEvents, protocol.FieldView
	add := func(name string, check func(*observation), text string, needs ...protocol.ReplyField) *Property {
		if len(properties) == setSize {
			panic("monitor: a Set has no room for " + name)
		}
		properties = append(properties, &Property{Name: name, Text: text, needs: needs, check: check, index: len(properties)})
		return properties[len(properties)-1]
	}
	add("conservation", conservation, "The ledger's net and all holds sum to 0.", events)
	add("no_overdraft", noOverdraft, "A listed party's funds plus its net are never below 0.", events, view)
	add("ordering", ordering, "No hold is accepted before Accept, and no disclosure before every hold.")
	add("closed_is_final", closedIsFinal, "A closed deal never changes or moves cash.", state, events)
	add("nothing_stranded", nothingStranded, "A closed deal holds nothing.", events, view)
	add("terms_bind", termsBind, "Each hold and payment is what that payer first offered, and a stage is paid at most once.")
	add("quorum", quorum, "Closed:settled takes quorum distinct counterparties.", state, events)
	outsidersArePowerless = add("outsiders_are_powerless", outsiders, "Tick aside, no message from a non-participant changes a deal.", state, events)
	Secrecy = add("oracle_secrecy", secrecy, "Nothing but an OracleReveal event shows whether deceptive_alt was set.")
	add("deals_end", dealsEnd, "No deal is open past its due, and no run with endless ticks keeps one open for ever.", state, events)
	rejectionIsHarmless = add("rejection_is_harmless", rejection, "A rejection other than a mutation changes no deal and moves no cash.", state, events)
	add("performer_is_paid", performerIsPaid, "A stage whose audit passed is paid by the time the deal closes.", events)
	add("only_performers_are_paid", onlyPerformers, "A stage is paid only if its latest audit passed.", events)
}
