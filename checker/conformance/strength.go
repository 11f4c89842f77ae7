package conformance

import (
	"fmt"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/traces"
)

// shortfall says why the known differences leave too little for a pass, or is "".
func (r *Results) shortfall() string {
	tally, excused := checker.Tally{Given: true}, 0
	for _, result := range r.Results {
		switch {
		case result.Status == Pass:
			tally.Add(checker.Judge(byTheRules(result.Transcript), checker.Options{}))
			continue
		case len(result.Records) > 0:
			tally.Add(checker.Judge(result.Transcript, checker.Options{Known: r.Known}))
		}
		excused++
	}
	switch {
	case excused == 0:
		return ""
	case excused == len(r.Results):
		return "no case passes: each is a known difference"
	}
	if cause := tally.Evidence(r.Known).Shortfall; cause != "" {
		return fmt.Sprintf("%d of %d cases are known differences, and %s", excused, len(r.Results), cause)
	}
	return ""
}

// byTheRules gives a transcript the model's replies. A case that passes counts in full, though it compares only some fields.
func byTheRules(t traces.Transcript) traces.Transcript {
	world, ruled := model.New(t.Init), traces.New(t.Init, t.Messages())
	ruled.Profile = t.Profile
	for i := range ruled.Steps {
		ruled.Steps[i].Reply = new(world.Handle(ruled.Steps[i].Message))
	}
	return ruled
}
