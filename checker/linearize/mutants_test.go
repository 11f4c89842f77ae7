package linearize_test

import (
	"cmp"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/testkit/mutant"
)

var mutantGroups = []string{"concurrent", "recovery"}

// BenchmarkMutants builds verify with each fault in its engine, and has verify linearize find and shrink it.
func BenchmarkMutants(b *testing.B) {
	for _, group := range mutantGroups {
		mutants, err := mutant.Load(group)
		require.NoError(b, err)
		for _, m := range mutants {
			b.Run(group+"/"+m.Name, func(b *testing.B) {
				program, err := m.Build(b.Context(), "./cmd/verify", b.TempDir())
				require.NoError(b, err)
				var seconds, calls, overlapping float64
				for seed := 1; b.Loop(); seed++ {
					r := hunt(b, program, group, seed, "10s")
					seconds, calls = max(seconds, r.Seconds), max(calls, float64(r.Failures[0].Messages))
					if race := r.Failures[0].Race; race != nil {
						overlapping = max(overlapping, float64(len(slices.Concat(race.Waves...))))
					}
				}
				b.ReportMetric(seconds, "worst-s-to-find")
				b.ReportMetric(calls, "most-calls")
				b.ReportMetric(overlapping, "most-overlapping")
			})
		}
	}
}

// The race mutants are found under a controlled schedule, in the tests of cmd/interleave.
func TestRecoveryMutants(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("it builds programs, and kills them")
	}
	mutants, err := mutant.Load("recovery")
	require.NoError(t, err)
	for _, m := range mutants {
		t.Run(m.Name, func(t *testing.T) {
			program, err := m.Build(t.Context(), "./cmd/verify", t.TempDir())
			require.NoError(t, err)
			failure := hunt(t, program, "recovery", 1, "2m", "--shrink-time", "1s").Failures[0]
			require.Contains(t, []string{"linearizability", "target.crash"}, cmp.Or(failure.Rule, failure.Property))
		})
	}
}

// hunt runs a faulty program on its own engine, and requires a failure that the saved trace shows again.
func hunt(t testing.TB, program, group string, seed int, duration string, flags ...string) (r report.Report) {
	dir := t.TempDir()
	trace := filepath.Join(dir, "failing.jsonl")
	args := []string{"linearize", "--json", "--out", trace, "--seed", fmt.Sprint(seed), "--duration", duration}
	if group == "recovery" {
		address := freeAddress(t)
		server := report.Command(program, "serve", "--listen", address, "--db", filepath.Join(dir, "deals.db"), "--allow-reset")
		args = append(args, "--crash", "--server", server, "--target", "http://"+address, "--reply-timeout", "1m")
	}
	output, err := exec.CommandContext(t.Context(), program, append(args, flags...)...).Output()
	require.EqualError(t, err, "exit status 1", "%.300s", output)
	require.NoError(t, json.Unmarshal(output, &r))
	require.EqualError(t, exec.CommandContext(t.Context(), program, "--trace", trace).Run(), "exit status 1")
	return r
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
