package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/cmd/verify/internal/clock"
	"github.com/dealverify/dealverify/cmd/verify/internal/ruleset"
	"github.com/dealverify/dealverify/cmd/verify/internal/save"
	"github.com/dealverify/dealverify/cmd/verify/internal/usage"
	"github.com/dealverify/dealverify/custom/lang"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
)

// versionFlag is --protocol-version and --dialect, which both choose the rules.
type versionFlag struct{ ruleset.Choice }

func (f *versionFlag) add(cmd *cobra.Command, fallback string) {
	var presets []string
	for _, version := range slices.Backward(protocol.Versions()) {
		presets = append(presets, string(version))
	}
	cmd.Flags().Var(f, "protocol-version", "v0.2 or v0.3 (default: "+fallback+")")
	cmd.Flags().Var(dialectFlag{f}, "dialect", "follow the dialect in this JSON or YAML `file`, or v0.2 or v0.3")
	// The flags exist.
	_ = cmd.RegisterFlagCompletionFunc("protocol-version", cobra.FixedCompletions(presets, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("dialect", cobra.FixedCompletions(presets, cobra.ShellCompDirectiveDefault))
}

func (f *versionFlag) String() string { return string(f.Version) }
func (f *versionFlag) Type() string   { return "version" }

func (f *versionFlag) Set(text string) error {
	version := protocol.Version(text)
	if !slices.Contains(protocol.Versions(), version) {
		return fmt.Errorf("use %s or %s", protocol.V02, protocol.V03)
	}
	if f.Source != "" && version != f.Version {
		return fmt.Errorf("the base of --dialect %s is %s", f.Source, f.Version)
	}
	f.Version = version
	return nil
}

// dialectFlag is the --dialect of a [versionFlag].
type dialectFlag struct{ chosen *versionFlag }

func (f dialectFlag) String() string { return f.chosen.Source }
func (f dialectFlag) Type() string   { return "file" }

func (f dialectFlag) Set(source string) error {
	if source == "" {
		return errors.New("it is empty") // as from an unset variable
	}
	dialect, err := checker.LoadDialect(source)
	if err != nil {
		return err
	}
	if version := f.chosen.Version; version != "" && version != dialect.Base {
		return fmt.Errorf("its base is %s, and --protocol-version is %s", dialect.Base, version)
	}
	f.chosen.Choice = ruleset.Choice{Version: dialect.Base, Dialect: dialect.Init().Dialect, Source: source}
	return nil
}

// checkFlags say what counts as a failure.
type checkFlags struct {
	known          string
	demand         []string
	propertiesOnly bool
	properties     string
	minCoverage    int
}

func (f *checkFlags) add(cmd *cobra.Command) {
	f.addKnown(cmd)
	cmd.Flags().StringSliceVar(&f.demand, "property", nil, "fail on the property with this `name`, even if it is a known weakness of v0.2")
	cmd.Flags().BoolVar(&f.propertiesOnly, "properties-only", false, "check the properties, and skip the comparison with the model")
	cmd.Flags().IntVar(&f.minCoverage, "min-coverage", 0, "exit 3 unless this `percent` of the rules that the target's features allow were checked")
}

func (f *checkFlags) addKnown(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.known, "known", "", "a JSON or YAML `file` of deliberate differences from the rules")
}

// addOwn adds --properties, for a command that judges one message after another.
func (f *checkFlags) addOwn(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.properties, "properties", "", "a YAML or JSON `file` of your own properties")
}

// options reads the files, whose conditions may use the words of the dialects.
func (f *checkFlags) options(dialects ...*protocol.Dialect) (options checker.Options, err error) {
	options = checker.Options{PropertiesOnly: f.propertiesOnly, Demand: f.demand, MinCoverage: f.minCoverage}
	if f.minCoverage < 0 || f.minCoverage > 100 {
		return options, errors.New("--min-coverage must be from 0 to 100")
	}
	if f.properties != "" {
		if options.Properties, err = lang.LoadIn(dialects, f.properties); err != nil {
			return options, err
		}
	}
	for _, name := range f.demand {
		if err := checker.ValidateProperty(name, options.Properties...); err != nil {
			return options, fmt.Errorf("--property: %w", err)
		}
	}
	if f.known != "" {
		options.Known, err = checker.LoadKnownIn(dialects, f.known, options.Properties...)
	}
	return options, err
}

// args are the flags that judge a saved counterexample in the same way. The trace itself remembers --property.
func (f *checkFlags) args() []string {
	var args []string
	if f.known != "" {
		args = append(args, "--known", f.known)
	}
	if f.properties != "" {
		args = append(args, "--properties", f.properties)
	}
	if f.propertiesOnly {
		args = append(args, "--properties-only")
	}
	return args
}

// judging bundles the flags of every command that judges a target's transcripts.
type judging struct {
	target  targetFlags
	version versionFlag
	check   checkFlags
	output  outputFlags
	saver   save.Saver
	clock   clock.Clock
	caveats []string
}

func (j *judging) add(cmd *cobra.Command, defaultVersion string) {
	j.target.add(cmd)
	j.version.add(cmd, defaultVersion)
	j.check.add(cmd)
	j.addOutputs(cmd)
}

func (j *judging) addOutputs(cmd *cobra.Command) {
	j.output.addJSON(cmd)
	j.output.addVerbose(cmd)
	j.output.addHTML(cmd)
	addOut(cmd, &j.saver)
}

func addOut(cmd *cobra.Command, saver *save.Saver) {
	cmd.Flags().StringVar(&saver.Out, "out", "failing.jsonl", "the `file` for a failing transcript, written only on a failure")
}

// defaultShrinkTime is a variable for the tests, which must not depend on idle cores.
var defaultShrinkTime = 10 * time.Second

func (j *judging) addShrinkTime(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&j.clock.ShrinkTime, "shrink-time", defaultShrinkTime, "how long to shrink each failure, at most")
}

// prepare validates the flags, and reads the files that they name. carried are the dialects of the command's other input.
func (j *judging) prepare(cmd *cobra.Command, carried ...*protocol.Dialect) (checker.Options, error) {
	if cmd.Flags().Changed("shrink-time") && j.clock.ShrinkTime <= 0 {
		return checker.Options{}, errors.New("--shrink-time must be positive")
	}
	cmd.SetContext(j.clock.Attach(cmd.Context(), j.saver.Series))
	j.saver.Status, j.saver.ShrinkTime = newProgress(cmd), j.clock.ShrinkTime
	if err := cmp.Or(j.target.validate(cmd), usage.RefuseEmpty(cmd, "properties")); err != nil {
		return checker.Options{}, err
	}
	j.saver.Target, j.saver.CheckArgs = &j.target.Choice, j.check.args()
	options, err := j.check.options(append(carried, j.version.Dialect)...)
	j.caveats = report.Caveats(options.Properties)
	if err == nil {
		options.Reference, err = j.target.reference(cmd)
	}
	return options, err
}

// conclude prints a report, and returns the error that gives its exit code.
func (j *judging) conclude(cmd *cobra.Command, r *report.Report) error {
	r.Notes = append(r.Notes, j.caveats...)
	r.NoteSlow(&j.clock.Meter)
	j.saver.NoteLeftovers(r)
	j.target.Account(r)
	verdict := j.output.finish(cmd, r.Conclude(), func() *page.Page { return page.New(r, j.saver.Reproduce) })
	return cmp.Or(j.output.print(cmd, r, func(text *report.Text) { text.Report(r) }), verdict)
}
