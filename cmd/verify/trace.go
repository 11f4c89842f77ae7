package main

import (
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/cmd/verify/internal/memory"
	"github.com/dealverify/dealverify/cmd/verify/internal/replay"
	"github.com/dealverify/dealverify/internal/limit"
)

type traceCommand struct {
	judging
	path    string
	format  formatFlag
	history historyFlags
	limits  replay.Limits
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
	c.history.add(cmd, &c.target)
	cmd.Flags().IntVar(&c.limits.Checks, "checks", 20_000, "run each transcript up to this often, until it fails; without it, a plain one runs once")
	cmd.Flags().DurationVar(&c.limits.Duration, "duration", 5*time.Second, "run each transcript on --target for up to this long; without it, a plain one runs once")
	c.check.addOwn(cmd)
	c.target.addReference(cmd)
}

func (c *traceCommand) run(cmd *cobra.Command) error {
	job, release, err := c.begin(cmd)
	if err != nil {
		return err
	}
	defer release()
	copies := c.path == "-" || cmd.Flags().Changed("out") // standard input can't be read again
	outcome, err := replay.Judge(cmd.Context(), job, copies)
	if err != nil {
		return err
	}
	c.target.Account(outcome.Report)
	verdict := c.output.finish(cmd, outcome.Report.Status, outcome.Page)
	if c.format.draws() {
		return cmp.Or(c.format.draw(cmd.OutOrStdout(), outcome), verdict)
	}
	return cmp.Or(c.output.print(cmd, outcome.Report, outcome.Write), verdict)
}

// begin validates the flags, and applies their limits. Call release when done.
func (c *traceCommand) begin(cmd *cobra.Command) (job *replay.Job, release func(), err error) {
	file := &replay.File{Path: c.path, Stdin: cmd.InOrStdin(), Rules: c.version.Choice}
	options, err := c.prepare(cmd, file.FirstDialect())
	if err != nil {
		return nil, nil, err
	}
	cancel, err := c.limit(cmd)
	if err != nil {
		return nil, nil, err
	}
	options.Stop = cmd.Context().Done()
	job = &replay.Job{
		File: file, Target: &c.target.Choice, Options: options, Limits: c.limits, Saver: &c.saver, ModelFlag: modelFlagGiven(cmd),
		Draws: c.format.draws(), Meter: &c.clock.Meter,
	}
	return job, func() { cancel(); c.target.Close() }, nil
}

// limit completes c.limits, and applies those that were given to the whole command, the reading of the trace included.
func (c *traceCommand) limit(cmd *cobra.Command) (release func(), err error) {
	if err := c.history.validate(&c.target); err != nil {
		return nil, err
	}
	limits, given := &c.limits, cmd.Flags().Changed
	if limits.Checks < 1 || limits.Duration <= 0 {
		return nil, errors.New("--checks and --duration must be positive")
	}
	limits.Counted, limits.Timed = given("checks"), given("duration") && c.target.Given()
	limits.Time, limits.Memory = c.history.timeLimit, int64(c.history.memoryLimit)
	var whole time.Duration
	if given("time-limit") {
		whole = limits.Time
	} else if given("duration") && !c.target.Given() { // with nothing to run, it can only mean that
		whole, limits.Time = limits.Duration, limits.Duration
	}
	ctx, release := limit.Time(cmd.Context(), whole)
	if given("max-memory") {
		ctx, _ = memory.Limit(ctx, limits.Memory) // it ends with its parent
	}
	cmd.SetContext(ctx)
	return release, nil
}

// formatFlag is --format.
type formatFlag string

func (f *formatFlag) add(cmd *cobra.Command) {
	cmd.Flags().Var(f, "format", "text, or mermaid or svg to print the message diagram alone")
	_ = cmd.RegisterFlagCompletionFunc("format", // the flag exists
		cobra.FixedCompletions([]string{"text", "mermaid", "svg"}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *formatFlag) String() string { return string(*f) }
func (f *formatFlag) Type() string   { return "format" }

func (f *formatFlag) Set(text string) error {
	if *f = formatFlag(text); text != "text" && !f.draws() {
		return errors.New("use text, mermaid or svg")
	}
	return nil
}

func (f *formatFlag) draws() bool { return *f == "mermaid" || *f == "svg" }

func (f *formatFlag) draw(w io.Writer, outcome *replay.Outcome) error {
	d, err := outcome.Diagram()
	if d == nil {
		return err
	}
	if *f == "svg" {
		return d.SVG(w)
	}
	_, err = io.WriteString(w, d.Mermaid())
	return err
}
