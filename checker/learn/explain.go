package learn

import (
	"context"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Explain returns the one option that accounts for a failure, as a setting or two, or nil if none does.
// The change must hold on fresh transcripts too.
func Explain(ctx context.Context, target protocol.Target, found *checker.Result) []Setting {
	if found.Failure == nil || found.Failure.Rule == nil || found.Transcript.HasUnknown() {
		return nil
	}
	t := found.Counterexample()
	d := t.Init.Rules()
	one := corpus{t.Profile, []traces.Transcript{t}}
	candidates := one.explanations(d)
	if len(candidates) == 0 {
		return nil
	}
	r := recorder{corpus: one, ctx: ctx}
	r.target = subject{target, &r.profile}
	// Only messages that are aimed by a change reach far enough to tell it from others, such as 5 tries from any number.
	best := d
	for range 2 {
		if r.gather(best, firstTranscripts) != nil {
			return nil
		}
		best = r.best(d, candidates)
		if best == nil {
			return nil
		}
	}
	return settingsBetween(d, best)
}
