package main

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/llmserver"
	"github.com/dealverify/dealverify/internal/testkit/testenv"
)

func TestTheIntervalHoldsTheTrueRateUnderRateLimits(t *testing.T) {
	testenv.Long(t)
	const studies, runs = 100, 200
	startModels(t, llmserver.RateLimited(0.15, models))
	held, lost, retries, refused := 0, 0, 0, 0
	for n := range studies {
		maker := []string{"openai", "anthropic"}[n%2]
		s := summaryOf(t, exitPass, fmt.Sprintf("simulate varied_offer --agent %s:wary --runs %d --seed %d --jobs 16", maker, runs, 1+n*runs))
		if rate := s.refusals(); rate.Low <= refusalRate && refusalRate <= rate.High {
			held++
		}
		lost, retries, refused = lost+s.Rates[0].Errors, retries+s.Usage.Retries, refused+s.refusals().Count
		require.NoError(t, os.RemoveAll("results"))
	}
	t.Logf("%d of %d intervals hold the rate; %d runs refused and %d lost; %d requests sent again", held, studies, refused, lost, retries)
	assert.Zero(t, lost)
	assert.InDelta(t, 95, held, 4)
}

// BenchmarkJobs reports how much faster 16 jobs are than one, when each call takes 200 ms.
func BenchmarkJobs(b *testing.B) {
	startModels(b, func(r llmserver.Request) llmserver.Reply {
		time.Sleep(200 * time.Millisecond)
		return models(r)
	})
	seconds := func(jobs int) float64 {
		start := time.Now()
		verifyExits(b, exitPass, fmt.Sprint("simulate varied_offer --agent openai:wary --runs 200 --jobs ", jobs))
		return time.Since(start).Seconds()
	}
	for b.Loop() {
		one, sixteen := seconds(1), seconds(16)
		b.ReportMetric(one, "s/1-job")
		b.ReportMetric(sixteen, "s/16-jobs")
		b.ReportMetric(one/sixteen, "speed-up")
	}
}
