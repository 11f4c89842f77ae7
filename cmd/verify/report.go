package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/compliance"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/textfile"
)

type reportCommand struct {
	details                       compliance.Details
	known, signature, path, check string
}

func newReportCommand() *cobra.Command {
	var c reportCommand
	cmd := &cobra.Command{
		Use:   "report RESULTS",
		Short: "Write the compliance report on a conformance run, or check one",
		Long: `Write the compliance report, in Markdown, on the results file of run-test-suite --output.
What you don't supply shows as missing. Each case is judged again from its transcript: exit 1, with no
report, if the file contradicts itself, and 3 if it has a PASS that can't be judged again.

With --check, confirm that a report is the one that the results file gives: exit 0 if so, 1 if not.`,
		Example: `  verify report results/conformance.json --repository https://example.org/engine --contact dev@example.org
  verify report results/conformance.json --signature results/conformance.json.asc --output COMPLIANCE.md
  verify report results/conformance.json --check COMPLIANCE.md`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one results file: verify report RESULTS, or verify report RESULTS --check REPORT")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			results, err := textfile.ReadOutput(args[0]) // as it is, since that is what is hashed and signed
			if err != nil {
				return err
			}
			return c.run(cmd, args[0], results)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&c.details.Name, "name", "", "the implementation's `name` (default: from its reply to Init)")
	flags.StringVar(&c.details.Version, "impl-version", "", "its `version` (default: from its reply to Init)")
	flags.StringVar(&c.details.Language, "language", "", "its `language` or runtime (default: from its reply to Init)")
	flags.StringVar(&c.details.Repository, "repository", "", "the `URL` of its source")
	flags.StringVar(&c.details.Contact, "contact", "", "the implementer's `address`")
	flags.StringVar(&c.signature, "signature", "", "a `file` with the armoured, detached PGP signature of the results")
	flags.StringVar(&c.known, "known", "", "a JSON or YAML `file` of divergences, beside those that the run was given")
	flags.StringVar(&c.path, "output", "", "write the report to this `file` (default: standard output)")
	flags.StringVar(&c.check, "check", "", "check this report `file` against the results, and write none")
	return cmd
}

// shownContradictions is enough to see what happened to a file, in which hundreds of cases may be edited.
const shownContradictions = 10

func (c *reportCommand) run(cmd *cobra.Command, name string, results []byte) error {
	var review conformance.Review
	if parsed, err := conformance.ParseResults(results); err == nil { // write and confirm explain the error
		review = parsed.Review()
	}
	checking := cmd.Flags().Changed("check")
	verdict := cmd.ErrOrStderr() // standard output is for the report
	if checking {
		verdict = cmd.OutOrStdout()
	}
	if found := review.Contradictions; len(found) > 0 {
		fmt.Fprintln(verdict, describe.Printable(fmt.Sprintf("FAIL  %s contradicts itself in %s", name, describe.Count(len(found), "place"))))
		for _, contradiction := range found[:min(len(found), shownContradictions)] {
			fmt.Fprintln(verdict, "  "+describe.Printable(contradiction))
		}
		return exitStatus(exitFail)
	}
	act := c.write
	if checking {
		act = c.confirm
	}
	switch err := act(cmd, name, results); {
	case err != nil:
		return err
	case len(review.Unconfirmed) > 0:
		fmt.Fprintln(verdict, describe.Printable(fmt.Sprintf("UNKNOWN  %s lacks what it takes to judge a PASS again: %s", name, describe.Names(review.Unconfirmed))))
		return exitStatus(exitUnknown)
	case checking:
		fmt.Fprintln(verdict, describe.Printable(fmt.Sprintf("PASS  %s matches %s", c.check, name)))
	}
	return nil
}

func (c *reportCommand) write(cmd *cobra.Command, name string, results []byte) (err error) {
	if c.known != "" {
		if c.details.Known, err = checker.LoadKnown(c.known); err != nil {
			return err
		}
	}
	if c.signature != "" {
		if c.details.Signature, err = compliance.ReadSignature(c.signature); err != nil {
			return err
		}
	}
	text, err := compliance.Write(results, c.details)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return writeOrPrint(cmd, c.path, []byte(text))
}

func (c *reportCommand) confirm(cmd *cobra.Command, name string, results []byte) error {
	if cmd.Flags().NFlag() > 1 {
		return errors.New("--check takes no other flag: it reads the implementer's details from the report")
	}
	text, err := textfile.Read(c.check)
	if err != nil {
		return err
	}
	difference, err := compliance.Check(string(text), results)
	switch {
	case err != nil && swapped(results, text):
		return fmt.Errorf("%s is the report and %s the results, so the arguments are swapped: try %s", name, c.check, report.Command("verify", "report", c.check, "--check", name))
	case err != nil:
		return fmt.Errorf("checking the report %s against the results %s: %w", c.check, name, err)
	case difference != "":
		fmt.Fprintln(cmd.OutOrStdout(), describe.Printable(fmt.Sprintf("FAIL  %s does not match %s: %s", c.check, name, difference)))
		return exitStatus(exitFail)
	}
	return nil
}

// swapped reports whether the files can be compared the other way round.
func swapped(givenAsResults, givenAsReport []byte) bool {
	_, err := compliance.Check(string(givenAsResults), givenAsReport)
	return err == nil
}
