package shrink

import (
	"slices"

	"github.com/dealverify/dealverify/traces"
)

// withReplicasOf sends a candidate's messages to the replicas that answered their like in a run that failed.
// Spread afresh, they would fail only by chance.
func withReplicasOf(failed []traces.Step, candidate traces.Transcript) traces.Transcript {
	named := func(s traces.Step) bool { return s.Replica() != 0 }
	if !slices.ContainsFunc(failed, named) || slices.ContainsFunc(candidate.Steps, named) {
		return candidate
	}
	candidate.Steps = slices.Clone(candidate.Steps)
	left := failed
	// The last messages show the failure, so the two are lined up from the end.
	for i := len(candidate.Steps) - 1; i >= 0 && len(left) > 0; i-- {
		step := &candidate.Steps[i]
		skippable := left[min(i, len(left)-1):] // each earlier message must have its like too
		match := lastIndex(skippable, func(s traces.Step) bool { return s.Message.Equal(step.Message) })
		if match < 0 {
			match = lastIndex(skippable, func(s traces.Step) bool { return s.Message.Type() == step.Message.Type() })
		}
		if match < 0 {
			match = len(skippable) - 1
		}
		step.Delivery = skippable[match].Delivery
		left = left[:len(left)-len(skippable)+match]
	}
	return candidate
}

func lastIndex(steps []traces.Step, matches func(traces.Step) bool) int {
	for i, step := range slices.Backward(steps) {
		if matches(step) {
			return i
		}
	}
	return -1
}
