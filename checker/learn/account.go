package learn

import (
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/protocol"
)

// accountFor explains or reports a failure, so that the next search does not stop at it.
func (l *learner) accountFor(found *shrink.Counterexample) error {
	switch {
	case hangs(found.Failure.Fault) || found.Flaky || found.Earlier != nil:
		l.Unexplained = append(l.Unexplained, Unexplained{Counterexample: found})
		l.Incomplete = "learning can't go on with a target that hangs, or answers the same messages in two ways"
		return nil
	case found.Failure.Fault != nil:
		l.Unexplained = append(l.Unexplained, Unexplained{Counterexample: found})
		return nil
	case found.Failure.Rule == nil && brokenByTheRules(found.Result, l.options()):
		l.Breaks = append(l.Breaks, Break{Violation: found.Failure.Violations[0], Transcript: found.Counterexample(), Confirmed: true})
		return nil
	case found.Failure.Rule == nil:
		l.leaveUnexplained(found)
		return nil
	}
	t := found.Counterexample()
	l.add(t)
	lacked := l.lackedIn(found.Result)
	better := l.fitOne(l.Dialect, t)
	if better == nil && lacked == "" {
		better = l.fitTwo(l.Dialect, t)
	}
	if better == nil && lacked == "" {
		better = l.backtrack(l.ctx, l.Dialect, t)
	}
	if better != nil {
		// The change may fit only by chance, so it has to hold on fresh transcripts too.
		if err := l.gather(better, moreTranscripts); err != nil {
			return err
		}
		better = l.fit(l.ctx, better)
		l.become(l.simplify(l.sharpen(l.ctx, better)))
	}
	switch {
	case l.explains(l.Dialect, t):
	case lacked != "":
		l.propose(Proposal{Omits: lacked, Shown: found.Result})
	default:
		l.leaveUnexplained(found)
	}
	return nil
}

func hangs(fault *protocol.Fault) bool { return fault != nil && fault.Kind == protocol.Hang }

func (l *learner) leaveUnexplained(found *shrink.Counterexample) {
	l.Unexplained = append(l.Unexplained, Unexplained{found, waiversFor(l.target, found.Result, l.options())})
	if len(l.Unexplained) == mostUnexplained {
		l.Incomplete = "there are many unexplained failures; mend or list these first"
	}
}

// lackedIn returns the feature whose lack accounts for a failure, or "". A strict validator
// does not account for refusing a type of message that was refused in a plain form too.
func (l *learner) lackedIn(found *checker.Result) protocol.Feature {
	feature := l.lacked(l.Dialect, found)
	refusedPlain := func(u Unexplained) bool {
		return u.Failure.Name() == "form.well_formed" && failingMessage(u.Result).Type() == failingMessage(found).Type()
	}
	if slices.Contains(strictness, feature) && slices.ContainsFunc(l.Unexplained, refusedPlain) {
		return ""
	}
	return feature
}

func failingMessage(r *checker.Result) protocol.Message {
	return r.Transcript.Steps[r.Failure.Step].Message
}

// propose omits features from now on. A failure that uses one is no longer unexplained.
func (l *learner) propose(proposals ...Proposal) {
	var features []protocol.Feature
	for _, p := range proposals {
		features = append(features, p.Omits)
	}
	// A rule that was proposed for what is now omitted gets another chance.
	for _, p := range slices.Clone(l.Proposals) {
		if p.Omits.IsRule() && firstUse(p.Shown.Transcript, features...) == len(p.Shown.Transcript.Steps)-1 {
			l.withdraw(p)
		}
	}
	l.Proposals = append(l.Proposals, proposals...)
	l.omit(l.Dialect, features...)
	l.Unexplained = slices.DeleteFunc(l.Unexplained, func(u Unexplained) bool {
		return u.Failure.Fault == nil && firstUse(u.Transcript, features...) <= u.Failure.Step
	})
}

func (l *learner) withdraw(p Proposal) {
	l.Proposals = slices.DeleteFunc(l.Proposals, func(other Proposal) bool { return other == p })
	l.profile.Omits = slices.DeleteFunc(slices.Clone(l.profile.Omits), func(f protocol.Feature) bool { return f == p.Omits })
}

// become moves to another dialect, and drops the failures that are not the same there. A search finds them again if they remain.
func (l *learner) become(d *protocol.Dialect) {
	l.Dialect = d
	l.Breaks = slices.DeleteFunc(l.Breaks, func(b Break) bool { return !l.explains(d, b.Transcript) })
	for i := range l.Breaks {
		l.Breaks[i].Transcript = under(d, l.Breaks[i].Transcript)
	}
	l.Unexplained = slices.DeleteFunc(l.Unexplained, func(u Unexplained) bool {
		again := checker.Judge(under(d, u.Result.Counterexample()), l.Options).Failure
		return again == nil || again.Step != u.Failure.Step || again.Name() != u.Failure.Name()
	})
	for _, u := range l.Unexplained {
		u.Transcript = under(d, u.Transcript)
	}
}

// Known returns the narrowest entries that cover the breaks and the unexplained failures.
func (r *Report) Known() (entries checker.Known) {
	for _, b := range r.Breaks {
		entries = append(entries, checker.Waiver{Property: b.Property, Reason: "the dialect breaks it: " + b.Cost()})
	}
	for _, u := range r.Unexplained {
		entries = append(entries, u.Waivers...)
	}
	return entries
}
