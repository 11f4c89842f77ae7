package page

import (
	"fmt"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
)

// exampleGroups presents the runs that fail nothing. A weakness must still not look like a pass, nor its property like a truth.
func exampleGroups(examples []report.Example, replay Replay) []Group {
	weaknesses := Group{
		Title: "Known weaknesses", Status: report.Unknown, Verdict: "KNOWN",
		Text: "Each of these runs follows the rules and still breaks a property. The fault is in the design, and known, so the check does not fail.",
	}
	seen := Group{Title: "Examples", Status: report.Pass, Verdict: "SEEN", Text: "Runs that your properties ask for."}
	for _, e := range examples {
		if e.Trace == "" { // it was not saved, but the page carries it
			e.Trace, e.Reproduce = e.Property, []string{replay(e.Property)}
		}
		rules := describe.Rules(e.Version, e.Dialect)
		if e.Status == checker.Seen {
			seen.Cases = append(seen.Cases, Case{
				Name: fmt.Sprintf("%s (%s)", e.Property, rules), Remark: e.Text, Status: report.Pass, Verdict: seen.Verdict, Failure: &e.Failure,
			})
			continue
		}
		c := Case{Name: rules + " breaks " + e.Property, Status: report.Unknown, Verdict: weaknesses.Verdict, Failure: &e.Failure}
		if len(e.Violations) > 0 {
			c.Remark = e.Violations[0].Detail
		}
		weaknesses.Cases = append(weaknesses.Cases, c)
	}
	return withCases(weaknesses, seen)
}
