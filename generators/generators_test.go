package generators_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/protocol"
)

func Example() {
	run := generators.Generate(generators.Bytes(nil), generators.Config{Version: protocol.V03})
	for i, m := range run.Messages[:2] {
		fmt.Println(generators.Moves()[run.Move(i)], m.Type(), run.Outcomes[i].Reply.State)
	}
	// Output:
	// offer Offer Offered
	// advance Accept Accepted
}

func TestRapidsSeedDecidesTheRun(t *testing.T) {
	runs := rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprint(generators.Generate(generators.Rapid(t), generators.Config{Version: protocol.V02}).Messages)
	})
	first := runs.Example(1)
	assert.Equal(t, first, runs.Example(1))
	assert.NotEqual(t, first, runs.Example(2))
}

// A program that links rapid panics as it starts if a RAPID_ variable, such as RAPID_CHECKS=1e5, doesn't parse.
func TestTheCommandDoesNotLinkRapid(t *testing.T) {
	imports := func(pkg string) []string {
		out, err := exec.Command("go", "list", "-deps", pkg).Output()
		require.NoError(t, err)
		return strings.Fields(string(out))
	}
	require.Contains(t, imports("."), "pgregory.net/rapid")
	assert.NotContains(t, imports("../cmd/verify"), "pgregory.net/rapid", "import internal/generators, not generators")
}
