package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/mutant"
)

const replays = 100

// withMutants builds one program that has the real engine and a copy of it for each race mutant. It returns the mutants' tests.
func withMutants(t testing.TB) (m module, tests []string) {
	m = newModule(t)
	mutants, err := mutant.Load("concurrent")
	require.NoError(t, err)
	files, err := filepath.Glob(filepath.Join(mutant.Root(), "impl", "*.go"))
	require.NoError(t, err)
	var imports, functions string
	for _, engine := range append(mutants, mutant.Mutant{Name: "real"}) {
		require.NoError(t, os.Mkdir(filepath.Join(m.dir, engine.Name), 0o700))
		for _, file := range files {
			if strings.HasSuffix(file, "_test.go") {
				continue
			}
			source := engine.Sources["impl/"+filepath.Base(file)]
			if source == nil {
				source, err = os.ReadFile(file)
				require.NoError(t, err)
			}
			require.NoError(t, os.WriteFile(filepath.Join(m.dir, engine.Name, filepath.Base(file)), source, 0o600))
		}
		imports += fmt.Sprintf("import %s \"example.com/user/%[1]s\"\n", engine.Name)
		functions += fmt.Sprintf("func Test_%s(t *testing.T) { props.Concurrent(t, %[1]s.New) }\n", engine.Name)
		tests = append(tests, "Test_"+engine.Name)
	}
	source := fmt.Sprintf("package user\nimport \"testing\"\nimport %q\n%s%s", toolkit+"/props", imports, functions)
	require.NoError(t, os.WriteFile(filepath.Join(m.dir, "user_test.go"), []byte(source), 0o600))
	m.build(t, ".")
	return m, tests[:len(mutants)]
}

// hunt requires a race to be found, shrunk and replayed. It returns how long the finding took, and the preemptions that are left.
func (m module) hunt(t testing.TB, test string, seed int) (took time.Duration, left int) {
	output, trace := m.find(t, test, fmt.Sprint("-rapid.seed=", seed))
	found := regexp.MustCompile(`Found in ([\d.]+) (m?s)`).FindStringSubmatch(output)
	require.NotNil(t, found, output)
	took, err := time.ParseDuration(found[1] + found[2])
	require.NoError(t, err)
	left = preemptions(t, trace)
	require.LessOrEqual(t, left, 2, output)
	m.requireReplays(t, test, output, trace, replays)
	return took, left
}

func TestRaceMutants(t *testing.T) {
	m, tests := withMutants(t)
	for _, test := range tests {
		t.Run(test, func(t *testing.T) { m.hunt(t, test, 1) })
	}
	output, passed := m.run("Test_real", "-rapid.checks=30")
	assert.True(t, passed, output)
	assert.Contains(t, output, "schedules every one with up to 2 preemptions")
	assert.NotContains(t, output, "too many")
}

// BenchmarkRaces takes a new seed each time.
func BenchmarkRaces(b *testing.B) {
	m, tests := withMutants(b)
	m.measure(b, tests)
}

func (m module) measure(b *testing.B, tests []string) {
	for _, test := range tests {
		b.Run(test, func(b *testing.B) {
			var slowest time.Duration
			var most int
			for seed := 1; b.Loop(); seed++ {
				took, left := m.hunt(b, test, seed)
				slowest, most = max(slowest, took), max(most, left)
			}
			b.ReportMetric(slowest.Seconds(), "worst-s-to-find")
			b.ReportMetric(float64(most), "most-preemptions")
		})
	}
}
