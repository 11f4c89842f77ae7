// This file judges a target's replies by a reference's. The model fails nothing here: it names
// the rule at which a message was aimed, and says how far the messages got.

package checker

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// stepAgainstReference judges a message that the target answered, or that the reference failed on too.
// It reports whether the transcript goes on.
func (j *judge) stepAgainstReference(i int, aim *model.Outcome) bool {
	step, profile := &j.Transcript.Steps[i], j.Transcript.Profile
	j.due.rules.Merge(aim.Rules)
	switch {
	case step.Fault != nil:
		j.due.note(step.Message.Type(), &aim.Reply, hasPayment(&aim.Reply))
		j.Excused = append(j.Excused, Excused{Step: i, Rule: aim.Decision, Ends: true})
		j.sharedFault = step.Fault
		j.Unanswered++
		return false
	case step.Reply == nil || step.Reference == nil && step.ReferenceFault == nil:
		j.Unanswered++
		return true
	}
	j.noteActs(step, aim)
	failure := Failure{Step: i, Differences: differencesFromReference(step, profile)}
	for k := range failure.Differences {
		failure.Differences[k].Rules = []*model.Rule{hint(step, aim, profile)}
	}
	goesOn := j.waive(&failure, aim)
	if failure.Rule != nil {
		j.Failure = new(failure)
	} else if goesOn && step.Reply.OK == aim.Reply.OK {
		j.cover(aim)
	}
	return goesOn
}

// hint is the rule nearest to a difference. The model can tell best if one of the two replies is its own.
func hint(step *traces.Step, aim *model.Outcome, profile protocol.Profile) *model.Rule {
	if step.Reference == nil {
		return aim.Decision
	}
	ofTarget := Compare(step.Message, aim, step.Reply, profile)
	ofReference := Compare(step.Message, aim, step.Reference, profile)
	if (len(ofTarget) == 0) == (len(ofReference) == 0) {
		return aim.Decision
	}
	return slices.Concat(ofTarget, ofReference)[0].Rules[0]
}

func differencesFromReference(step *traces.Step, profile protocol.Profile) (differences []Difference) {
	add := func(field, expected, got string) {
		differences = append(differences, Difference{Field: field, Expected: expected, Got: got})
	}
	want, got := step.Reference, step.Reply
	if want == nil {
		add("ok", "no reply: "+describe.Printable(step.ReferenceFault.Detail), describe.Decision(got))
		return differences
	}
	switch {
	case want.OK != got.OK:
		add("ok", describe.Decision(want), describe.Decision(got))
	case reported(want.Error, profile) != reported(got.Error, profile):
		add("error", describe.Error(want.Error), describe.Error(got.Error))
	}
	if profile.Compares(protocol.FieldState) && want.State != got.State {
		add("state", describe.State(want.State), describe.State(got.State))
	}
	if profile.Compares(protocol.FieldEvents) && !sameEvents(want.Events, got.Events) {
		expected, shown := describe.EventsApart(want.Events, got.Events, step.Message.OfferID())
		add("events", expected, shown)
	}
	if profile.Compares(protocol.FieldView) && !want.View.Equal(got.View) {
		expected, shown := viewDifference(want.View, got.View)
		add("view", expected, shown)
	}
	if profile.Compares(protocol.FieldTo) && !protocol.SameNames(want.To, got.To) {
		expected, shown := recipientsDifference(want.To, got.To)
		add("to", expected, shown)
	}
	for _, flaw := range slices.Concat(want.Flaws, got.Flaws) {
		expected, shown := flawsIn(want, flaw.Field), flawsIn(got, flaw.Field)
		if profile.Compares(flaw.Field) && expected != shown {
			field, _, _ := strings.Cut(string(flaw.Field), ".")
			add(field, expected, shown)
			break
		}
	}
	return differences
}

func flawsIn(reply *protocol.Reply, field protocol.ReplyField) string {
	var details []string
	for _, flaw := range reply.Flaws {
		if flaw.Field == field {
			details = append(details, describe.Printable(flaw.Detail))
		}
	}
	return cmp.Or(strings.Join(details, "; "), "well-formed "+string(field))
}

// shortfallAgainstReference says why an agreement is no pass, or is "". Two targets agree most easily by doing nothing.
func (t *Tally) shortfallAgainstReference(e Evidence, known Known) string {
	cause := t.missedAct()
	if !t.Given { // a trace may be about nothing but a message on which both leave the model
		cause = cmp.Or(cause, t.lostRules(e, known))
	}
	switch {
	case cause == "":
		return e.Unmet(t.options)
	case e.SharedFaults > 0:
		return cause + ": both it and the reference stopped answering in " + describe.Count(e.SharedFaults, "transcript")
	}
	return cause + ": the reference agrees, but that shows little; give the dialect that they follow"
}
