package report

import (
	"cmp"

	"fmt"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/model"
)

// againstReference presents a difference from a reference, which breaks no rule and has no waiver.
func (f Failure) againstReference(nearest *model.Rule) Failure {
	f.Rule, f.Text, f.Hint = "reference.differs", "The target gives the same replies as the reference.", nearest.ID
	f.Cause = fmt.Sprintf("As a hint, the model's nearest rule is %s: %s", nearest.ID, nearest.TextIn(f.Transcript.Init.Rules()))
	return f
}

// ExpectedLabel heads the side of a difference that it is judged by.
func (f Failure) ExpectedLabel() string {
	if f.Hint != "" {
		return "reference"
	}
	return cmp.Or(f.Labels[0], "expected")
}

// GotLabel heads the target's side of a difference.
func (f Failure) GotLabel() string {
	if f.Hint != "" {
		return "target"
	}
	return cmp.Or(f.Labels[1], "got")
}

func (r *Report) noteReference() {
	if r.SharedFaults > 0 {
		r.Notes = append(r.Notes, describe.Count(r.SharedFaults, "transcript")+
			" ended at a message that neither the target nor the reference answers, which is no difference; the first time, "+r.FirstSharedFault.Detail)
	}
}

// eitherSide names whoever may have narrowed the check.
func eitherSide(e checker.Evidence) string {
	if e.Referenced {
		return "the target or the reference"
	}
	return "the target"
}
