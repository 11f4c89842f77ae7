package checker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// An act is something that every implementation does, whatever its features.
type act int

const (
	takesOffer act = iota
	paysDeal
	rejects
	acts // how many there are
)

var actPhrases = [acts]string{"accept an Offer", "pay a deal on its Settle", "reject a message"}

// conduct is what replies show: the rules that they follow, and how often they do each act.
type conduct struct {
	rules model.RuleSet
	acts  [acts]int
}

// note counts the acts in a reply. pays stands in for events that are not reported.
func (c *conduct) note(messageType string, reply *protocol.Reply, pays bool) {
	switch {
	case !reply.OK:
		c.acts[rejects]++
	case messageType == protocol.TypeOffer:
		c.acts[takesOffer]++
	case pays && messageType == protocol.TypeSettle:
		c.acts[paysDeal]++
	}
}

func (c *conduct) merge(other conduct) {
	c.rules.Merge(other.rules)
	for a, n := range other.acts {
		c.acts[a] += n
	}
}

func hasPayment(reply *protocol.Reply) bool {
	for i := range reply.Events {
		if reply.Events[i].Kind == protocol.TransferPay {
			return true
		}
	}
	return false
}

// noteActs sets what the target did in a step beside what the rules do.
func (j *judge) noteActs(step *traces.Step, want *model.Outcome) {
	messageType := step.Message.Type()
	isSettle := messageType == protocol.TypeSettle
	pays := isSettle && hasPayment(&want.Reply)
	j.due.note(messageType, &want.Reply, pays)
	if isSettle && j.Transcript.Profile.Compares(protocol.FieldEvents) {
		pays = hasPayment(step.Reply)
	}
	j.seen.note(messageType, step.Reply, pays)
}

// PartOf says that the transcript is only the start of an order of this history, so that a [Tally] knows what went unjudged.
func (r *Result) PartOf(history traces.Transcript) { r.whole = history.Steps }

// unjudged is what the rules do with the messages after a known difference or a failure, or with all if an outcome is unknown.
func (r *Result) unjudged() (c conduct) {
	if r.rest != nil {
		return *r.rest
	}
	steps, first, outcomes := r.Transcript.Steps, r.Judged, r.options.Expected
	if r.whole != nil {
		steps, first, outcomes = r.whole, 0, nil
	}
	if first >= len(steps) || r.Failure == nil && r.EndedBy() == nil && !slices.ContainsFunc(r.whole, traces.Step.Unknown) {
		return c
	}
	world := model.New(r.Transcript.Init)
	for i, step := range steps {
		var want *model.Outcome
		if outcomes != nil {
			want = outcomes[i]
		} else {
			want = world.Apply(step.Message)
		}
		if i >= first {
			c.noteOutcome(step, want)
		}
	}
	return c
}

// shortfall says why results in which nothing fails are still no pass, or is "".
func (t *Tally) shortfall(e Evidence, known Known) string {
	if t.Messages == t.Unanswered {
		return "no reply was judged"
	}
	if t.referenced {
		return t.shortfallAgainstReference(e, known)
	}
	cause := cmp.Or(t.missedAct(), t.lostRules(e, known))
	if cause != "" {
		return cause + t.responsible(e)
	}
	for _, name := range t.savedFor {
		if e.Properties[name] == Unobservable {
			return fmt.Sprintf("the trace was saved for the property %s, which is %s", name, Unobservable)
		}
	}
	return cmp.Or(idleProperties(e), e.Unmet(t.options))
}

func (t *Tally) missedAct() string {
	for a := range acts {
		due := t.due.acts[a]
		missed := due > 0
		switch {
		case !t.Given: // a search steers away from known differences, so it may never come to a Settle
			missed = missed || a == paysDeal && len(t.ended) > 0
		case a == rejects:
			missed = false
		case !t.uncompared: // a single one is just the known difference that the trace shows
			missed = due > 1
		}
		if missed && t.seen.acts[a] == 0 {
			return "the target was never seen to " + actPhrases[a]
		}
	}
	return ""
}

func (t *Tally) lostRules(e Evidence, known Known) string {
	if t.uncompared {
		return ""
	}
	var due, lost int
	for rule := range t.due.rules.All() {
		if !t.reachable.Has(rule) {
			continue
		}
		due++
		if slices.Contains(e.Unreached, rule.ID) {
			lost++
		}
	}
	switch {
	case 2*lost > due:
		return fmt.Sprintf("%d of the %d rules that its messages reach went unchecked", lost, due)
	case e.RulesReached == 0 && 2*len(known) > e.RulesReachable:
		return "no rule was checked, and most are waived"
	}
	return ""
}

// responsible names the waivers that ended the most transcripts or, if none did, that came up the most.
func (t *Tally) responsible(e Evidence) string {
	const mostNamed = 3
	counts, verb, unit := t.ended, "ended", "transcript"
	if len(counts) == 0 {
		counts, verb, unit = maps.Clone(e.Waived), "excused", "message"
		maps.DeleteFunc(counts, func(_ string, n int) bool { return n == 0 })
	}
	names := describe.CommonestFirst(counts)
	var phrases []string
	for _, name := range names[:min(len(names), mostNamed)] {
		phrases = append(phrases, fmt.Sprintf("%s %s %s", name, verb, describe.Count(counts[name], unit)))
	}
	if phrases == nil {
		return ""
	}
	return ": the waiver of " + strings.Join(phrases, ", that of ")
}

// idleProperties is the floor of a check that rests on the properties alone.
func idleProperties(e Evidence) string {
	var held int
	var waived []string
	for _, name := range slices.Sorted(maps.Keys(e.Properties)) {
		switch e.Properties[name] {
		case Held, Seen:
			held++
		case Waived:
			waived = append(waived, name)
		}
	}
	switch {
	case e.Compared:
		return ""
	case len(waived) > held:
		return fmt.Sprintf("only the properties were checked, and fewer held (%d) than were waived: %s", held, strings.Join(waived, ", "))
	case held == 0:
		return "only the properties were checked, and none was exercised"
	}
	return ""
}

// Unmet says which of the options' Demand and MinCoverage the evidence falls short of, or is "".
func (e Evidence) Unmet(options Options) string {
	for _, name := range options.Demand {
		if status := e.Properties[name]; !slices.Contains([]string{Held, Seen, Failed}, status) {
			return fmt.Sprintf("the property %s was asked for, and is %s", name, status)
		}
	}
	if 100*e.RulesReached < options.MinCoverage*e.RulesReachable {
		return fmt.Sprintf("%d of the %d rules within reach were checked, which is %d%%, and the minimum coverage is %d%%",
			e.RulesReached, e.RulesReachable, 100*e.RulesReached/e.RulesReachable, options.MinCoverage)
	}
	return ""
}
