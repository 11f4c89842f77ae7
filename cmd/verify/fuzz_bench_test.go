package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/testenv"
)

// BenchmarkPython sets the time that one Python process takes to answer a search beside the time
// that it takes to answer the very same lines from a file, and from cat, which shows what pipes alone cost.
func BenchmarkPython(b *testing.B) {
	testenv.Tool(b, "python3")
	const engine = "../../examples/python/engine.py"
	fuzz := func(target string) {
		var output bytes.Buffer
		args := []string{"fuzz", "--jobs", "1", "--seed", "1", "--checks", "2000", "--target", target}
		require.Zero(b, run(b.Context(), args, nil, &output, &output), output.String())
	}
	recorded := filepath.Join(b.TempDir(), "sent.jsonl")
	fuzz("sh -c 'tee " + recorded + " | python3 " + engine + "'")
	sent, err := os.ReadFile(recorded)
	require.NoError(b, err)

	timed := func(total *time.Duration, work func()) {
		start := time.Now()
		work()
		*total += time.Since(start)
	}
	shell := func(line string) func() { return func() { require.NoError(b, exec.Command("sh", "-c", line).Run()) } }
	var alone, piped, driven time.Duration
	for b.Loop() {
		timed(&alone, shell("python3 "+engine+" <"+recorded+" >/dev/null"))
		timed(&piped, shell("cat "+recorded+" | python3 "+engine+" | cat >/dev/null"))
		timed(&driven, func() { fuzz("python3 " + engine) })
	}
	b.ReportMetric(float64(b.N*bytes.Count(sent, []byte("\n")))/driven.Seconds(), "lines/s")
	b.ReportMetric(alone.Seconds()/driven.Seconds(), "of-file-rate")
	b.ReportMetric(piped.Seconds()/driven.Seconds(), "of-cat-rate")
}
