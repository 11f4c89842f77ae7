package main

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/compare"
	"github.com/dealverify/dealverify/cmd/verify/internal/save"
	"github.com/dealverify/dealverify/cmd/verify/internal/targets"
	"github.com/dealverify/dealverify/cmd/verify/internal/usage"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/render/report"
)

type compareCommand struct {
	check      checkFlags
	bounds     boundsFlags
	roles      roleFlags
	limits     searchLimits
	game       gameFlags
	output     outputFlags
	largestSet int
	folder     string
}

func newCompareCommand() *cobra.Command {
	var c compareCommand
	cmd := &cobra.Command{
		Use:   "compare FROM TO",
		Short: "Say which change between two dialects mends or breaks what",
		Long: `FROM and TO are each a dialect's file, v0.2 or v0.3. It shows each option that differs on a shortest
transcript, the properties that TO mends and breaks with the minimal sets of changes that do it, and how
the answers of verify incentives change, for a lump deal and for a graduated one.

It exits 0 if its searches finished, whatever they found. To fail on a broken property, use explore --dialect.`,
		Example: `  verify compare v0.2 v0.3
  verify compare v0.3 proposal.yaml --properties mine.yaml --html compare.html`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("give two dialects, as in: verify compare v0.3 proposal.yaml")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd, args[0], args[1]) },
	}
	c.check.addOwn(cmd)
	c.bounds.add(cmd)
	c.roles.add(cmd)
	c.limits.add(cmd)
	c.game.add(cmd)
	c.output.addJSON(cmd)
	c.output.addHTML(cmd)
	flags := cmd.Flags()
	flags.Lookup("graduated").Usage = "play only the graduated deal"
	flags.IntVar(&c.largestSet, "largest-set", 0, "try every set of up to so many changes (default: as many as make 256 sets)")
	flags.StringVar(&c.folder, "examples", "results/compare", "save the runs that are shown, as traces in this `folder`")
	return cmd
}

func (c *compareCommand) config(cmd *cobra.Command, from, to string) (config compare.Config, err error) {
	config = compare.Config{LargestSet: c.largestSet, Workers: c.limits.jobs, MaxMemory: c.limits.maxMemory.Heap()}
	if cmd.Flags().Changed("largest-set") && c.largestSet < 1 {
		return config, errors.New("--largest-set must be at least 1")
	}
	if config.Bounds, err = c.bounds.choose(cmd, compare.DefaultBounds()); err != nil {
		return config, err
	}
	c.game.Items = cmp.Or(c.bounds.Items, c.game.Items)
	if err := cmp.Or(usage.RefuseEmpty(cmd, "properties"), c.limits.validate(cmd), c.game.validate()); err != nil {
		return config, err
	}
	if config.Strategies, err = c.roles.cast(cmd); err != nil {
		return config, err
	}
	if config.From, err = checker.LoadDialect(from); err != nil {
		return config, err
	}
	if config.To, err = checker.LoadDialect(to); err != nil {
		return config, err
	}
	options, err := c.check.options(config.From, config.To)
	config.Properties, config.Game = options.Properties, &c.game.Game
	return config, err
}

func (c *compareCommand) run(cmd *cobra.Command, from, to string) error {
	config, err := c.config(cmd, from, to)
	if err != nil {
		return err
	}
	start, status := time.Now(), newProgress(cmd)
	ctx, cancel := c.limits.apply(cmd.Context())
	defer cancel()
	config.Progress = func(changes []string) {
		status.Show("exploring %s", strings.Join(append([]string{from}, changes...), " + "))
	}
	found, err := compare.Run(ctx, config)
	status.Done()
	if err != nil {
		return err
	}
	r := report.NewComparison(from, to, config, found)
	r.Incomplete = c.limits.explain(found.CutShort, cmd.Context().Err() != nil)
	r.Seconds = time.Since(start).Seconds()
	saver := save.Saver{Target: new(targets.Choice), CheckArgs: c.check.args()}
	saver.Comparison(r, c.folder)
	verdict := c.output.finish(cmd, r.Conclude(), func() *page.Page { return page.NewComparison(r, saver.Reproduce) })
	return cmp.Or(c.output.print(cmd, r, func(text *report.Text) { text.Comparison(r) }), verdict)
}
