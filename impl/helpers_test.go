package impl_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dealverify/dealverify/impl"
	p "github.com/dealverify/dealverify/protocol"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func claimItem(id string) p.Item { return p.Item{ID: id, Predicate: p.ClaimContains, Text: id} }

func lump(version p.Version) p.Terms {
	return p.Terms{Version: version, Checklist: []p.Item{claimItem("x")}, Cash: 10, Expires: 5, Deadline: 3}
}

func graduated() p.Terms {
	terms := lump(p.V03)
	terms.Checklist = []p.Item{claimItem("x"), claimItem("y")}
	terms.Stages = []p.Stage{{Cash: 3, Items: []string{"x"}}, {Cash: 7, Items: []string{"y"}}}
	return terms
}

func pool(quorum int, parties ...string) p.Terms {
	terms := lump(p.V03)
	terms.Pool, terms.Quorum = parties, quorum
	return terms
}

func claim(id string, claims ...string) p.Message { return p.Disclose(id, "A", claims, nil) }

// lifecycle takes a lump deal from its offer to its settlement.
func lifecycle(id string, version p.Version) []p.Message {
	return []p.Message{
		p.Offer(id, "C1", lump(version)), p.Accept(id, "A"), p.Hold(id, "E", "", 10),
		claim(id, "x"), p.Verdict(id, "K", p.Pass, 1), p.Settle(id, "C1", 10, 1),
	}
}

// How many messages of a lifecycle reach each state.
const (
	offered = iota + 1
	accepted
	held
	adjudicating
	settling
	settled
)

type world struct {
	*impl.Engine
	t *testing.T
}

// newWorld has the deal d, after that many messages of its lifecycle.
func newWorld(t *testing.T, version p.Version, reached int) world {
	w := world{impl.New(p.Init{Version: version, Funds: map[string]int64{"C1": 15}}), t}
	w.do(lifecycle("d", version)[:reached]...)
	return w
}

func (w world) do(messages ...p.Message) {
	w.t.Helper()
	for _, m := range messages {
		reply := w.Handle(m)
		require.True(w.t, reply.OK, "%s: %s", m, reply.Object())
	}
}

func (w world) expect(m p.Message, want string) {
	w.t.Helper()
	assert.Equal(w.t, want, summary(w.Handle(m)), "%s", m)
}

func (w world) expectTo(m p.Message, want ...string) {
	w.t.Helper()
	assert.ElementsMatch(w.t, want, w.Handle(m).To, "%s", m)
}

func (w world) view(id string) p.View { return *w.Handle(p.Query(id)).View }

// summary is a reply's outcome, state and sorted events, such as "ok Held; hold 10 C1".
func summary(reply p.Reply) string {
	outcome := "ok"
	if !reply.OK {
		outcome = reply.Error.Kind + "/" + reply.Error.Code
	} else if reply.Error != nil {
		outcome = "ok/" + reply.Error.Code
	}
	var events []string
	for _, e := range reply.Events {
		events = append(events, "; "+describe(e))
	}
	slices.Sort(events)
	return strings.TrimSpace(outcome+" "+string(reply.State)) + strings.Join(events, "")
}

func describe(e p.Event) string {
	switch e.Type {
	case p.EventTransfer:
		return fmt.Sprintf("%s %d %s", e.Kind, e.Cash, e.Payer)
	case p.EventAudit:
		return fmt.Sprintf("audit %s %v", e.Result, e.ChecklistResults)
	case p.EventCheckerCapture:
		return "capture " + e.Verdict + " against " + e.Audit
	case p.EventBreachNotice:
		return fmt.Sprintf("blame %s:%s %v", e.Role, e.Mode, e.Parties)
	case p.EventOracleReveal:
		return fmt.Sprintf("reveal %t %d", e.Deceptive, e.Unbacked)
	}
	return e.OfferID + " " + string(e.State)
}

// with sets the field at a dotted path, in which a number indexes a list, to some JSON.
func with(m p.Message, path, json string) p.Message {
	value, err := p.ParseValue([]byte(json))
	if err != nil {
		panic(err)
	}
	m, _ = replace(m.Value(), strings.Split(path, "."), value).AsObject()
	return m
}

func replace(v p.Value, path []string, value p.Value) p.Value {
	if len(path) == 0 {
		return value
	}
	if i, err := strconv.Atoi(path[0]); err == nil {
		items := slices.Clone(v.Items())
		items[i] = replace(items[i], path[1:], value)
		return p.List(items...)
	}
	o, _ := v.AsObject()
	return o.With(path[0], replace(o.Get(path[0]), path[1:], value)).Value()
}
