package explore

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/testenv"
	"github.com/dealverify/dealverify/protocol"
)

// likePromela is the search that testdata/deals.pml matches.
func likePromela(deals int) Config {
	return Config{
		Versions: []protocol.Version{protocol.V03}, NoSymmetry: true,
		Bounds: []Bounds{{Deals: deals, Parties: 1, Stages: 1, Omit: []protocol.Feature{protocol.FeatureOracle, protocol.FeatureSupersede}}},
	}
}

const (
	childMode  = "EXPLORE_BENCHMARK_CHILD"
	benchDeals = 4
)

// TestMain lets the benchmark run a search in a process of its own, as Spin's does.
func TestMain(m *testing.M) {
	mode := os.Getenv(childMode)
	if mode == "" {
		os.Exit(m.Run())
	}
	config := likePromela(benchDeals)
	config.skipCycles = mode == "safety"
	if report, err := Run(context.Background(), config); err == nil && report.Graphs[0].Finished && report.Findings == nil {
		status, _ := os.ReadFile("/proc/self/status") // for the peak of memory, where there is one
		fmt.Printf("%d states, stored\n%s", report.Graphs[0].States, status)
	}
}

// buildPan returns Spin's verifier for so many deals.
func buildPan(tb testing.TB, deals int, optimise string) string {
	testenv.Tool(tb, "spin")
	testenv.Tool(tb, "gcc")
	source, err := filepath.Abs("testdata/deals.pml")
	require.NoError(tb, err)
	dir := tb.TempDir()
	// -o1 -o2 -o3 and NOREDUCE turn Spin's reductions off.
	runIn(tb, dir, exec.Command("spin", fmt.Sprint("-DN=", deals), "-o1", "-o2", "-o3", "-a", source))
	runIn(tb, dir, exec.Command("gcc", optimise, "-DSAFETY", "-DNOBOUNDCHECK", "-DNOREDUCE", "-o", "pan", "pan.c"))
	return filepath.Join(dir, "pan")
}

func runIn(tb testing.TB, dir string, command *exec.Cmd) (output string, seconds float64) {
	command.Dir = dir
	start := time.Now()
	text, err := command.CombinedOutput()
	require.NoError(tb, err, "%s", text)
	return string(text), time.Since(start).Seconds()
}

func numberIn(tb testing.TB, output, pattern string) int {
	match := regexp.MustCompile(pattern).FindStringSubmatch(output)
	require.NotNil(tb, match, "no %s in %s", pattern, output)
	n, err := strconv.Atoi(match[1])
	require.NoError(tb, err)
	return n
}

const storedStates = `(\d+) states, stored`

func TestSpinCountsTheSameStates(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles Spin's verifier")
	}
	output, _ := runIn(t, t.TempDir(), exec.Command(buildPan(t, 3, "-O0"), "-w18"))
	report, err := Run(t.Context(), likePromela(3))
	require.NoError(t, err)
	require.Equal(t, numberIn(t, output, storedStates), report.Graphs[0].States)
}

func BenchmarkAgainstSpin(b *testing.B) {
	pan := buildPan(b, benchDeals, "-O2")
	seconds := map[string]float64{}
	var states, peak int
	for b.Loop() {
		output, elapsed := runIn(b, b.TempDir(), exec.Command(pan))
		require.Contains(b, output, "errors: 0")
		states, seconds["pan"] = numberIn(b, output, storedStates), seconds["pan"]+elapsed
		for _, mode := range []string{"safety", "cycles"} {
			search := exec.Command(os.Args[0])
			search.Env = append(os.Environ(), childMode+"="+mode)
			output, elapsed := runIn(b, "", search)
			require.Equal(b, states, numberIn(b, output, storedStates))
			if seconds[mode] += elapsed; regexp.MustCompile("VmHWM").MatchString(output) {
				peak = max(peak, numberIn(b, output, `VmHWM:\s*(\d+) kB`)<<10)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(states), "states")
	b.ReportMetric(seconds["pan"]/float64(b.N), "pan-s")
	b.ReportMetric(seconds["safety"]/seconds["pan"], "safety/pan")
	b.ReportMetric(seconds["cycles"]/seconds["pan"], "cycles/pan")
	b.ReportMetric(float64(peak)/float64(states), "B/state")
}

func BenchmarkSymmetry(b *testing.B) {
	whole := likePromela(benchDeals)
	whole.Bounds[0].Omit = nil
	for _, search := range []struct {
		name string
		Config
	}{{"promela", likePromela(benchDeals)}, {"whole alphabet", whole}} {
		b.Run(search.name, func(b *testing.B) {
			var graphs [2]Graph
			var seconds [2]float64
			for b.Loop() {
				for i, off := range []bool{false, true} {
					search.NoSymmetry = off
					report, err := Run(b.Context(), search.Config)
					require.NoError(b, err)
					graphs[i], seconds[i] = report.Graphs[0], seconds[i]+report.Graphs[0].Seconds
				}
				require.True(b, graphs[0].Finished)
				require.Equal(b, graphs[1].Properties, graphs[0].Properties)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(graphs[0].States), "states-on")
			b.ReportMetric(float64(graphs[1].States), "states-off")
			b.ReportMetric(seconds[0]/float64(b.N), "on-s")
			b.ReportMetric(seconds[1]/seconds[0], "times-sooner")
		})
	}
}
