package learn_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/search"
	"github.com/dealverify/dealverify/internal/finding"
	"github.com/dealverify/dealverify/internal/testkit/testenv"
	"github.com/dealverify/dealverify/protocol"
)

// implementation is one of those in testdata, which were written from the published texts alone.
type implementation struct {
	dir     string
	command []string
}

func inGo(t *testing.T) implementation {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "target")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-C", "testdata/go", "-buildvcs=false", "-o", binary, ".").CombinedOutput()
	require.NoError(t, err, string(output))
	return implementation{"testdata/go", []string{binary}}
}

func inPython(t *testing.T) implementation {
	t.Helper()
	return implementation{"testdata/python", []string{testenv.Tool(t, "python3"), "-B", "testdata/python/adapter.py"}}
}

func (i implementation) with(t *testing.T, bug string) protocol.Target {
	t.Helper()
	process := adapter.NewProcess(t.Context(), shellquote.Join(append([]string{"env", "BUG=" + bug}, i.command...)...), time.Minute)
	t.Cleanup(func() { _ = process.Close() })
	return process
}

func (i implementation) bugs(t *testing.T) (names []string) {
	t.Helper()
	list, err := os.ReadFile(filepath.Join(i.dir, "BUGS.md"))
	require.NoError(t, err)
	for _, match := range regexp.MustCompile("(?m)^- `(\\w+)`").FindAllSubmatch(list, -1) {
		names = append(names, string(match[1]))
	}
	require.Len(t, names, 10)
	return names
}

func fuzz(t *testing.T, target protocol.Target, config search.Config) *search.Report {
	t.Helper()
	config.Targets, config.Seed, config.NoDrills = []protocol.Target{target}, 1, true
	withoutShrinking := finding.Allow(t.Context(), finding.Budget{Time: time.Nanosecond}) // only whether it fails is asked
	found, err := search.Run(withoutShrinking, config)
	require.NoError(t, err)
	return found
}

func TestOutsideImplementations(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts many processes")
	}
	// The Python adapter omits pools, and so has no way to its one bug in them.
	const outOfReach = "quorum_counts_repeats"
	for _, start := range []func(*testing.T) implementation{inGo, inPython} {
		subject := start(t)
		t.Run(filepath.Base(subject.dir), func(t *testing.T) {
			dialect, err := checker.LoadDialect(filepath.Join(subject.dir, "dialect.yaml"))
			require.NoError(t, err)
			known, err := checker.LoadKnown(filepath.Join(subject.dir, "known.json"))
			require.NoError(t, err)
			config := search.Config{Dialect: dialect, Options: checker.Options{Known: known, MinCoverage: 75}, Checks: 300}

			clean := fuzz(t, subject.with(t, ""), config)
			require.Empty(t, clean.Findings)
			require.Empty(t, clean.Evidence(known).Shortfall)

			for _, bug := range slices.DeleteFunc(subject.bugs(t), func(name string) bool { return name == outOfReach }) {
				assert.NotEmpty(t, fuzz(t, subject.with(t, bug), config).Findings, bug)
			}
		})
	}
}

func TestLearnsAnOutsideImplementation(t *testing.T) {
	testenv.Long(t)
	subject := inGo(t)
	want, err := checker.LoadDialect(filepath.Join(subject.dir, "dialect.yaml"))
	require.NoError(t, err)
	found := run(t, subject.with(t, ""), 1000)
	// The two rarest differences, in pools, may take more transcripts to show.
	for _, change := range want.Changes().Without("settle_checks").Without("supersede_pool") {
		assert.Equal(t, change.Value.String(), found.Dialect.Changes().Get(change.Key).String(), change.Key)
	}
}
