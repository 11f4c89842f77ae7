// Package version reads this module's version from what Go stamps into a program.
package version

import "runtime/debug"

// Module is the tag, or a version that ends in the commit's hash, whether this module is the program or a library of it.
func Module() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == "github.com/dealverify/dealverify" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
