package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testenv"
)

// BenchmarkPython sets the time that one Python process takes to answer a search beside the time
// that it takes to answer the very same lines from a file.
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

	var alone, driven time.Duration
	for b.Loop() {
		start := time.Now()
		require.NoError(b, exec.Command("sh", "-c", "python3 "+engine+" <"+recorded+" >/dev/null").Run())
		alone += time.Since(start)
		start = time.Now()
		fuzz("python3 " + engine)
		driven += time.Since(start)
	}
	b.ReportMetric(float64(b.N*bytes.Count(sent, []byte("\n")))/driven.Seconds(), "lines/s")
	b.ReportMetric(alone.Seconds()/driven.Seconds(), "of-file-rate")
}
