package checker

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Tally adds up results, to say how strong a pass is. The zero value is empty.
type Tally struct {
	Transcripts, Messages int
	Unanswered            int // messages without a recorded reply
	// Given says that the transcripts come from a file or a suite, so that less is asked of them than of a search.
	Given bool

	options    Options             // of the latest result
	dialects   []*protocol.Dialect // each that differs, presets included
	unreported []protocol.ReplyField
	omitted    []protocol.Feature
	uncompared bool
	profiles   []protocol.Profile // each that differs in what it reports or omits
	reachable  model.RuleSet
	seen, due  conduct
	savedFor   []string
	ended      map[string]int // transcripts, by the waived rule
	exercised  monitor.Set
	observable monitor.Set
	failed     []string
	excused    map[string]int
	closings   map[protocol.State]int
	own        []Example // the user's properties, each with its shortest example if it has one

	shared       bool
	referenced   bool
	sharedFaults int
	firstShared  *protocol.Fault
}

// Add counts one result.
func (t *Tally) Add(r *Result) {
	if t.Transcripts == 0 {
		t.excused, t.ended, t.closings = map[string]int{}, map[string]int{}, map[protocol.State]int{}
	}
	t.Transcripts++
	t.Messages += r.Judged + r.resent
	t.Unanswered += r.Unanswered
	t.uncompared = t.uncompared || r.options.PropertiesOnly
	t.options = r.options
	t.referenced = t.referenced || r.referenced
	t.shared = t.shared || r.Transcript.Profile.Shared
	if r.sharedFault != nil {
		t.sharedFaults++
		t.firstShared = cmp.Or(t.firstShared, r.sharedFault)
	}
	t.due.merge(r.due)
	t.due.merge(r.unjudged())
	if rule := r.EndedBy(); rule != nil {
		t.ended[rule.ID]++
	}
	if name := r.Transcript.Meta.Property; name != "" {
		t.savedFor = union(t.savedFor, name)
	}
	t.exercised |= r.exercised
	t.addProfile(r)
	t.addOwn(r)
	for _, state := range r.closings {
		t.closings[state]++
	}
	for _, e := range r.Excused {
		if e.Rule != nil {
			t.excused[e.Rule.ID]++
		} else {
			t.excused[e.Property]++
		}
	}
}

// Fail notes the properties that a reported failure breaks.
func (t *Tally) Fail(f *Failure) {
	for _, v := range f.Violations {
		t.failed = union(t.failed, v.Property)
	}
}

func (t *Tally) addProfile(r *Result) {
	profile := r.Transcript.Profile
	newDialect := t.addDialect(r.Transcript.Init.Rules())
	if profile.Reports == nil {
		t.seen.merge(r.seen)
	} else {
		t.seen.merge(conduct{shownBy(profile, r.seen.rules), r.seen.acts})
	}
	newProfile := !slices.ContainsFunc(t.profiles, func(p protocol.Profile) bool { return asksTheSame(p, profile) })
	if !newProfile && !newDialect {
		return
	}
	if newProfile {
		t.profiles = append(t.profiles, profile)
	}
	t.omitted, t.unreported = union(t.omitted, profile.Omits...), union(t.unreported, profile.Unreported()...)
	t.observable |= monitor.Observable(profile)
	for _, rule := range model.Rules() {
		if slices.ContainsFunc(t.dialects, func(d *protocol.Dialect) bool { return rule.ReachableIn(d, profile) }) {
			t.reachable.Add(rule)
		}
	}
}

// addDialect reports whether it is a new one.
func (t *Tally) addDialect(dialect *protocol.Dialect) bool {
	if slices.Contains(t.dialects, dialect) || slices.ContainsFunc(t.dialects, dialect.Equal) {
		return false
	}
	t.dialects = append(t.dialects, dialect)
	return true
}

func asksTheSame(a, b protocol.Profile) bool {
	return (a.Reports == nil) == (b.Reports == nil) && slices.Equal(a.Reports, b.Reports) && slices.Equal(a.Omits, b.Omits)
}

func shownBy(profile protocol.Profile, rules model.RuleSet) (shown model.RuleSet) {
	for rule := range rules.All() {
		if rule.ShowsIn == "" || profile.Compares(rule.ShowsIn) {
			shown.Add(rule)
		}
	}
	return shown
}

func union[T comparable](set []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}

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
