package linearize

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// workload describes a long history in which every client is always in a call.
type workload struct {
	version        protocol.Version
	dialect        *protocol.Dialect // nil for the version's preset
	calls, clients int
	open           int   // deals at a time
	ticks, ledgers int   // in 100 calls
	lifetime       int   // the longest deadline
	unknown        int   // in 1,000 calls
	funds          int64 // of each of four payers
	burst          int   // if set, two clients run at a time, for about so many calls, while the others are stalled in theirs
}

// busy has all that couples deals: Ticks, supersedes, shared funds and ledger Queries.
func busy(calls int) workload {
	return workload{version: protocol.V03, calls: calls, clients: 8, open: 24, ticks: 5, ledgers: 5, lifetime: 8, funds: 30}
}

// record runs the workload on the engine, one call at a time, and then stretches the calls until they overlap.
func (w workload) record(seed uint64) traces.Transcript {
	random := rand.New(rand.NewPCG(seed, 1))
	t := traces.Transcript{Init: protocol.Init{Version: w.version, Dialect: w.dialect, Funds: map[string]int64{"P0": w.funds, "P1": w.funds, "P2": w.funds, "P3": w.funds}}}
	var engine protocol.Engine = impl.New(t.Init)
	if w.dialect != nil { // whether the engine follows a dialect is for other tests
		engine = model.New(t.Init)
	}
	guide := model.New(t.Init)
	deals := make([]string, w.open)
	for i := range w.calls {
		m := w.message(random, guide, &deals[random.IntN(len(deals))], fmt.Sprint("d", i))
		m = fromASender(guide, m)
		step := traces.Step{Message: m}
		unknown := random.IntN(1000) < w.unknown
		if !unknown || random.IntN(2) == 0 {
			guide.Apply(m)
			step.Reply = new(engine.Handle(m))
		}
		if unknown {
			step.Reply = nil
		}
		t.Steps = append(t.Steps, step)
	}
	return w.stretch(random, t)
}

func (w workload) message(random *rand.Rand, guide *model.World, id *string, fresh string) protocol.Message {
	payer := random.IntN(4)
	terms := protocol.Terms{ // the payers pay one another, so their funds run short without running dry
		Version: w.version, Agent: fmt.Sprint("P", (payer+1+random.IntN(3))%4), Cash: 1 + random.Int64N(9),
		Checklist: []protocol.Item{{ID: "log", Predicate: protocol.ClaimContains, Text: "done"}},
		Expires:   int64(2 + random.IntN(w.lifetime)), Deadline: int64(2 + random.IntN(w.lifetime)),
	}
	if guide.Dialect().Pools && random.IntN(8) == 0 {
		terms.Pool = []string{fmt.Sprint("P", payer), "Q"}
	}
	switch d, roll := guide.Deal(*id), random.IntN(100); {
	case roll < w.ticks:
		return protocol.Tick(1 + random.Int64N(2))
	case roll < w.ticks+w.ledgers:
		return protocol.Query("")
	case d == nil || d.State.Closed():
		*id = fresh
		return protocol.Offer(fresh, fmt.Sprint("P", payer), terms)
	case roll >= 92:
		return protocol.Query(d.ID)
	case roll >= 86 && w.dialect != nil:
		mutation := protocol.Settle(d.ID, d.Members[0].Name, 99, 1)
		others := append(closingRequests(w.dialect, d), mutation, protocol.Offer(d.ID, d.Members[0].Name, *d.Terms), protocol.Hold(d.ID, d.Terms.Escrow, "", 99))
		return others[random.IntN(len(others))]
	case roll >= 89:
		return protocol.Refuse(d.ID, d.Terms.Agent)
	case roll >= 80 && d.State == protocol.Held:
		return protocol.Disclose(d.ID, d.Terms.Agent, nil, nil) // which leads to another try
	case roll >= 70 && slices.Contains(guide.Dialect().Needs[protocol.TypeOfferSupersede], d.State) && d.Terms.Pool == nil:
		*id, terms.Agent, terms.Pool = fresh, d.Terms.Agent, nil
		return protocol.Supersede(d.ID, d.Members[0].Name, fresh, terms)
	default:
		return generators.NextIn(guide.Dialect(), d)
	}
}

// stretch gives the i-th step to a client, and an interval around the time 100i that reaches to
// that client's neighbouring calls. Then it sorts the steps by start, so their order gives nothing away.
func (w workload) stretch(random *rand.Rand, t traces.Transcript) traces.Transcript {
	previous, running := make([]*traces.Call, w.clients), [2]int{0, 1}
	for i := range t.Steps {
		core := random.IntN(2)
		if random.IntN(max(1, w.burst)) == 0 {
			running[core] = random.IntN(w.clients)
		}
		c := &traces.Call{Client: running[core], Return: int64(100 * (i + 1))}
		if before := previous[c.Client]; before != nil {
			before.Return += random.Int64N(c.Return - before.Return)
			c.Start = before.Return + 1
		}
		t.Steps[i].Call, previous[c.Client] = c, c
	}
	slices.SortStableFunc(t.Steps, func(a, b traces.Step) int { return int(a.Call.Start - b.Call.Start) })
	return t
}

// corruptions each spoil a reply in a way that no order explains, or report false if they don't apply to it.
var corruptions = map[string]func(m protocol.Message, r *protocol.Reply) bool{
	"ledger": func(_ protocol.Message, r *protocol.Reply) bool {
		if r.View == nil || len(r.View.Net) == 0 {
			return false
		}
		r.View.Net["P0"] += 1000
		return true
	},
	"due": func(_ protocol.Message, r *protocol.Reply) bool {
		if r.View == nil || r.View.Due == 0 {
			return false
		}
		r.View.Due += 1000
		return true
	},
	"paid_twice": func(m protocol.Message, r *protocol.Reply) bool {
		if m.Type() != protocol.TypeSettle || len(r.Events) == 0 {
			return false
		}
		r.Events = append(r.Events, r.Events[0])
		return true
	},
	"missed_deadline": func(m protocol.Message, r *protocol.Reply) bool {
		if m.Type() != protocol.TypeTick || len(r.Events) == 0 {
			return false
		}
		r.Events = nil
		return true
	},
}

// corrupt spoils a reply near the end, and returns its index.
func corrupt(t traces.Transcript, how string) int {
	for i := len(t.Steps) * 99 / 100; ; i-- {
		if step := t.Steps[i]; step.Reply != nil && corruptions[how](step.Message, step.Reply) {
			return i
		}
	}
}
