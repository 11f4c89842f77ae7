package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/cmd/verify/internal/flagvalue"
	"github.com/dealverify/dealverify/cmd/verify/internal/targets"
	"github.com/dealverify/dealverify/protocol"
)

// targetFlags choose the implementation under test.
type targetFlags struct{ targets.Choice }

func (f *targetFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.Commands, "target", nil, "the `command` that runs the implementation, or its URL, which Init wipes; repeat a URL for replicas (default: the built-in engine)")
	cmd.Flags().StringArrayVar(&f.Headers, "header", nil, "send this `'Name: value'` to a URL target; no output repeats it")
	cmd.Flags().DurationVar(&f.Timeout, "reply-timeout", targets.DefaultReplyTimeout, "how long to wait for each reply")
	cmd.Flags().StringSliceVar(&f.NotApplied, "not-applied", nil, "the HTTP `statuses`, besides 429 and 503, after which a message has had no effect and is sent again")
	cmd.Flags().StringSliceVar(&f.Indeterminate, "indeterminate", nil, "the HTTP `statuses`, and drop or timeout, after which a message may have its effect once or not at all")
	cmd.Flags().BoolVar(&f.Shared, "shared", false, "others use the URL target, and its clock runs by itself: send it no Init and no Tick, and only new names")
	cmd.Flags().StringSliceVar(&f.Reports, "reports", nil, "the reply `fields` that a --shared target reports (default: all)")
	cmd.Flags().StringSliceVar(&f.Omits, "omits", nil, "the `features` that a --shared target omits")
}

func (f *targetFlags) addReference(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Reference, "reference", "", "judge --target against the implementation that this `command` runs, or this URL, which Init wipes")
	cmd.Flags().StringArrayVar(&f.ReferenceHeaders, "reference-header", nil, "send this `'Name: value'` to a URL reference; no output repeats it")
}

func (f *targetFlags) validate(cmd *cobra.Command) error {
	if slices.Contains(f.Commands, "") {
		return errors.New("--target is empty") // as from an unset variable; the built-in engine must not pass in its place
	}
	if err := f.Prepare(cmd.Context()); err != nil || !f.Shared {
		return err
	}
	given := cmd.Flags().Changed
	switch recorded := given("trace") && !f.Given(); {
	case !f.IsURL() && !recorded:
		return errors.New("--shared needs a --target that is a URL, or a --trace that was recorded from one")
	case given("reference"):
		return errors.New("--shared takes no --reference, whose clock and ledger would be another's")
	case !given("trace") && !given("protocol-version") && !given("dialect"):
		return errors.New("--shared needs --protocol-version or --dialect, since no Init tells the target which to follow")
	}
	return nil
}

// reference returns the reference, or nil if there is none.
func (f *targetFlags) reference(cmd *cobra.Command) (protocol.Target, error) {
	switch {
	case len(f.ReferenceHeaders) > 0 && !adapter.IsURL(f.Reference):
		return nil, errors.New("--reference-header needs a --reference that is a URL")
	case !cmd.Flags().Changed("reference"):
		return nil, nil
	case f.Reference == "":
		return nil, errors.New("--reference is empty") // as from an unset variable
	case !f.Given():
		return nil, errors.New("--reference needs a --target to compare with it")
	case f.IsOwnReference():
		return nil, errors.New("--target and --reference are the same server, which can only agree with itself")
	case modelFlagGiven(cmd) != "":
		return nil, fmt.Errorf("--reference takes no --%s: only the reference's replies are expected, and no rule or property is checked", modelFlagGiven(cmd))
	}
	return f.OpenReference(cmd.Context())
}

// modelFlagGiven returns a flag that has a meaning only when the model or the properties judge, or "".
func modelFlagGiven(cmd *cobra.Command) string {
	for _, name := range []string{"known", "property", "properties", "properties-only"} {
		if cmd.Flags().Changed(name) {
			return name
		}
	}
	return ""
}

// historyFlags are those of the commands that run or judge concurrent histories.
type historyFlags struct {
	timeLimit   time.Duration
	memoryLimit flagvalue.Size
}

func (f *historyFlags) add(cmd *cobra.Command, target *targetFlags) {
	f.memoryLimit = 2 << 30
	cmd.Flags().StringVar(&target.ServerCommand, "server", "", "the `command` that starts the server at the URL of --target")
	cmd.Flags().DurationVar(&target.StartTimeout, "start-timeout", targets.DefaultStartTimeout, "how long --server may take to start")
	cmd.Flags().DurationVar(&f.timeLimit, "time-limit", time.Minute, "give up on judging a concurrent history after this long")
	cmd.Flags().Var(&f.memoryLimit, "max-memory", "give up on a concurrent history at this much memory")
}

func (f *historyFlags) validate(target *targetFlags) error {
	if f.timeLimit <= 0 || target.StartTimeout <= 0 {
		return errors.New("--time-limit and --start-timeout must be positive")
	}
	return nil
}
