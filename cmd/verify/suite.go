package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/traces"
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
	c.output.add(cmd)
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
	all, err := c.cases(cmd)
	if err != nil {
		return err
	}
	cases, err := c.selected(all)
	if err != nil {
		return err
	}
	defer c.target.close()
	results, err := conformance.Run(cmd.Context(), c.target.open(cmd.Context()), cases, options.Known)
	if err != nil {
		return err
	}
	results.Command = c.command(c.pattern, "--output", c.resultsPath, "--junit", c.junit)
	// The verdict is printed even if a file can't be written.
	unwritten := errors.Join(c.saveFailures(results, options), c.writeFiles(results))
	verdict := c.output.finish(cmd, report.Status(results.Status), func() *page.Page { return page.Suite(results, c.target.judged(), c.reproduceCase) })
	err = c.output.print(cmd, results, func(text *report.Text) {
		text.Suite(results, c.target.judged(), c.reproduceCase)
		c.notes(text, results, strays(options.Known, all))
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

func (c *suiteCommand) cases(cmd *cobra.Command) (cases []conformance.Case, err error) {
	switch {
	case !cmd.Flags().Changed("dir"):
		cases = conformance.Published()
	case c.dir == "":
		return nil, errors.New("--dir is empty") // as from an unset variable; the published cases must not pass in their place
	default:
		if cases, err = conformance.Load(c.dir); err != nil {
			return nil, fmt.Errorf("--dir: %w", err)
		} else if len(cases) == 0 {
			return nil, fmt.Errorf("no case is selected: %s has no .json, .yaml or .yml file", c.dir)
		}
	}
	for _, own := range cases {
		if c.version.source != "" && own.Dialect != nil && !own.Dialect.Equal(c.version.rules()) {
			return nil, fmt.Errorf("%s has the expectations of another dialect than --dialect %s; it runs under its own with no flag", own.Path(), c.version.source)
		}
	}
	cases = conformance.Under(cases, c.version.Dialect)
	switch {
	case !c.extended:
	case c.version.Dialect != nil:
		cases = append(cases, conformance.ExtendedIn(c.version.Dialect)...)
	default:
		cases = append(cases, conformance.Extended()...)
	}
	return cases, nil
}

func (c *suiteCommand) selected(all []conformance.Case) ([]conformance.Case, error) {
	pattern, err := regexp.Compile(c.pattern)
	if err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}
	ofVersion := conformance.Select(all, c.version.Version, nil)
	switch cases := conformance.Select(ofVersion, "", pattern); {
	case len(cases) > 0:
		return cases, nil
	case len(ofVersion) == 0:
		return nil, fmt.Errorf("no case is selected: none is of %s; --extended has cases of both versions", c.version.Version)
	}
	return nil, fmt.Errorf("no case is selected: --run %q matches no id; they are like %s", c.pattern, ofVersion[len(ofVersion)-1].ID)
}

// command spells this run with another pattern, and with more flags and their values, which alternate.
func (c *suiteCommand) command(pattern string, more ...string) string {
	words := slices.Concat([]string{"verify", "run-test-suite"}, c.target.args(), c.check.args())
	if c.extended {
		words = append(words, "--extended")
	}
	words = append(words, c.version.args()...)
	flags := append([]string{"--dir", c.dir, "--run", pattern}, more...)
	for flag := range slices.Chunk(flags, 2) {
		if flag[1] != "" {
			words = append(words, flag...)
		}
	}
	return report.Command(words...)
}

// caseExpectation stands in for the rule where a case fails on something that the model does not compare.
const caseExpectation = "case.expectation"

// saveFailures writes the transcripts of the cases that fail, all to one trace file, and finds out which of them would pass on replay.
func (c *suiteCommand) saveFailures(results *conformance.Results, options checker.Options) error {
	var failing []traces.Transcript
	for _, result := range results.Results {
		if result.Status != conformance.Fail || len(result.Known) > 0 {
			continue
		}
		t, failure := result.Transcript, &results.Failures[len(failing)]
		if t.Meta.Target = c.target.name(); checker.ValidateProperty(result.Rule) == nil {
			t.Meta.Property = result.Rule // so that a weakness of v0.2 fails on replay too
		}
		failure.Reproduce = []string{c.reproduceCase(result.ID)}
		if failure.TracePasses = checker.Judge(t, options).Failure == nil; failure.TracePasses {
			t.Meta.Rule = caseExpectation
		}
		failing = append(failing, t)
	}
	if failing == nil {
		return nil
	}
	if err := c.output.file(1).Save(failing...); err != nil {
		return err
	}
	for i := range results.Failures {
		results.Failures[i].Trace = c.output.out
	}
	return nil
}

func (c *suiteCommand) writeFiles(results *conformance.Results) (err error) {
	if c.resultsPath != "" {
		var text bytes.Buffer
		if err = report.WriteJSON(&text, results); err == nil {
			err = textfile.Write(c.resultsPath, text.Bytes())
		}
	}
	if c.junit != "" {
		err = errors.Join(err, textfile.Write(c.junit, report.JUnit(results)))
	}
	return err
}

// strays are the listed ids of no case. They are no error, since one list may serve several folders of cases.
func strays(known checker.Known, cases []conformance.Case) (ids []string) {
	for _, w := range known {
		if w.TestID != "" && !slices.ContainsFunc(cases, func(c conformance.Case) bool { return c.ID == w.TestID }) {
			ids = append(ids, w.TestID)
		}
	}
	return ids
}

func (c *suiteCommand) notes(text *report.Text, results *conformance.Results, strays []string) {
	excused := 0
	for _, totals := range results.Totals {
		excused += totals.Known
	}
	if excused > 0 {
		text.Item("known", describe.Count(excused, "case")+" did not pass, as "+describe.Printable(c.check.known)+" allows")
	}
	for _, note := range c.output.file(1).Notes() {
		text.Item("note", describe.Printable(note))
	}
	if len(strays) > 0 {
		text.Item("note", "no case of this run has the listed id "+describe.Names(strays))
	}
	if len(results.Failures) > 0 {
		for _, problem := range results.Problems {
			text.Item("problem", describe.Printable(problem))
		}
		text.Item("trace", describe.Printable(cmp.Or(results.Failures[0].Trace, "not saved")))
	}
	var caseOnly []string
	for _, failure := range results.Failures {
		if failure.TracePasses {
			caseOnly = append(caseOnly, failure.ID)
		}
	}
	if caseOnly != nil {
		text.Item("note", "the trace does not reproduce "+describe.Names(caseOnly)+": verify --trace judges by the model, and passes what only a case checks. Use run-test-suite, as under Reproduce")
	}
}
