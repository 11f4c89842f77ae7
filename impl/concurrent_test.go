package impl_test

import (
	"fmt"
	"sync"
	"testing"

	p "github.com/dealverify/dealverify/protocol"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// race releases the messages together, and returns the summaries of their replies.
func (w world) race(messages []p.Message) []string {
	summaries, start := make([]string, len(messages)), make(chan struct{})
	var callers sync.WaitGroup
	for i, m := range messages {
		callers.Go(func() {
			<-start
			summaries[i] = summary(w.Handle(m))
		})
	}
	close(start)
	callers.Wait()
	return summaries
}

func (w world) outcome(summaries []string) string {
	return fmt.Sprint(summaries, w.view(""), w.Handle(p.Query("d")).Object(), w.Handle(p.Query("e")).Object())
}

func TestTwoRacingCallsActInOneOrderOrTheOther(t *testing.T) {
	d, e, pooled := lifecycle("d", p.V03), lifecycle("e", p.V03), pool(0, "C1", "C2")
	for name, c := range map[string]struct {
		setUp  [][]p.Message
		racers []p.Message
	}{
		"two holds on one payer's funds": {[][]p.Message{d[:accepted], e[:accepted]}, []p.Message{d[2], e[2]}},
		"two offers of one id":           {nil, []p.Message{d[0], p.Offer("d", "C2", lump(p.V03))}},
		"two pool members":               {nil, []p.Message{p.Offer("d", "C1", pooled), p.Offer("d", "C2", pooled)}},
		"an offer and its refusal":       {nil, []p.Message{d[0], p.Refuse("d", "A")}},
		"a supersede and an offer":       {[][]p.Message{d[:offered]}, []p.Message{p.Supersede("d", "C1", "e", lump(p.V03)), p.Offer("e", "C2", lump(p.V03))}},
		"crossed supersedes": {
			[][]p.Message{d[:offered], e[:offered]},
			[]p.Message{p.Supersede("d", "C1", "e", lump(p.V03)), p.Supersede("e", "C1", "d", lump(p.V03))},
		},
		"two closes":                   {[][]p.Message{d[:settling]}, []p.Message{d[5], p.Settle("d", "C1", 1, 1)}},
		"a tick and a payment":         {[][]p.Message{d[:settling]}, []p.Message{d[5], p.Tick(3)}},
		"a refund and a hold":          {[][]p.Message{d[:held], e[:accepted]}, []p.Message{p.Settle("d", "C1", 1, 1), e[2]}},
		"a ledger query and a payment": {[][]p.Message{d[:settling]}, []p.Message{d[5], p.Query("")}},
	} {
		brink := func() world {
			w := newWorld(t, p.V03, 0)
			for _, messages := range c.setUp {
				w.do(messages...)
			}
			return w
		}
		var allowed []string
		for first := range 2 {
			w, summaries := brink(), make([]string, 2)
			summaries[first] = summary(w.Handle(c.racers[first]))
			summaries[1-first] = summary(w.Handle(c.racers[1-first]))
			allowed = append(allowed, w.outcome(summaries))
		}
		for range 300 {
			w := brink()
			require.Contains(t, allowed, w.outcome(w.race(c.racers)), name)
		}
	}
}

func TestCashIsConservedUnderLoad(t *testing.T) {
	w := newWorld(t, p.V03, 0)
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			for i := range 200 {
				messages := lifecycle(fmt.Sprint(caller, "-", i), p.V03)
				for _, m := range append(messages[:1+i%settled], p.Tick(int64(i%2))) {
					w.Handle(m)
				}
				assert.GreaterOrEqual(t, w.view("").Net["C1"], int64(-15))
			}
		})
	}
	callers.Wait()
	w.do(p.Tick(5))
	net := w.view("").Net
	assert.Zero(t, net["C1"]+net["A"])
}
