package conformance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// blame names the rule or the property behind a case's first mismatch, or "" if the replies follow the rules.
// If an earlier reply broke it, one that the case does not check, blame also says what is wrong there.
func blame(c Case, t traces.Transcript, first Mismatch, known checker.Known) (name string, earlier []Mismatch) {
	if fault := faultOf(t); fault != nil {
		return (&checker.Failure{Fault: fault}).Name(), nil
	}
	for i, want := range c.outcomes()[:first.Step] {
		differences := checker.Compare(c.Messages[i], want, t.Steps[i].Reply, t.Profile)
		if i == first.Step-1 && differences != nil {
			return differences[0].Rules[0].ID, nil
		}
		if differences = slices.DeleteFunc(differences, func(d checker.Difference) bool { return !mayCause(d, known) }); len(differences) > 0 {
			return differences[0].Rules[0].ID, mismatchesAt(i+1, differences, nil)
		}
	}
	if first.Field == "property" {
		return first.Expected, nil
	}
	switch failure := checker.Judge(t, checker.Options{}).Failure; {
	case failure == nil || failure.Step >= first.Step:
		return "", nil
	case failure.Step == first.Step-1:
		return failure.Name(), nil
	default:
		return failure.Name(), mismatchesAt(failure.Step+1, failure.Differences, failure.Violations)
	}
}

// mayCause reports whether a difference can be why a later reply is wrong. A known one must not take
// the blame for a new fault, unless it sent the deal another way.
func mayCause(d checker.Difference, known checker.Known) bool {
	return d.Field == "ok" || d.Field == "state" || !d.Cosmetic() && known.Waives(d) == nil
}

func mismatchesAt(step int, differences []checker.Difference, violations []checker.Violation) (all []Mismatch) {
	for _, d := range differences {
		all = append(all, Mismatch{step, d.Field, d.Expected, d.Got})
	}
	for _, v := range violations {
		all = append(all, Mismatch{step, "property", v.Property, describe.Printable(v.Detail)})
	}
	return all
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
	all := checker.Judge(t, checker.Options{Known: known, Demand: c.Properties}).Excused
	for _, excused := range all {
		if excused.Rule == nil {
			continue
		}
		used = append(used, excused.Rule.ID)
		for i := excused.Step; i < len(t.Steps) && (i == excused.Step || excused.Ends); i++ {
			mended.Steps[i] = traces.Step{Message: c.Messages[i], Reply: &outcomes[i].Reply}
		}
	}
	for _, m := range judge(c, mended).mismatches {
		excusedHere := slices.Contains(all, checker.Excused{Step: m.Step - 1, Property: m.Expected})
		if m.Field != "property" || !known.Lists(m.Expected) && !excusedHere {
			return nil
		}
		used = append(used, m.Expected)
	}
	return slices.DeleteFunc(slices.Clone(known), func(w checker.Waiver) bool { return !slices.Contains(used, w.Rule+w.Property) })
}

// Rules are those under which the case ran.
func (result Result) Rules() *protocol.Dialect { return result.world().Rules() }

func (result Result) world() protocol.Init {
	return protocol.Init{Version: result.Version, Dialect: result.Dialect}
}

// Explain says in plain lines why the case is no PASS: what differs, the rule, and the transcript.
func (result Result) Explain() string {
	lines := []string{result.Description}
	if len(result.Mismatches) == 0 {
		lines = append(lines, result.Reason)
	}
	for _, m := range slices.Concat(result.Earlier, result.Mismatches) {
		lines = append(lines, m.String())
	}
	if rule := model.Lookup(result.Rule); rule != nil {
		lines = append(lines, "rule "+rule.ID+": "+rule.TextIn(result.Rules()))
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
