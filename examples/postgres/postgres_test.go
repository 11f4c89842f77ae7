//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// noise is how unreliable the correct service may be.
const noise = "--refuse 0.1 --drop 0.01"

// An anomaly is how to start the service and verify so that the one shows it to the other.
type anomaly struct {
	name, service, verify string
	shows                 string // a pattern for the rules that fail, and the cause
}

var anomalies = []anomaly{
	{"lost_update", "--isolation read-committed", "", "."},
	{"write_skew", "--isolation repeatable-read", "", `hold\.funds`},
	{"offer_during_tick", "--fault unlocked-tick", "", `tick\.|query\.|deal\.|settle\.|accept\.`},
	{"stale_cache", "--fault stale-cache", "", `query\.|reply\.state`},
	{"retry_twice", "--fault retry-twice --drop 0.01", "", "."},
	{"lying_503", "--fault lying-503 --refuse 0.1", "", "HTTP 503"},
	{"lost_commit", "--synchronous-commit=false", "--crash", "The crash lost"},
}

// report is what the tests read of verify's.
type report struct {
	Status   string
	Seconds  float64
	Answers  map[string]int `json:"http_answers"`
	Failures []struct {
		Rule, Cause string
		Race        struct {
			Overlapping [][]int
			Orders      []struct{ Rule string }
		}
	}
	Concurrency struct{ Kills int }
}

// rig is both programs, and the folder of one database.
type rig struct{ folder string }

func newRig(t testing.TB) rig {
	if _, err := findPrograms(); err != nil && os.Getenv("DEALVERIFY_REQUIRE_TOOLS") == "" {
		t.Skip(err)
	}
	folder, err := os.MkdirTemp("", "rig") // under t.TempDir, the database's user could not get at it
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) }) // a killed database may still be writing
	require.NoError(t, os.Chmod(folder, 0o755))
	for source, program := range map[string]string{".": "service", "../../cmd/verify": "verify"} {
		output, err := exec.Command("go", "build", "-C", source, "-o", filepath.Join(folder, program)).CombinedOutput()
		require.NoError(t, err, string(output))
	}
	return rig{folder}
}

// linearize runs that command on two replicas.
func (r rig) linearize(t testing.TB, service, verify string) (found report) {
	a, b := freeAddresses(t)
	server := fmt.Sprintf("./service --data data --listen %s,%s %s", a, b, service)
	cmd := exec.Command("./verify", append(strings.Fields("linearize --json "+verify), "--server", server, "--target", "http://"+a, "--target", "http://"+b)...)
	cmd.Dir, cmd.Stderr = r.folder, os.Stderr
	output, err := cmd.Output()
	require.NoError(t, json.Unmarshal(output, &found), err)
	require.Contains(t, []string{"pass", "fail"}, found.Status, string(output))
	return found
}

func freeAddresses(t testing.TB) (a, b string) {
	first, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	second, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, errors.Join(err, first.Close(), second.Close()))
	return first.Addr().String(), second.Addr().String()
}

func TestOnPostgreSQL(t *testing.T) {
	r := newRig(t)
	t.Run("serializable", func(t *testing.T) {
		found := r.linearize(t, noise, "--indeterminate drop --checks 300 --seed 1")
		assert.Equal(t, "pass", found.Status, found.Failures)
		assert.Positive(t, min(found.Answers["503"], found.Answers["drop"]))
	})
	t.Run("killed", func(t *testing.T) {
		found := r.linearize(t, "", "--crash --checks 3 --seed 1")
		assert.Equal(t, "pass", found.Status, found.Failures)
		assert.Positive(t, found.Concurrency.Kills)
	})
	for _, a := range anomalies {
		t.Run(a.name, func(t *testing.T) {
			found := r.linearize(t, a.service, a.verify+" --checks 5000 --seed 1 --shrink-time 2s")
			require.Equal(t, "fail", found.Status)
			assert.Regexp(t, a.shows, fmt.Sprint(found.Failures))
		})
	}
}

// BenchmarkNoFalseAlarm has the correct service pass many histories while it refuses calls and drops connections.
func BenchmarkNoFalseAlarm(b *testing.B) {
	r := newRig(b)
	for seed := 1; b.Loop(); seed++ {
		found := r.linearize(b, noise, fmt.Sprint("--indeterminate drop --checks 10000 --seed ", seed))
		require.Equal(b, "pass", found.Status, found.Failures)
		b.ReportMetric(float64(found.Answers["503"]), "refusals")
		b.ReportMetric(float64(found.Answers["drop"]), "drops")
	}
}

// BenchmarkAnomalies finds each anomaly with one seed after another.
func BenchmarkAnomalies(b *testing.B) {
	r := newRig(b)
	for _, a := range anomalies {
		b.Run(a.name, func(b *testing.B) {
			var seconds, overlapping []float64
			for seed := 1; b.Loop(); seed++ {
				found := r.linearize(b, a.service, fmt.Sprint(a.verify, " --duration 1m --seed ", seed))
				require.Equal(b, "fail", found.Status)
				seconds = append(seconds, found.Seconds)
				overlapping = append(overlapping, float64(len(slices.Concat(found.Failures[0].Race.Overlapping...))))
			}
			b.Logf("seconds %.1f, overlapping calls %.0f", seconds, overlapping)
			b.ReportMetric(slices.Max(seconds), "worst-s-to-find")
			b.ReportMetric(slices.Max(overlapping), "most-overlapping")
		})
	}
}
