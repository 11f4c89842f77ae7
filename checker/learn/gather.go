package learn

import (
	"context"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// mostRecorded messages of a generated transcript are kept. Scoring takes time for each, and the search sends long ones.
const mostRecorded = 40

// recorder fills a corpus with a target's replies.
type recorder struct {
	corpus
	ctx    context.Context
	target protocol.Target
	seed   int64
}

// record reports whether to go on, which a hang would make slow. It and a crash are left for the search to find and shrink.
func (r *recorder) record(t traces.Transcript) (goesOn bool, err error) {
	if err := r.ctx.Err(); err != nil {
		return false, err
	}
	result, err := checker.Check(r.target, t, checker.Options{SingleRun: true})
	if err != nil {
		return false, err
	}
	r.add(result.Transcript)
	return !slices.ContainsFunc(result.Transcript.Steps, func(s traces.Step) bool { return hangs(s.Fault) }), nil
}

// gather records transcripts that are aimed by a dialect, and that lack some more features than the target does.
func (r *recorder) gather(d *protocol.Dialect, transcripts int, lacking ...protocol.Feature) error {
	profile := r.profile
	profile.Omits = slices.Concat(profile.Omits, lacking)
	config := generators.Config{Version: d.Base, Dialect: d, Profile: profile, Guide: new(generators.Guide)}
	for range transcripts {
		run := generators.Generate(generators.Seeded(uint64(r.seed), uint64(len(r.transcripts))), config)
		config.Guide.Learn(run, len(run.Messages), nil)
		if goesOn, err := r.record(traces.New(run.Init, run.Messages[:min(len(run.Messages), mostRecorded)])); !goesOn {
			return err
		}
	}
	return nil
}
