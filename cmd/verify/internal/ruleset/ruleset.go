// Package ruleset holds the rules that a command line chose.
package ruleset

import (
	"github.com/dealverify/dealverify/protocol"
)

// Choice is what --protocol-version and --dialect chose. The zero value leaves the rules open.
type Choice struct {
	Version protocol.Version  // of either flag, or "" if neither is given
	Dialect *protocol.Dialect // nil unless --dialect names one that is no preset
	Source  string            // what --dialect was given
}

// Versions is the version that was given, or nil.
func (c Choice) Versions() []protocol.Version {
	if c.Version == "" {
		return nil
	}
	return []protocol.Version{c.Version}
}

// Rules are the chosen ones, or else v0.3.
func (c Choice) Rules() *protocol.Dialect {
	return protocol.Init{Version: c.Version, Dialect: c.Dialect}.Rules()
}

// Args are the flags that choose the same rules again.
func (c Choice) Args() []string {
	switch {
	case c.Source != "":
		return []string{"--dialect", c.Source}
	case c.Version != "":
		return []string{"--protocol-version", string(c.Version)}
	}
	return nil
}

// Contradicts reports whether --dialect was given, and is not the dialect that a file carries.
func (c Choice) Contradicts(carried *protocol.Dialect) bool {
	return c.Source != "" && carried != nil && !carried.Equal(c.Rules())
}
