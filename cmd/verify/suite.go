package main

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/cmd/verify/internal/cases"
	"github.com/dealverify/dealverify/cmd/verify/internal/present"
	"github.com/dealverify/dealverify/cmd/verify/internal/save"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/render/report"
)

type suiteCommand struct {
	judging
	dir, pattern       string
	extended           bool
	resultsPath, junit string
}

func newSuiteCommand() *cobra.Command {
	var c suiteCommand
	cmd := &cobra.Command{
		Use:   "run-test-suite",
		Short: "Run the conformance suite",
		Long: `Run the eleven published cases of v0.3, or your own, against an implementation.

A case is a PASS, a FAIL, or an ERROR if it could not be judged.
Exit codes: 0 every case passes or is a known difference, 1 a case fails, 2 bad usage, a broken
case file or a known difference that passes, 3 a case needs what the target omits, or known
differences leave next to nothing.`,
		Example: `  verify run-test-suite --protocol-version=v0.3 --output=results/conformance.json
  verify run-test-suite --target 'python3 engine.py' --extended --known known.yaml --junit junit.xml
  verify run-test-suite --dir cases --run '^refund'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.target.add(cmd)
	c.version.add(cmd, "the cases of both")
	c.check.addKnown(cmd)
	c.addOutputs(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.resultsPath, "output", "", "write the results to this JSON `file`, which verify report reads")
	flags.StringVar(&c.junit, "junit", "", "write the results to this JUnit XML `file`")
	flags.StringVar(&c.dir, "dir", "", "run the case files under this `folder` in place of the published cases")
	flags.BoolVar(&c.extended, "extended", false, "add a case for every rule of the model")
	flags.StringVar(&c.pattern, "run", "", "only the cases whose id matches this regular `expression`")
	return cmd
}

func (c *suiteCommand) run(cmd *cobra.Command) error {
	options, err := c.prepare(cmd)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("dir") && c.dir == "" {
		return errors.New("--dir is empty") // as from an unset variable; the published cases must not pass in their place
	}
	all, err := cases.Load(c.dir, c.extended, c.version.Choice)
	if err != nil {
		return err
	}
	selected, err := cases.Select(all, c.version.Version, c.pattern)
	if err != nil {
		return err
	}
	defer c.target.Close()
	results, err := conformance.Run(cmd.Context(), c.target.Open(cmd.Context()), selected, options.Known)
	if err != nil {
		return err
	}
	results.Command = c.command(c.pattern, "--output", c.resultsPath, "--junit", c.junit)
	// The verdict is printed even if a file can't be written.
	unwritten := errors.Join(c.saver.Cases(results, options, c.reproduceCase), save.Results(results, c.resultsPath, c.junit))
	verdict := c.output.finish(cmd, report.Status(results.Status), func() *page.Page { return page.Suite(results, c.target.Judged(), c.reproduceCase) })
	err = c.output.print(cmd, results, func(text *report.Text) {
		text.Suite(results, c.target.Judged(), c.reproduceCase)
		for _, note := range c.target.Notes() {
			text.Item("note", note)
		}
		present.SuiteNotes{KnownFile: c.check.known, Saving: c.saver.CaseNotes(), Strays: cases.Strays(options.Known, all)}.Write(text, results)
	})
	if err = errors.Join(unwritten, err); err != nil {
		return err
	}
	if len(results.Problems) > 0 && len(results.Failures) == 0 {
		return errors.New(strings.Join(results.Problems, "\n"))
	}
	return verdict
}

func (c *suiteCommand) reproduceCase(id string) string {
	return c.command("^" + regexp.QuoteMeta(id) + "$")
}

// command spells this run with another pattern, and with more flags and their values, which alternate.
func (c *suiteCommand) command(pattern string, more ...string) string {
	words := slices.Concat([]string{"verify", "run-test-suite"}, c.target.Args(), c.check.args())
	if c.extended {
		words = append(words, "--extended")
	}
	words = append(words, c.version.Args()...)
	flags := append([]string{"--dir", c.dir, "--run", pattern}, more...)
	for flag := range slices.Chunk(flags, 2) {
		if flag[1] != "" {
			words = append(words, flag...)
		}
	}
	return report.Command(words...)
}
