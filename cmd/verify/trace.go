package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

type traceCommand struct {
	judging
	path   string
	format formatFlag
	rerun  rerunFlags

	messages, typed bool // some were read, and one of them has a type
	fromCase        bool // a transcript was saved for what only its conformance case checks

	overrides []string // notes on the carried dialects that --dialect replaced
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

Exit codes: 0 all that was checked holds, 1 a failure, 2 bad usage or input, 3 cut short or too weak.`,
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
	c.reference.add(cmd)
}

// begin validates the flags, and applies their limits. Call release when done.
func (c *traceCommand) begin(cmd *cobra.Command) (options checker.Options, release func(), err error) {
	if options, err = c.prepare(cmd); err != nil {
		return options, nil, err
	}
	cancel, err := c.rerun.limit(cmd, &c.target)
	options.Stop = cmd.Context().Done()
	return options, func() { cancel(); c.target.close() }, err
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
		in := cmd.InOrStdin()
		if c.path != "-" {
			f, err := os.Open(c.path)
			if err != nil {
				yield(traces.Transcript{}, err)
				return
			}
			defer f.Close()
			in = f
		}
		for t, err := range traces.Read(c.name(), interruptible(cmd.Context(), in), c.version.Version) {
			if err == nil {
				err = c.applyDialect(&t.Init)
			}
			if err == nil {
				err = c.refuseMisjudging(cmd, t)
			}
			if c.observe(t); !yield(t, err) {
				return
			}
		}
	}
}

// applyDialect puts a transcript under --dialect, if that is given. Its messages name their version, so the base must stay.
func (c *traceCommand) applyDialect(world *protocol.Init) error {
	chosen := c.version
	switch {
	case chosen.source == "":
		return nil
	case world.Version != chosen.Version:
		return fmt.Errorf("%s has a transcript of %s, and the base of --dialect %s is %s", c.name(), world.Version, chosen.source, chosen.Version)
	case world.Dialect != nil && !world.Dialect.Equal(chosen.rules()):
		note := fmt.Sprintf("--dialect %s overrides the dialect that the trace carries (%s)", chosen.source, world.Dialect)
		if !slices.Contains(c.overrides, note) {
			c.overrides = append(c.overrides, note)
		}
	}
	world.Dialect = chosen.Dialect
	return nil
}

func (c *traceCommand) observe(t traces.Transcript) {
	c.fromCase = c.fromCase || t.Meta.Rule == caseExpectation
	c.messages = c.messages || len(t.Steps) > 0
	c.typed = c.typed || slices.ContainsFunc(t.Steps, func(s traces.Step) bool { return s.Message.Has("type") })
}

// caveats say why a pass of the trace that was read means less than it seems to.
func (c *traceCommand) caveats() (notes []string) {
	if c.messages && !c.typed {
		notes = append(notes, fmt.Sprintf(`no message in %s has a "type", so all that was checked is that each is rejected as malformed; is it a trace?`, c.name()))
	}
	if c.fromCase {
		notes = append(notes, "this trace was saved for a conformance case that fails on what a replay does not check, such as an error's words; only verify run-test-suite shows whether that is fixed")
	}
	return notes
}

// checkFresh runs a plain transcript as often as the flags ask, until it fails. It returns the last result, and tallies the others.
func (c *traceCommand) checkFresh(ctx context.Context, target protocol.Target, t traces.Transcript, options checker.Options, tally *checker.Tally) (*checker.Result, error) {
	for runs, began := 1, time.Now(); ; runs++ {
		result, err := checker.Check(target, t, options)
		if err != nil || result.Failure != nil || ctx.Err() != nil || !c.rerun.again(runs, began) {
			return result, err
		}
		tally.Add(result)
	}
}

// strayReply says where a transcript without records seems to hold an implementation's reply, or is "".
func strayReply(t traces.Transcript) string {
	isReply := func(v protocol.Value) bool { _, ok := v.Get("ok").AsBool(); return ok }
	for _, step := range t.Steps {
		m := step.Message
		if !m.Has("type") && isReply(m.Value()) || slices.ContainsFunc(m, func(f protocol.Field) bool { return isReply(f.Value) }) {
			return fmt.Sprintf(`line %d seems to hold a reply, which was not judged: write it as {"message":…,"reply":…}`, step.Line)
		}
	}
	return ""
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

// unchecked says why a transcript is no pass even if nothing in it fails, or is "".
func unchecked(t traces.Transcript, result *checker.Result, options checker.Options) string {
	switch name := t.Meta.Property; {
	case name != "" && checker.ValidateProperty(name, options.Properties...) != nil:
		return fmt.Sprintf("the trace was saved for the property %q; give its file with --properties", name)
	case result.Omitted != "":
		return fmt.Sprintf("a transcript needs the feature %s, which the target omits", result.Omitted)
	}
	return ""
}
