package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

// exampleFlags say where the runs go that fail nothing.
type exampleFlags struct{ dir string }

func (f *exampleFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "examples", "", "save the runs that are shown and fail nothing, as traces in this `folder`")
}

var unsafeInFileName = regexp.MustCompile(`[^a-zA-Z0-9_]+`)

func (f *exampleFlags) save(r *report.Report, j *judging) {
	for i := 0; f.dir != "" && i < len(r.Examples); i++ {
		e := &r.Examples[i]
		name := unsafeInFileName.ReplaceAllString(e.Property, "_")
		if name != e.Property || len(name) > 100 {
			name = fmt.Sprintf("%.100s-%d", name, i+1) // two names must not become one
		}
		path := filepath.Join(f.dir, fmt.Sprint(name, "-", e.Version, ".jsonl"))
		if err := traces.Save(path, e.Transcript); err != nil {
			r.Notes = append(r.Notes, err.Error())
			continue
		}
		e.Trace, e.Reproduce = path, []string{j.reproduce(path)}
	}
}

// shrinkExamples shrinks each example as the counterexample to its opposite.
func (j *judging) shrinkExamples(cmd *cobra.Command, r *report.Report, options checker.Options) {
	for i, e := range r.Examples {
		p := options.Properties[slices.IndexFunc(options.Properties, func(p custom.Property) bool { return p.Name == e.Property })]
		never := custom.Always(p.Name, func(s *custom.Step) bool { example, _ := p.Judge(s); return !example })
		job := shrink.Job{Target: j.target.open(cmd.Context()), Options: options, KeepName: true}
		job.Options.Properties = []custom.Property{never}
		if job.Found = checker.Judge(e.Transcript, job.Options); job.Found.Failure == nil || job.Found.Failure.Name() != p.Name {
			continue
		}
		shrunk := shrink.Failure(cmd.Context(), job)
		t := shrunk.Counterexample()
		t.Meta = traces.Meta{Target: j.target.name()}
		r.Examples[i] = report.NewExample(checker.Example{Property: p, Transcript: t})
		r.Examples[i].Story = report.Shrunk(shrunk, "Found").Story
	}
}
