// Command verify tests implementations of the commitment protocol.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/cmd/verify/internal/guard"
	"github.com/dealverify/dealverify/cmd/verify/internal/targets"
	"github.com/dealverify/dealverify/cmd/verify/internal/usage"
	"github.com/dealverify/dealverify/internal/child"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/version"
)

// The exit codes.
const (
	exitPass    = 0
	exitFail    = 1
	exitUsage   = 2
	exitUnknown = 3
)

// exitStatus is the error of a command that has given its answer, and the answer is no pass.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprint("exit status ", int(e)) }

func exitFor(status report.Status) error {
	switch status {
	case report.Fail:
		return exitStatus(exitFail)
	case report.Unknown:
		return exitStatus(exitUnknown)
	}
	return nil
}

func main() {
	ctx := untilSignal()
	endOrphans := child.Adopt()
	code := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	endOrphans()
	os.Exit(code)
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	var status exitStatus
	err := usage.RefuseRepeats(root, args)
	if err == nil {
		err = root.ExecuteContext(ctx)
	}
	switch {
	case err == nil:
		return exitPass
	case errors.As(err, &status):
		return int(status)
	case errors.Is(err, errHangup):
		fmt.Fprintln(stderr, "verify: stopped by a hangup; to outlive the terminal, run it under nohup")
		return exitUnknown
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "verify: interrupted")
		return exitUnknown
	default:
		for line := range strings.Lines("verify: " + strings.TrimSpace(err.Error())) {
			fmt.Fprintln(stderr, describe.Printable(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "  ")))
		}
		if targets.IsUnanswered(err) {
			return exitUnknown
		}
		return exitUsage
	}
}

func newRoot() *cobra.Command {
	root := newTraceCommand()
	root.Version, root.SilenceErrors, root.SilenceUsage = version.Module(), true, true
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error { return guard.Outputs(cmd.Flags(), args) }
	addGroup(root, "To test an implementation",
		newDemoCommand(),
		newLearnCommand(),
		newFuzzCommand(),
		newLinearizeCommand(),
		newShrinkCommand(),
	)
	addGroup(root, "To show that it conforms",
		newSuiteCommand(),
		newReportCommand(),
		newExportCommand(),
	)
	addGroup(root, "To design the protocol",
		newCompareCommand(),
		newIncentivesCommand(),
		newExploreCommand(),
		newDiagramCommand(),
	)
	addGroup(root, "To study agents",
		newSimulateCommand(),
		newBatteryCommand(),
		newRatesCommand(),
		newValidateResultsCommand(),
		newBatchCommand(),
	)
	addGroup(root, "For reference",
		newRulesCommand(),
		newSchemaCommand(),
		newServeCommand(),
	)
	usage.AddSuggestions(root)
	addCompletion(root)
	return root
}

// The help lists each group's commands in the order in which a user comes to need them.
func init() { cobra.EnableCommandSorting = false }

// addGroup adds the commands for one job, under its title in the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}
