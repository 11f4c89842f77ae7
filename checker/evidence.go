package checker

import (
	"slices"

	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// What became of a property.
const (
	Held           = "held"
	Failed         = "failed"
	KnownWeakness  = "known weakness of v0.2"
	Waived         = "waived"
	NeverExercised = "never exercised"
	Unobservable   = "unobservable on this target"

	// For a user's property that asks for an example.
	Seen      = "seen"
	NeverSeen = "never seen"
)

// Evidence says what was checked, and what was not.
type Evidence struct {
	Versions     []protocol.Version `json:"protocol_versions"`
	Dialect      *protocol.Dialect  `json:"dialect,omitempty"` // the first that is no preset
	Compared     bool               `json:"compared_with_model"`
	RulesTotal   int                `json:"rules_total"`
	RulesReached int                `json:"rules_reached"`
	// RulesReachable counts those that the target's features and reply fields allow.
	RulesReachable int `json:"rules_reachable"`
	// Unreached are the rules that never applied in a reply that was looked at and matched.
	Unreached  []string               `json:"rules_unchecked"`
	Properties map[string]string      `json:"properties"`
	Waived     map[string]int         `json:"waived"` // how often each listed rule or property came up
	Closings   map[protocol.State]int `json:"closing_states"`
	Unreported []protocol.ReplyField  `json:"not_compared"`
	Omitted    []protocol.Feature     `json:"omitted"`
	// Shared says that others use the target, so that no time and no stranger's balance was compared.
	Shared bool `json:"shared,omitzero"`
	// Referenced says that replies were compared with a reference's. SharedFaults counts the transcripts in which both stopped answering.
	Referenced       bool            `json:"compared_with_reference,omitzero"`
	SharedFaults     int             `json:"shared_faults,omitzero"`
	FirstSharedFault *protocol.Fault `json:"first_shared_fault,omitempty"`
	// Shortfall says why this is too little for a pass, even if nothing failed.
	Shortfall string `json:"shortfall,omitempty"`

	dialects []*protocol.Dialect
}

// Dialects lists those under which something was checked, presets included. Only a file of transcripts mixes the two.
func (e Evidence) Dialects() []*protocol.Dialect {
	switch {
	case e.Dialect == nil:
		var presets []*protocol.Dialect
		for _, version := range e.Versions {
			presets = append(presets, protocol.Preset(version))
		}
		return presets
	case e.dialects == nil:
		return []*protocol.Dialect{e.Dialect}
	}
	return e.dialects
}

// Evidence sums the results up. known is what they were judged with.
func (t *Tally) Evidence(known Known) Evidence {
	e := Evidence{
		Compared:   !t.uncompared,
		Properties: map[string]string{}, Waived: map[string]int{},
		Closings: t.closings, Unreported: t.unreported, Omitted: t.omitted, Shared: t.shared,
	}
	for _, dialect := range t.dialects {
		e.Versions = union(e.Versions, dialect.Base)
		if e.Dialect == nil && dialect.Init().Dialect != nil {
			e.Dialect, e.dialects = dialect, t.dialects
		}
	}
	slices.Sort(e.Versions)
	for _, w := range known {
		if name := w.Rule + w.Property; name != "" {
			e.Waived[name] = t.excused[name]
		}
	}
	for _, rule := range model.Rules() {
		if !slices.ContainsFunc(t.dialects, rule.InDialect) {
			continue
		}
		if t.reachable.Has(rule) || t.seen.rules.Has(rule) {
			e.RulesReachable++
		}
		if e.RulesTotal++; t.seen.rules.Has(rule) && e.Waived[rule.ID] == 0 {
			e.RulesReached++
		} else {
			e.Unreached = append(e.Unreached, rule.ID)
		}
	}
	for _, p := range monitor.Properties() {
		e.Properties[p.Name] = t.status(p, known)
	}
	for _, p := range t.own {
		e.Properties[p.Name] = t.ownStatus(p)
	}
	if t.referenced {
		e.Compared, e.Referenced = false, true
		e.SharedFaults, e.FirstSharedFault = t.sharedFaults, t.firstShared
		clear(e.Properties)
	}
	e.Shortfall = t.shortfall(e, known)
	return e
}

func (t *Tally) status(p *monitor.Property, known Known) string {
	switch {
	case slices.Contains(t.failed, p.Name):
		return Failed
	case t.excused[p.Name] > 0 && t.isWeakness(p.Name) && !known.Lists(p.Name):
		return KnownWeakness
	case t.excused[p.Name] > 0:
		return Waived
	case !t.observable.Has(p):
		return Unobservable
	case !t.exercised.Has(p):
		return NeverExercised
	}
	return Held
}

func (t *Tally) isWeakness(property string) bool {
	return slices.ContainsFunc(t.dialects, func(d *protocol.Dialect) bool { return d.IsWeakness(property) })
}
