package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/custom/lang"
	"github.com/dealverify/dealverify/protocol"
)

// versionFlag is --protocol-version. It is "" if not given.
type versionFlag struct{ protocol.Version }

func (f *versionFlag) add(cmd *cobra.Command, fallback string) {
	cmd.Flags().Var(f, "protocol-version", "v0.2 or v0.3 (default: "+fallback+")")
	_ = cmd.RegisterFlagCompletionFunc("protocol-version", // the flag exists
		cobra.FixedCompletions([]string{string(protocol.V02), string(protocol.V03)}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *versionFlag) String() string { return string(f.Version) }
func (f *versionFlag) Type() string   { return "version" }

func (f *versionFlag) Set(text string) error {
	if f.Version = protocol.Version(text); !slices.Contains(protocol.Versions(), f.Version) {
		return fmt.Errorf("use %s or %s", protocol.V02, protocol.V03)
	}
	return nil
}

// list is the version that was given, or nil.
func (f *versionFlag) list() []protocol.Version {
	if f.Version == "" {
		return nil
	}
	return []protocol.Version{f.Version}
}

// checkFlags say what counts as a failure.
type checkFlags struct {
	known          string
	demand         []string
	propertiesOnly bool
	properties     oneFileFlag
}

func (f *checkFlags) add(cmd *cobra.Command) {
	f.addKnown(cmd)
	cmd.Flags().StringSliceVar(&f.demand, "property", nil, "fail on the property with this `name`, even if it is a known weakness of v0.2")
	cmd.Flags().BoolVar(&f.propertiesOnly, "properties-only", false, "check the properties, and skip the comparison with the model")
}

func (f *checkFlags) addKnown(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.known, "known", "", "a JSON or YAML `file` of deliberate differences from the rules")
}

// addOwn adds --properties, for a command that judges one message after another.
func (f *checkFlags) addOwn(cmd *cobra.Command) {
	cmd.Flags().Var(&f.properties, "properties", "a YAML or JSON `file` of your own properties")
}

// oneFileFlag may be given only once, or the properties of the first file would pass unchecked.
type oneFileFlag string

func (f *oneFileFlag) String() string { return string(*f) }
func (f *oneFileFlag) Type() string   { return "file" }

func (f *oneFileFlag) Set(path string) error {
	if path == "" || *f != "" {
		return errors.New("give one file")
	}
	*f = oneFileFlag(path)
	return nil
}

func (f *checkFlags) options() (options checker.Options, err error) {
	options = checker.Options{PropertiesOnly: f.propertiesOnly, Demand: f.demand}
	if f.properties != "" {
		if options.Properties, err = lang.Load(f.properties.String()); err != nil {
			return options, err
		}
	}
	for _, name := range f.demand {
		if err := checker.ValidateProperty(name, options.Properties...); err != nil {
			return options, fmt.Errorf("--property: %w", err)
		}
	}
	if f.known != "" {
		options.Known, err = checker.LoadKnown(f.known, options.Properties...)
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
		args = append(args, "--properties", f.properties.String())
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
}

func (j *judging) add(cmd *cobra.Command, defaultVersion string) {
	j.target.add(cmd)
	j.version.add(cmd, defaultVersion)
	j.check.add(cmd)
	j.output.add(cmd)
}

// prepare validates the flags, and reads the files that they name.
func (j *judging) prepare(cmd *cobra.Command) (checker.Options, error) {
	if err := j.target.validate(cmd); err != nil {
		return checker.Options{}, err
	}
	return j.check.options()
}
