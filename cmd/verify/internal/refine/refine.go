// Package refine runs the target again after a search, to make its report shorter or more helpful.
package refine

import (
	"context"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/learn"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/cmd/verify/internal/targets"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

// ShrinkExamples shrinks each example as the counterexample to its opposite.
func ShrinkExamples(ctx context.Context, target *targets.Choice, r *report.Report, options checker.Options) {
	for i, e := range r.Examples {
		p := options.Properties[slices.IndexFunc(options.Properties, func(p custom.Property) bool { return p.Name == e.Property })]
		never := custom.Always(p.Name, func(s *custom.Step) bool { example, _ := p.Judge(s); return !example })
		job := shrink.Job{Target: target.Open(ctx), Options: options, KeepName: true}
		job.Options.Properties = []custom.Property{never}
		if job.Found = checker.Judge(e.Transcript, job.Options); job.Found.Failure == nil || job.Found.Failure.Name() != p.Name {
			continue
		}
		shrunk := shrink.Failure(ctx, job)
		t := shrunk.Counterexample()
		t.Meta = traces.Meta{Target: target.Name()}
		r.Examples[i] = report.NewExample(checker.Example{Property: p, Transcript: t})
		r.Examples[i].Story = report.Shrunk(shrunk, "Found").Story
	}
}

// SuggestOption says so if an option of a dialect explains a target's failure.
func SuggestOption(ctx context.Context, target *targets.Choice, failure *report.Failure, found *shrink.Counterexample) {
	if !target.Given() || found.Flaky || found.Earlier != nil {
		return
	}
	if settings := learn.Explain(ctx, target.Open(ctx), found.Result); settings != nil {
		failure.Option = settings
		failure.Learn = report.Command(append([]string{"verify", "learn"}, target.Args()...)...)
	}
}
