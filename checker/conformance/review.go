package conformance

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Review is what comes of judging a results file again.
type Review struct {
	// Contradictions say where the file claims what its own transcripts don't show.
	Contradictions []string
	// Unconfirmed are the ids of the PASSes that can't be judged again, such as another tool's without a transcript.
	Unconfirmed []string
}

// Review judges each recorded transcript against its case, and counts the totals again.
func (r *Results) Review() Review {
	v := reviewer{Results: r, native: r.Format > 0, cases: map[[2]string][]Case{}, profiles: r.possibleProfiles()}
	for _, result := range r.Results {
		v.result(result)
	}
	if v.native {
		v.totals()
	}
	return v.review
}

type reviewer struct {
	*Results
	native   bool                 // Run wrote the file, so it has every field
	cases    map[[2]string][]Case // by suite and dialect
	profiles []protocol.Profile
	review   Review
}

// possibleProfiles starts with the profile that the file records. That merges the target's
// two versions, so if both were run, one of them may have reported more.
func (r *Results) possibleProfiles() []protocol.Profile {
	reports := protocol.Profile{Reports: r.Unreported}.Unreported()
	if len(r.Unreported) == 0 {
		reports = nil
	}
	profiles := []protocol.Profile{{Reports: reports, Omits: r.Omitted, Shared: r.Shared}}
	if slices.ContainsFunc(r.Results, func(result Result) bool { return result.Version != r.Results[0].Version }) {
		profiles = append(profiles, protocol.Profile{Reports: reports}, protocol.Profile{})
	}
	return profiles
}

func (v *reviewer) contradict(format string, args ...any) {
	v.review.Contradictions = append(v.review.Contradictions, fmt.Sprintf(format, args...))
}

func (v *reviewer) result(result Result) {
	contradiction, judged := v.judgeAgain(result)
	if contradiction == "" && v.native {
		contradiction = result.inconsistency()
	}
	if contradiction != "" {
		v.contradict("%s is listed as %s, but %s", result.ID, result.Status, contradiction)
	} else if !judged && result.Status == Pass {
		v.review.Unconfirmed = append(v.review.Unconfirmed, result.ID)
	}
}

func (v *reviewer) judgeAgain(result Result) (contradiction string, judged bool) {
	t := result.recorded()
	// What a file of ours can't lack, another tool's may.
	lacks := func(what string) (string, bool) {
		if v.native {
			return what, true
		}
		return "", false
	}
	c, known := v.caseOf(result)
	sent := t.Messages()
	switch fault := faultOf(t); {
	case len(sent) == 0 && result.Status == Error:
		return "", true
	case len(sent) == 0:
		return lacks("its transcript is empty")
	case fault != nil && result.Status != Fail:
		return "its transcript ends in a " + string(fault.Kind), true
	case fault != nil:
		return "", true
	case slices.ContainsFunc(t.Steps, func(s traces.Step) bool { return s.Reply == nil }):
		return lacks("a message of its transcript has no reply")
	case !known && result.Suite == SuitePublished:
		return "no published case has that id", true
	case !known:
		return "", result.Suite == SuiteOwn && v.followsTheRules(t)
	case slices.EqualFunc(sent, c.Messages, protocol.Message.Equal):
		return v.misjudged(result, c, t), true
	case len(sent) < len(c.Messages) && slices.EqualFunc(sent, c.Messages[:len(sent)], protocol.Message.Equal):
		return lacks(fmt.Sprintf("its transcript has %d of the case's %d messages", len(sent), len(c.Messages)))
	case result.Suite == SuiteExtended: // another release may have generated other messages
		return "", false
	}
	return lacks("its transcript has other messages than the case")
}

func (v *reviewer) caseOf(result Result) (c Case, known bool) {
	if result.Suite == SuiteOwn && result.Case != nil {
		return *result.Case, result.Case.validate() == nil
	}
	for _, earlier := range superseded() {
		sameCase := result.Suite == earlier.suite && result.ID == earlier.ID
		if sameCase && slices.EqualFunc(result.recorded().Messages(), earlier.Messages, protocol.Message.Equal) {
			return earlier, true
		}
	}
	cases := v.builtIn(result.Suite, result.Dialect)
	if i := slices.IndexFunc(cases, func(c Case) bool { return c.ID == result.ID }); i >= 0 {
		return cases[i], true
	}
	return c, false
}

