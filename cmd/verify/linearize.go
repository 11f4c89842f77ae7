package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
)

const mostClients = 256

type linearizeCommand struct {
	judging
	history historyFlags
	budget  budgetFlags
	clients int
	crash   bool
}

func newLinearizeCommand() *cobra.Command {
	var c linearizeCommand
	cmd := &cobra.Command{
		Use:   "linearize",
		Short: "Race concurrent clients, or kill a server, and check the histories",
		Long: `Sets deals up to a brink, releases clients together, and checks that some order of their calls
explains every reply. The target must be a URL or the built-in engine. Every history starts with an
Init, which wipes the target.`,
		Example: `  verify linearize --target http://localhost:8080 --clients 8
  verify linearize --server 'python3 server.py' --target http://localhost:8080 --html race.html
  verify linearize --crash --target http://localhost:8080 \
    --server 'verify serve --listen :8080 --db scratch.db --allow-reset'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			r, err := c.search(cmd)
			if err != nil {
				return err
			}
			return c.output.conclude(cmd, r)
		},
	}
	c.add(cmd, "both")
	_ = cmd.Flags().MarkHidden("properties-only") // the flag exists
	c.budget.add(cmd, "histories")
	c.history.add(cmd)
	cmd.Flags().IntVar(&c.clients, "clients", 4, "the most calls that are open at once")
	cmd.Flags().BoolVar(&c.crash, "crash", false, "kill --server with SIGKILL at random points under load, and restart it")
	return cmd
}

func (c *linearizeCommand) search(cmd *cobra.Command) (*report.Report, error) {
	options, err := c.prepare(cmd)
	switch err = errors.Join(err, c.budget.prepare(cmd), c.history.validate()); {
	case err != nil:
		return nil, err
	case c.clients < 2 || c.clients > mostClients:
		return nil, fmt.Errorf("--clients must be from 2 to %d", mostClients)
	case c.crash && c.history.server == "":
		return nil, errors.New("--crash needs --server, the command to kill and restart, and --target, its URL")
	}
	collectLessOften()
	defer c.target.close()
	ctx, cancel := c.history.limitMemory(c.savingDrafts(cmd.Context()))
	defer cancel()
	target, err := c.history.open(ctx, &c.target)
	if cmd.Context().Err() != nil { // while --server was starting
		r := report.New(c.target.judged(), new(checker.Tally), options.Known)
		r.Incomplete = "interrupted"
		return r, nil
	}
	if err != nil {
		return nil, err
	}
	status := newProgress(cmd)
	found, err := linearize.Search(ctx, linearize.Config{
		Target: target, Versions: c.version.list(), Dialect: c.version.Dialect, Options: options, Clients: c.clients, Crash: c.crash,
		Seed: c.budget.seed, Checks: c.budget.checks, Duration: c.budget.duration, TimeLimit: c.history.timeLimit,
		Progress: func(r *linearize.Report, shrinking bool) {
			if shrinking {
				status.show("found a failure; shrinking it")
			} else if r.Histories%16 == 0 {
				status.show("%s, %s overlapped", describe.Count(r.Calls, "call"), describe.Number(r.Overlapped))
			}
		},
	})
	status.done()
	if err != nil && found.Histories == 0 {
		return nil, err
	}
	r := report.New(c.target.judged(), &found.Tally, options.Known)
	r.Seed, r.Seconds, r.Moves, r.Incomplete, r.Concurrency = c.budget.seed, found.Elapsed.Seconds(), found.Scenes, found.Incomplete, &found.Counts
	if found.Found != nil {
		c.addShrunkHistory(r, &c.history, found.Found, fmt.Sprintf("Found in %s (seed %d)", report.Seconds(r.Seconds), r.Seed))
	}
	r.NoteLacks(found.Lacks)
	if err != nil {
		r.Incomplete = err.Error()
	}
	if !c.crash { // restarts take most of that time
		c.budget.noteThin(r, c.target.server != nil)
	}
	return r, nil
}

// addShrunkHistory saves a counterexample and adds it to the report, as a plain transcript if it needs no race.
func (j *judging) addShrunkHistory(r *report.Report, flags *historyFlags, c *linearize.Counterexample, found string) {
	if c.Sequential != nil {
		j.addShrunk(r, c.Sequential, found)
		failure := &r.Failures[len(r.Failures)-1]
		failure.Story = append(failure.Story, "This is no race: it also fails when the calls come one at a time.")
		failure.Reproduce[0] = j.reproduce(failure.Trace, flags.args()...)
		return
	}
	failure := report.ShrunkHistory(c, found)
	failure.Transcript.Meta.Target = j.target.name()
	j.save(r, &failure, failure.Transcript)
	if j.target.given() { // as it happened, and afresh
		failure.Reproduce = []string{report.Command(append([]string{"verify", "--trace", failure.Trace}, j.check.args()...)...), j.reproduce(failure.Trace, flags.args()...)}
	}
	r.Failures = append(r.Failures, failure)
}
