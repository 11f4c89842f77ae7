package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/incentives"
	"github.com/dealverify/dealverify/cmd/verify/internal/save"
	"github.com/dealverify/dealverify/cmd/verify/internal/targets"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/render/report"
)

// gameFlags set the stakes of one deal.
type gameFlags struct{ incentives.Game }

// add leaves out --items, which compare shares with its bounds.
func (f *gameFlags) add(cmd *cobra.Command) {
	f.Game = incentives.DefaultGame()
	flags := cmd.Flags()
	flags.Int64Var(&f.Cash, "cash", f.Cash, "what C offers for each item")
	flags.Int64Var(&f.Cost, "cost", f.Cost, "what each disclosed item costs A")
	flags.Int64Var(&f.Value, "value", f.Value, "what each disclosed item is worth to C")
	flags.BoolVar(&f.Graduated, "graduated", false, "make each item a stage, in place of a lump")
	flags.BoolVar(&f.Forgeable, "forgeable", false, "let invented content meet an item")
	flags.BoolVar(&f.FakeCash, "fake-cash", false, "let a dishonest C's cash be fake")
}

func (f *gameFlags) validate() error {
	if err := f.Validate(); err != nil {
		return fmt.Errorf("--%w", err)
	}
	return nil
}

type incentivesCommand struct {
	version versionFlag
	game    gameFlags
	output  outputFlags
	saver   save.Saver
}

func newIncentivesCommand() *cobra.Command {
	c := incentivesCommand{saver: save.Saver{Target: new(targets.Choice)}}
	cmd := &cobra.Command{
		Use:   "incentives",
		Short: "Find what an honest side can lose, and who gains by cheating",
		Long: `Plays one deal in every way that the rules allow. A is paid cash and bears a cost for each item that it
discloses; C values the items and pays the cash. It gives the lowest payoff of each side while it alone
is honest, and the most that each coalition gains while the others are honest.

It exits 1 if an honest side can end below 0, or a coalition gains, with a shortest run for each.`,
		Example: `  verify incentives --protocol-version v0.2
  verify incentives --fake-cash --html incentives.html
  verify incentives --dialect proposal.yaml --graduated --items 3`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("incentives takes no argument; for a dialect, give --dialect %s", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.version.add(cmd, "v0.3")
	c.game.add(cmd)
	cmd.Flags().IntVar(&c.game.Items, "items", c.game.Items, "how many items the checklist has")
	c.output.addJSON(cmd)
	c.output.addHTML(cmd)
	c.output.addVerbose(cmd)
	addOut(cmd, &c.saver)
	return cmd
}

func (c *incentivesCommand) run(cmd *cobra.Command) error {
	if err := c.game.validate(); err != nil {
		return err
	}
	start, rules := time.Now(), c.version.Rules()
	solved, err := incentives.Solve(cmd.Context(), rules, c.game.Game)
	if err != nil {
		return fmt.Errorf("no %s deal in %s: %w", report.Mode(c.game.Game), rules, err)
	}
	r := &report.Incentives{
		Version: rules.Base, Dialect: c.version.Dialect, Answers: report.NewAnswers(c.game.Game, solved),
		States: solved.States, Transitions: solved.Transitions, Seconds: time.Since(start).Seconds(),
	}
	c.saver.Incentives(r)
	verdict := c.output.finish(cmd, r.Conclude(), func() *page.Page { return page.NewIncentives(r) })
	return cmp.Or(c.output.print(cmd, r, func(text *report.Text) { text.Incentives(r) }), verdict)
}
