package linearize

import (
	"bytes"
	"cmp"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/traces"
)

var historiesFlag = flag.String("histories", "", "a `folder` in which BenchmarkRecorded leaves its histories, for verify --trace")

// BenchmarkRecorded reads and judges 100,000 calls by 8 clients: as they were, and with one reply spoiled near the end.
func BenchmarkRecorded(b *testing.B) {
	for _, how := range append([]string{""}, slices.Sorted(maps.Keys(corruptions))...) {
		name := cmp.Or(how, "good")
		b.Run(name, func(b *testing.B) {
			history := busy(100_000).record(1)
			if how != "" {
				corrupt(history, how)
			}
			file := []byte(text(history))
			if *historiesFlag != "" {
				require.NoError(b, os.WriteFile(filepath.Join(*historiesFlag, name+".jsonl"), file, 0o600))
			}
			for b.Loop() {
				for t, err := range traces.Read(name, bytes.NewReader(file), "") {
					require.NoError(b, err)
					result, err := Judge(b.Context(), t, checker.Options{})
					require.NoError(b, err)
					require.Equal(b, how != "", result.Failed())
				}
			}
		})
	}
}
