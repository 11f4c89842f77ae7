package conformance

import (
	"testing"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
)

// Test runs each case as a subtest. A known difference is skipped; any other case that is no PASS
// fails, even if it needs what the target omits.
func Test(t *testing.T, target protocol.Target, cases []Case, known ...checker.Waiver) {
	t.Helper()
	results, err := Run(t.Context(), target, cases, known)
	if err != nil {
		t.Fatal(err)
	}
	for _, problem := range results.Problems {
		t.Error(describe.Printable(problem))
	}
	if results.Shortfall != "" {
		t.Error("too weak for a pass: " + results.Shortfall)
	}
	for _, result := range results.Results {
		t.Run(result.ID, func(t *testing.T) {
			t.Helper()
			switch {
			case len(result.Known) > 0:
				t.Skip("known difference: " + describe.Printable(result.Known[0].Reason))
			case result.Status == Error:
				t.Error("not judged: " + describe.Printable(result.Reason))
			case result.Status == Fail:
				t.Error(result.Explain())
			}
		})
	}
}
