package impl_test

import (
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/dealverify/dealverify/impl"
	p "github.com/dealverify/dealverify/protocol"
)

func BenchmarkNew(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		impl.New(p.Init{Version: p.V03})
	}
}

// BenchmarkTranscript is a fuzzer's load: a new engine for every 30 messages.
func BenchmarkTranscript(b *testing.B) {
	var messages []p.Message
	for i := range 5 {
		messages = append(messages, lifecycle(strconv.Itoa(i), p.V03)...)
	}
	b.ReportAllocs()
	for b.Loop() {
		engine := impl.New(p.Init{Version: p.V03})
		for _, m := range messages {
			engine.Handle(m)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(messages)), "ns/message")
}

// BenchmarkScale compares 1,000,000 open deals with 100,000. Run it with -benchtime 1x.
func BenchmarkScale(b *testing.B) {
	for b.Loop() {
		smallBytes, smallTime := measureAtScale(b, 100_000)
		largeBytes, largeTime := measureAtScale(b, 1_000_000)
		b.ReportMetric(largeBytes, "B/deal")
		b.ReportMetric(largeTime, "ns/message")
		b.ReportMetric(largeBytes/smallBytes, "memory-ratio")
		b.ReportMetric(largeTime/smallTime, "time-ratio")
	}
}

// measureAtScale settles deals chosen at random and replaces each, with a Tick now and then.
func measureAtScale(b *testing.B, deals int) (bytesPerDeal, nsPerMessage float64) {
	random, ids, offers := rand.New(rand.NewPCG(1, 2)), make([]string, deals), 0
	engine, script := impl.New(p.Init{}), lifecycle("", p.V03)
	send := func(m p.Message, id string) {
		m[1].Value = p.String(id)
		if reply := engine.Handle(m); !reply.OK {
			b.Fatal(reply.Object())
		}
	}
	offerAt := func(i int) {
		offers++
		ids[i] = strconv.Itoa(offers)
		send(script[0].With("expires_steps", p.Int(10_000+random.Int64N(900_000))), ids[i])
	}
	before := heapBytes()
	for i := range deals {
		offerAt(i)
	}
	bytesPerDeal = (heapBytes() - before) / float64(deals)

	// Each step goes to all of a round's deals before the next, so that no deal stays in the cache.
	const rounds, dealsPerRound = 5, 20_000
	var elapsed time.Duration
	for range rounds {
		chosen := random.Perm(deals)[:dealsPerRound]
		start := time.Now()
		for _, m := range script[1:] {
			for _, i := range chosen {
				send(m, ids[i])
			}
		}
		for _, i := range chosen {
			if offerAt(i); i%100 == 0 {
				engine.Handle(p.Tick(1))
			}
		}
		elapsed += time.Since(start)
	}
	return bytesPerDeal, float64(elapsed) / float64(rounds*dealsPerRound*len(script))
}

func heapBytes() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
