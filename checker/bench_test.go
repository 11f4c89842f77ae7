package checker_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// round is three deals, a Tick and a Query of the ledger. The first deal
// settles. The second has a payer of its own, and is refunded three Ticks later.
// The third stays open for good, so that what a Tick must not look at keeps growing.
func round(n int) messages {
	terms := sample.Terms(protocol.V03)
	all := lump(sample.Settled)
	for i, m := range all {
		all[i] = m.With("offer_id", protocol.String(fmt.Sprint("settled", n)))
	}
	id := fmt.Sprint("refunded", n)
	all = append(all, protocol.Offer(id, fmt.Sprint("C", n), terms), protocol.Accept(id, "A"), protocol.Hold(id, "E", "", 100))
	terms.Expires = 1e6
	return append(all, protocol.Offer(fmt.Sprint("open", n), "C", terms), protocol.Tick(1), protocol.Query(""))
}

// BenchmarkJudgeTrace reads a recorded trace and judges it. The time for a message should not depend on the length.
func BenchmarkJudgeTrace(b *testing.B) {
	for _, shape := range []string{"many_transcripts", "one_transcript"} {
		for _, length := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(shape, "/", length), func(b *testing.B) {
				each := map[string]int{"many_transcripts": 100, "one_transcript": length}[shape]
				var all messages
				for n := 0; len(all) < each; n++ {
					all = append(all, round(n)...)
				}
				var file bytes.Buffer
				require.NoError(b, traces.Write(&file, record(v3, all[:each])))
				text := bytes.Repeat(file.Bytes(), length/each)
				for b.Loop() {
					var tally checker.Tally
					for t, err := range traces.Read("trace", bytes.NewReader(text), "") {
						require.NoError(b, err)
						tally.Add(checker.Judge(t, checker.Options{}))
					}
					require.Equal(b, length, tally.Messages)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*length), "ns/message")
			})
		}
	}
}
