package search_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/search"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/protocol"
)

func BenchmarkSearch(b *testing.B) {
	var targets []protocol.Target
	for range runtime.GOMAXPROCS(0) {
		targets = append(targets, &adapter.InProcess{New: func(w protocol.Init) protocol.Engine { return impl.New(w) }})
	}
	report, err := search.Run(b.Context(), search.Config{Targets: targets, Seed: 1, Checks: b.N})
	require.NoError(b, err)
	require.Empty(b, report.Findings)
	b.ReportMetric(float64(report.Messages)/b.Elapsed().Seconds(), "messages/s")
}
