package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/cmd/verify/internal/memory"
	"github.com/dealverify/dealverify/cmd/verify/internal/present"
	"github.com/dealverify/dealverify/cmd/verify/internal/targets"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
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
Init, which wipes the target, unless that is --shared.`,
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
			return c.conclude(cmd, r)
		},
	}
	c.add(cmd, "both")
	_ = cmd.Flags().MarkHidden("properties-only") // the flag exists
	c.budget.add(cmd, "histories")
	c.addShrinkTime(cmd)
	c.history.add(cmd, &c.target)
	cmd.Flags().IntVar(&c.clients, "clients", 4, "the most calls that are open at once")
	cmd.Flags().BoolVar(&c.crash, "crash", false, "kill --server with SIGKILL at random points under load, and restart it")
	return cmd
}

func (c *linearizeCommand) search(cmd *cobra.Command) (*report.Report, error) {
	options, err := c.prepare(cmd)
	switch err = errors.Join(err, c.budget.prepare(cmd), c.history.validate(&c.target)); {
	case err != nil:
		return nil, err
	case c.clients < 2 || c.clients > mostClients:
		return nil, fmt.Errorf("--clients must be from 2 to %d", mostClients)
	case c.crash && c.target.ServerCommand == "":
		return nil, errors.New("--crash needs --server, the command to kill and restart, and --target, its URL")
	}
	memory.CollectLessOften()
	defer c.target.Close()
	ctx, cancel := memory.Limit(c.saver.Drafting(cmd.Context()), int64(c.history.memoryLimit))
	defer cancel()
	target, err := c.target.OpenConcurrent(ctx)
	if cmd.Context().Err() != nil { // while --server was starting
		r := report.New(c.target.Judged(), new(checker.Tally), options.Known)
		r.Incomplete = "interrupted"
		return r, nil
	}
	if err != nil {
		return nil, err
	}
	c.clock.Start(c.budget.duration)
	status := c.saver.Status
	found, err := linearize.Search(ctx, linearize.Config{
		Target: target, Versions: c.version.Versions(), Dialect: c.version.Dialect, Options: options, Clients: c.clients, Crash: c.crash,
		Seed: c.budget.seed, Checks: c.budget.checks, Duration: c.budget.duration, TimeLimit: c.history.timeLimit,
		Progress: func(r *linearize.Report, shrinking bool) {
			if !shrinking && r.Histories%16 == 0 {
				status.Show("%s, %s overlapped", describe.Count(r.Calls, "call"), describe.Number(r.Overlapped))
			}
		},
	})
	status.Done()
	if errors.Is(err, protocol.ErrNotAdmitted) || err != nil && found.Histories == 0 && !targets.IsUnanswered(err) {
		return nil, err
	}
	r := report.New(c.target.Judged(), &found.Tally, options.Known)
	r.Seed, r.Seconds, r.Moves, r.Incomplete, r.Concurrency = c.budget.seed, found.Elapsed.Seconds(), found.Scenes, found.Incomplete, &found.Counts
	if found.Found != nil {
		c.saver.AddShrunkHistory(r, found.Found, fmt.Sprintf("Found in %s (seed %d)", report.Seconds(r.Seconds), r.Seed))
	}
	r.NoteLacks(found.Lacks)
	r.NoteMissedPairs(found.MissedPairs)
	if err != nil {
		r.Incomplete = err.Error()
	}
	if c.clock.RanOut() && found.Found == nil {
		r.Incomplete = c.clock.Unfinished()
	}
	if !c.crash { // restarts take most of that time
		present.NoteThin(r, c.budget.checks, c.budget.duration, c.target.IsURL())
	}
	return r, nil
}
