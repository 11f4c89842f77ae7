package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/page"
	"github.com/dealverify/dealverify/internal/report"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

type traceCommand struct {
	judging
	path   string
	format formatFlag
	rerun  rerunFlags
}

func newTraceCommand() *cobra.Command {
	var c traceCommand
	cmd := &cobra.Command{
		Use:   "verify --trace FILE",
		Short: "Test implementations of the commitment protocol",
		Long: `verify tests implementations of the commitment protocol for deals with AI agents.

With --trace it replays a trace and explains it. It judges the fresh replies of --target, or else
the replies that the trace recorded, or else the built-in engine's. A concurrent history is judged
for linearizability: as recorded or, with --target, run again and again with the same overlap.

Exit codes: 0 all that was checked holds, 1 a failure, 2 bad usage or input, 3 cut short.`,
		Example: `  verify demo
  verify fuzz --target 'python3 engine.py'
  verify --trace failing.jsonl --target 'python3 engine.py'
  verify --trace failing.jsonl --html failure.html
  verify --trace failing.jsonl --format svg > failure.svg`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if c.path == "" {
				_ = cmd.Help() // it prints its own errors
				return errors.New("give --trace FILE, or a command")
			}
			if c.format.draws() && c.output.json {
				return errors.New("--format and --json both want standard output: give one")
			}
			return c.run(cmd)
		},
	}
	c.addTrace(cmd)
	c.format.add(cmd)
	return cmd
}

func (c *traceCommand) addTrace(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.path, "trace", "", "the trace `file`, or - for standard input")
	c.add(cmd, "v0.3, for a trace without an Init")
	c.rerun.add(cmd)
	c.check.addOwn(cmd)
}

// name is what output calls the trace.
func (c *traceCommand) name() string {
	if c.path == "-" {
		return "standard input"
	}
	return c.path
}

// read yields the trace's transcripts.
func (c *traceCommand) read(cmd *cobra.Command) iter.Seq2[traces.Transcript, error] {
	return func(yield func(traces.Transcript, error) bool) {
		if c.path == "-" {
			traces.Read(c.name(), interruptible(cmd.Context(), cmd.InOrStdin()), c.version.Version)(yield)
			return
		}
		f, err := os.Open(c.path)
		if err != nil {
			yield(traces.Transcript{}, err)
			return
		}
		defer f.Close()
		traces.Read(c.path, interruptible(cmd.Context(), f), c.version.Version)(yield)
	}
}

// interruptible lets Ctrl-C end a read that is waiting for input.
func interruptible(ctx context.Context, r io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, r)
		writer.CloseWithError(err)
	}()
	return reader
}

// replay is the judging of one trace file.
type replay struct {
	*traceCommand
	cmd     *cobra.Command
	options checker.Options
	engine  protocol.Target

	tally      checker.Tally
	judged     []string
	last       *checker.Result
	failures   []*checker.Result // the first of each name
	failing    int
	skipped    int // messages after a known difference
	incomplete string

	counts        linearize.Counts
	history, race *linearize.Result // the last transcript if it was concurrent, and the first such that failed
}

func (c *traceCommand) run(cmd *cobra.Command) error {
	options, err := c.prepare(cmd)
	if err != nil {
		return err
	}
	defer c.target.close()
	release, err := c.rerun.limit(cmd, &c.target)
	if err != nil {
		return err
	}
	defer release()
	r, start := &replay{traceCommand: c, cmd: cmd, options: options}, time.Now()
	if r.engine, err = c.openSequential(cmd.Context()); err != nil {
		return err
	}
	for t, err := range c.read(cmd) {
		if err == nil {
			err = r.judge(t)
		}
		if cmd.Context().Err() != nil {
			r.incomplete = linearize.WhyEnded(cmd.Context())
		} else if errors.Is(err, traces.ErrTorn) && r.tally.Messages+r.counts.Calls > 0 || errors.Is(err, errHangs) {
			r.incomplete = err.Error() + "; what comes before was judged"
		} else if err != nil {
			return err
		} else {
			continue
		}
		break
	}
	if r.tally.Messages == 0 && r.incomplete == "" && r.race == nil {
		return fmt.Errorf("%s: no messages to judge", c.name())
	}
	return r.conclude(time.Since(start))
}

var errHangs = errors.New("the target hangs")