func (v *reviewer) builtIn(suite string, dialect *protocol.Dialect) []Case {
	key := [2]string{suite}
	if dialect != nil {
		key[1] = dialect.Object().String()
	}
	switch {
	case v.cases[key] != nil:
	case suite == SuitePublished:
		v.cases[key] = Under(Published(), dialect)
	case suite == SuiteExtended && dialect != nil:
		v.cases[key] = ExtendedIn(dialect)
	case suite == SuiteExtended:
		v.cases[key] = Extended()
	}
	return v.cases[key]
}

// followsTheRules stands in for one's own case where the file does not hold it.
func (v *reviewer) followsTheRules(t traces.Transcript) bool {
	t.Profile = protocol.Profile{Reports: v.profiles[0].Reports, Shared: v.profiles[0].Shared}
	return slices.Contains(protocol.Versions(), t.Init.Version) && checker.Judge(t, checker.Options{}).Failure == nil
}

// misjudged says what the transcript shows, if that is not the result's status.
func (v *reviewer) misjudged(result Result, c Case, t traces.Transcript) string {
	onSecrecy := func(m Mismatch) bool { return m.Expected == monitor.Secrecy.Name }
	if result.Status == Fail && t.Steps[0].Twin == nil && slices.ContainsFunc(result.Mismatches, onSecrecy) {
		return "" // the file does not hold the second run, which may be all that shows it
	}
	t.Init = c.world()
	var again Result
	for _, t.Profile = range slices.Backward(v.profiles) {
		again = Result{Status: Error, Transcript: t}
		if again.judge(c, nil); again.Status == result.Status {
			return ""
		}
	}
	if again.Status == Pass {
		return "its transcript passes"
	}
	return fmt.Sprintf("its transcript gives %s: %s", again.Status, again.Reason)
}

func (result Result) recorded() traces.Transcript {
	t := traces.Transcript{Init: result.world()}
	for _, record := range result.Records {
		t.Steps = append(t.Steps, traces.Step{Message: record.Message, Reply: record.Reply, Fault: record.Fault, Twin: record.Twin})
	}
	return t
}

// inconsistency says which of a result's other fields is at odds with its status or its transcript.
func (result Result) inconsistency() string {
	var again Result
	again.record(result.recorded())
	switch {
	case result.Status != Fail && len(result.Mismatches) > 0:
		return "it has a mismatch: " + result.Mismatches[0].String()
	case result.Status == Pass && result.Reason != "":
		return "it has a reason why it is none: " + result.Reason
	case (result.FinalState == nil) != (again.FinalState == nil) || result.FinalState != nil && *result.FinalState != *again.FinalState:
		return "its actual_final_state is not that of its transcript"
	case !slices.Equal(result.Errors, again.Errors):
		return "its actual_errors are not those of its transcript"
	}
	return ""
}

func (v *reviewer) totals() {
	var again Results
	for _, result := range v.Results.Results {
		again.add(result)
	}
	again.conclude()
	sameCase := func(a, b Failure) bool { return a.ID == b.ID }
	switch {
	case (v.Dialect == nil) != (again.Dialect == nil) || v.Dialect != nil && !v.Dialect.Equal(again.Dialect):
		v.contradict("dialect: it is not that of the cases that are listed")
	case !maps.Equal(v.Totals, again.Totals):
		v.contradict("totals: they are not those of the cases that are listed")
	case v.Transcripts != again.Transcripts || v.Messages != again.Messages:
		v.contradict("it counts %d messages in %d transcripts, and holds %d in %d", v.Messages, v.Transcripts, again.Messages, again.Transcripts)
	case !slices.EqualFunc(v.Failures, again.Failures, sameCase):
		v.contradict("failures: they are not the cases that fail and are no known difference")
	case v.Status != "fail" && len(again.Failures) > 0:
		v.contradict("status: it is %q, although %s fails", v.Status, again.Failures[0].ID)
	}
}
