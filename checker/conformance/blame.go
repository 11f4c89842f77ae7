package conformance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/traces"
)

// blame names the rule or the property behind a case's failure, or "" if the replies follow the rules.
// It looks no further than the step that the case first objects to.
func blame(c Case, t traces.Transcript, step int) string {
	if fault := faultOf(t); fault != nil {
		return (&checker.Failure{Fault: fault}).Name()
	}
	t.Steps = t.Steps[:step]
	// A difference that the case does not look at, and that changes no deal, is not the cause.
	options := checker.Options{Demand: c.Properties}
	for {
		failure := checker.Judge(t, options).Failure
		if failure == nil {
			return ""
		}
		options.Known = append(options.Known, failure.Waiver(""))
		if failure.Step == len(t.Steps)-1 || checker.Judge(t, options).EndedBy() != nil {
			return failure.Name()
		}
	}
}

// excuses returns the listed rules and properties without which the case would not fail, if there are such.
func excuses(c Case, t traces.Transcript, known checker.Known) checker.Known {
	if faultOf(t) != nil {
		return nil
	}
	var used []string
	outcomes := c.outcomes()
	mended := t
	mended.Steps = slices.Clone(t.Steps)
	for _, excused := range checker.Judge(t, checker.Options{Known: known}).Excused {
		if excused.Rule == nil {
			continue
		}
		used = append(used, excused.Rule.ID)
		for i := excused.Step; i < len(t.Steps) && (i == excused.Step || excused.Ends); i++ {
			mended.Steps[i] = traces.Step{Message: c.Messages[i], Reply: &outcomes[i].Reply}
		}
	}
	for _, m := range judge(c, mended).mismatches {
		if m.Field != "property" || !known.Lists(m.Expected) {
			return nil
		}
		used = append(used, m.Expected)
	}
	return slices.DeleteFunc(slices.Clone(known), func(w checker.Waiver) bool { return !slices.Contains(used, w.Rule+w.Property) })
}

// Explain says in plain lines why the case is no PASS: what differs, the rule, and the transcript.
func (result Result) Explain() string {
	lines := []string{result.Description}
	if len(result.Mismatches) == 0 {
		lines = append(lines, result.Reason)
	}
	for _, m := range result.Mismatches {
		lines = append(lines, m.String())
	}
	if rule := model.Lookup(result.Rule); rule != nil {
		lines = append(lines, "rule "+rule.ID+": "+rule.Text)
	}
	for i, record := range result.Records {
		lines = append(lines, fmt.Sprintf("%3d > %s", i+1, record.Message))
		if record.Reply != nil {
			lines = append(lines, "    < "+record.Reply.Object().String())
		} else if record.Fault != nil {
			lines = append(lines, strings.Split(record.Fault.Log, "\n")...)
		}
	}
	for i := range lines {
		lines[i] = describe.Printable(strings.ReplaceAll(lines[i], "\t", "    "))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
