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
