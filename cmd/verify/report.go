package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/cmd/verify/internal/attest"
	"github.com/dealverify/dealverify/internal/render/report"
)

type reportCommand struct {
	request     attest.Request
	path, check string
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
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&c.request.Name, "name", "", "the implementation's `name` (default: from its reply to Init)")
	flags.StringVar(&c.request.Version, "impl-version", "", "its `version` (default: from its reply to Init)")
	flags.StringVar(&c.request.Language, "language", "", "its `language` or runtime (default: from its reply to Init)")
	flags.StringVar(&c.request.Repository, "repository", "", "the `URL` of its source")
	flags.StringVar(&c.request.Contact, "contact", "", "the implementer's `address`")
	flags.StringVar(&c.request.SignatureFile, "signature", "", "a `file` with the armoured, detached PGP signature of the results")
	flags.StringVar(&c.request.KnownFile, "known", "", "a JSON or YAML `file` of divergences, beside those that the run was given")
	flags.StringVar(&c.path, "output", "", "write the report to this `file` (default: standard output)")
	flags.StringVar(&c.check, "check", "", "check this report `file` against the results, and write none")
	return cmd
}

func (c *reportCommand) run(cmd *cobra.Command, path string) error {
	checking := cmd.Flags().Changed("check")
	if checking && cmd.Flags().NFlag() > 1 {
		return errors.New("--check takes no other flag: it reads the implementer's details from the report")
	}
	results, err := attest.Read(path)
	if err != nil {
		return err
	}
	var status report.Status
	if checking {
		status, err = results.Confirm(c.check, cmd.OutOrStdout())
	} else {
		deliver := func(text []byte) error { return writeOrPrint(cmd, c.path, text) }
		status, err = results.Write(c.request, deliver, cmd.ErrOrStderr()) // standard output is for the report
	}
	return cmp.Or(err, exitFor(status))
}