func (r *replay) judge(t traces.Transcript) error {
	if r.last != nil && r.last.Failure != nil && r.last.Failure.Fault != nil && r.last.Failure.Fault.Kind == protocol.Hang && r.target.given() {
		return errHangs // each further transcript might cost a whole time-out
	}
	if t.Concurrent() {
		return r.judgeConcurrent(t)
	}
	result, judged, err := r.result(t)
	if err != nil {
		return err
	}
	r.last, r.history = result, nil
	r.tally.Add(result)
	r.noteJudged(judged)
	if result.EndedBy() != nil {
		r.skipped += len(t.Steps) - result.Judged
	}
	if result.Omitted != "" {
		r.incomplete = fmt.Sprintf("a transcript needs the feature %s, which the target omits", result.Omitted)
	}
	if name := t.Meta.Property; name != "" && checker.ValidateProperty(name, r.options.Properties...) != nil {
		r.incomplete = fmt.Sprintf("the trace was saved for the property %q; give its file with --properties", name)
	}
	if result.Failure != nil {
		r.failing++
		r.tally.Fail(result.Failure)
		if !slices.ContainsFunc(r.failures, func(f *checker.Result) bool { return f.Failure.Name() == result.Failure.Name() }) {
			r.failures = append(r.failures, result)
		}
	}
	return nil
}

func (r *replay) noteJudged(whose string) {
	if !slices.Contains(r.judged, whose) {
		r.judged = append(r.judged, whose)
	}
}

func (r *replay) result(t traces.Transcript) (result *checker.Result, judged string, err error) {
	if !r.target.given() && t.Recorded() && t.Meta.Target != traces.BuiltIn {
		return checker.Judge(t, r.options), "the recorded replies", nil
	}
	result, err = checker.Check(r.engine, t, r.options)
	// Writing ahead can blame the wrong message for a crash or a stray line, so the first failure is run again alone.
	if isolator, ok := r.engine.(protocol.Isolator); ok && err == nil && result.Failure != nil && r.failing == 0 {
		if alone, err := checker.Check(isolator.Isolated(0), t, r.options); err == nil && alone.Failure != nil {
			result = alone
		}
	}
	if err == nil {
		result.Transcript.Meta.Target = r.target.name()
	}
	return result, r.target.judged(), err
}

func (r *replay) conclude(elapsed time.Duration) error {
	summary := report.New(strings.Join(r.judged, ", and "), &r.tally, r.options.Known)
	summary.Seconds, summary.Incomplete = elapsed.Seconds(), r.incomplete
	for _, result := range r.failures {
		summary.Failures = append(summary.Failures, r.present(summary, result))
	}
	r.concludeConcurrent(summary)
	if r.failing > 1 {
		summary.Notes = append(summary.Notes, fmt.Sprintf("%d transcripts fail; the first for each rule is shown", r.failing))
	}
	if n := r.tally.Unanswered; n > 0 && r.counts.Unknown == 0 {
		summary.Notes = append(summary.Notes, describe.Count(n, "message")+" had no recorded reply to check")
	}
	if r.skipped > 0 {
		summary.Notes = append(summary.Notes, describe.Count(r.skipped, "message")+" came after a known difference, and went unjudged")
	}
	status := summary.Conclude()
	if err := r.print(summary); err != nil {
		return err
	}
	return r.output.finish(r.cmd, status, func() *page.Page { return r.page(summary) })
}

func (r *replay) print(summary *report.Report) error {
	if r.format.draws() {
		return r.draw(summary)
	}
	return r.output.print(r.cmd, summary, func(text *report.Text) {
		if alone := summary.Status != report.Fail && r.tally.Transcripts == 1; alone && r.last != nil {
			text.Transcript(r.last.Transcript, false)
			text.Linef("")
		} else if alone && r.history != nil && summary.Status == report.Pass {
			text.History(r.history.History)
			text.Linef("")
		}
		text.Report(summary)
	})
}

func (r *replay) present(summary *report.Report, result *checker.Result) report.Failure {
	failure := report.NewFailure(result)
	failure.Story = []string{fmt.Sprintf("The last message is on line %d of %s.", failure.Line, r.name())}
	return r.locate(summary, failure)
}

// locate points to the trace itself, and saves a copy only if asked to or if it can't be read again.
func (r *replay) locate(summary *report.Report, failure report.Failure) report.Failure {
	if r.path == "-" || r.cmd.Flags().Changed("out") {
		r.save(summary, &failure, failure.Transcript)
		failure.Reproduce = []string{r.reproduce(failure.Trace, r.rerun.args()...)}
		return failure
	}
	more := r.rerun.args()
	if r.version.Version != "" {
		more = append(more, "--protocol-version", r.version.String())
	}
	for _, name := range r.check.demand {
		more = append(more, "--property", name)
	}
	failure.Trace, failure.Reproduce = r.path, []string{r.reproduce(r.path, more...)}
	return failure
}
