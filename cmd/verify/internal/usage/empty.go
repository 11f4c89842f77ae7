package usage

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// RefuseEmpty catches a value from an unset variable, which would read as the default, so that something would pass unchecked.
// The command need not have each flag.
func RefuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		flag := cmd.Flag(name)
		if flag == nil || !flag.Changed {
			continue
		}
		if list, isList := flag.Value.(pflag.SliceValue); isList && len(list.GetSlice()) == 0 || flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}
