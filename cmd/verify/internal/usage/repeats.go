package usage

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// RefuseRepeats reports a flag that takes one value and is given two, since the last would win without a word.
func RefuseRepeats(root *cobra.Command, args []string) (repeated error) {
	cmd, args, err := root.Find(args)
	if err != nil {
		return nil // the run reports it
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.AddFlagSet(cmd.Flags())
	given := map[string]string{}
	_ = flags.ParseAll(args, func(flag *pflag.Flag, value string) error { // the run reports a bad flag
		for _, name := range settings(flag, value) {
			if earlier, again := given[name]; again && (flag.Value.Type() != "bool" || earlier != value) {
				repeated = fmt.Errorf("--%s is given twice, and takes one value", name)
			}
			given[name] = value
		}
		return nil
	})
	return repeated
}

// settings names what one use of a flag sets: the flag, some keys of its map, or nothing if it adds to a list.
func settings(flag *pflag.Flag, value string) (names []string) {
	if _, adds := flag.Value.(pflag.SliceValue); adds {
		return nil
	}
	if flag.Value.Type() != "stringToString" {
		return []string{flag.Name}
	}
	for pair := range strings.SplitSeq(value, ",") {
		key, _, _ := strings.Cut(pair, "=")
		names = append(names, flag.Name+" "+key)
	}
	return names
}
