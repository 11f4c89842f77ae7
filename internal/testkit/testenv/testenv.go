// Package testenv gives tests what lies outside this module: tools, and a user's module.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Tool returns the path of a program, under the first of its names that is on the PATH. If there is
// none it skips the test or, when $DEALVERIFY_REQUIRE_TOOLS is set, fails it.
func Tool(t testing.TB, names ...string) string {
	t.Helper()
	path, err := Find(names...)
	switch {
	case err != nil:
		t.Fatal(err)
	case path == "":
		t.Skipf("%s is not on the PATH", strings.Join(names, " or "))
	}
	return path
}

// Find is [Tool] for a caller that does its own skipping, given "".
func Find(names ...string) (string, error) {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	if os.Getenv("DEALVERIFY_REQUIRE_TOOLS") != "" {
		return "", fmt.Errorf("%s is not on the PATH, and $DEALVERIFY_REQUIRE_TOOLS is set", strings.Join(names, " or "))
	}
	return "", nil
}
