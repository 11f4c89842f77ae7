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
	"github.com/dealverify/dealverify/internal/testkit/testenv"
)

const replays = 100

// race is a planted race, and the test that is to find it.
type race struct {
	module
	name, test string
}

// withMutants builds one program that has the real engine and a copy of it for each race mutant.
func withMutants(t testing.TB) (m module, races []race) {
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
		races = append(races, race{m, engine.Name, "Test_" + engine.Name})
	}
	source := fmt.Sprintf("package user\nimport \"testing\"\nimport %q\n%s%s", toolkit+"/props", imports, functions)
	require.NoError(t, os.WriteFile(filepath.Join(m.dir, "user_test.go"), []byte(source), 0o600))
	m.build(t, ".")
	return m, races[:len(mutants)]
}

// withOtherEngine builds an engine of another design, whose races $RACE switches on.
func withOtherEngine(t testing.TB) (m module, races []race) {
	m = newModule(t, "races")
	m.build(t, "./races")
	for name := range strings.FieldsSeq(`create-twice lost-vote overdraft tick-shared torn-ledger
		unlocked-refund lock-order supersede-gap wait-once retry-twice`) {
		races = append(races, race{module{m.dir, []string{"RACE=" + name}}, name, "TestConcurrent"})
	}
	return m, races
}

// hunt requires a race to be found, shrunk and replayed. It returns how long the finding took, and the preemptions that are left.
func (r race) hunt(t testing.TB, seed int) (took time.Duration, left int) {
	output, trace := r.find(t, r.test, fmt.Sprint("-rapid.seed=", seed))
	found := regexp.MustCompile(`Found in ([\d.]+) (m?s)`).FindStringSubmatch(output)
	require.NotNil(t, found, output)
	took, err := time.ParseDuration(found[1] + found[2])
	require.NoError(t, err)
	left = preemptions(t, trace)
	require.LessOrEqual(t, left, 2, output)
	r.requireReplays(t, r.test, output, trace, replays)
	return took, left
}

func TestRaceMutants(t *testing.T) {
	m, races := withMutants(t)
	huntAll(t, races)
	m.requirePass(t, "Test_real", "-rapid.checks=30")
}

func TestRacesOfAnotherDesign(t *testing.T) {
	testenv.Long(t)
	m, races := withOtherEngine(t)
	huntAll(t, races)
	m.requirePass(t, "TestConcurrent", "-rapid.checks=3", "-props.preemptions=1")
}

func huntAll(t *testing.T, races []race) {
	const seed = 3
	for _, r := range races {
		t.Run(r.name, func(t *testing.T) { r.hunt(t, seed) })
	}
}

func (m module) requirePass(t *testing.T, test string, flags ...string) {
	output, passed := m.run(test, flags...)
	assert.True(t, passed, output)
	assert.Contains(t, output, "schedules every one with up to ")
	assert.NotContains(t, output, "too many")
}

// BenchmarkRaces takes a new seed each time.
func BenchmarkRaces(b *testing.B) {
	_, mutants := withMutants(b)
	_, others := withOtherEngine(b)
	for _, r := range append(mutants, others...) {
		b.Run(r.name, func(b *testing.B) {
			var slowest time.Duration
			var most int
			for seed := 1; b.Loop(); seed++ {
				took, left := r.hunt(b, seed)
				slowest, most = max(slowest, took), max(most, left)
			}
			b.ReportMetric(slowest.Seconds(), "worst-s-to-find")
			b.ReportMetric(float64(most), "most-preemptions")
		})
	}
}
