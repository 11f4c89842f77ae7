package testenv

import (
	"os"
	"testing"
)

// Long skips a test that is too slow for every change, unless $DEALVERIFY_LONG_TESTS is set.
func Long(t testing.TB) {
	t.Helper()
	if os.Getenv("DEALVERIFY_LONG_TESTS") == "" {
		t.Skip("it is long; set $DEALVERIFY_LONG_TESTS to run it")
	}
}
