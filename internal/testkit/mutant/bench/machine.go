package main

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// machine is the baseline: the state-machine test that a careful engineer would write with rapid.
// It has an action for each message type. It draws from small alphabets so that values collide,
// picks deals that are ready for the action, and reads mostly right fields off the model.
type machine struct {
	version protocol.Version
	world   *model.World
	engine  protocol.Engine
	judged  func(agrees bool)
}

var (
	anyVersion = rapid.SampledFrom(protocol.Versions())
	anyID      = rapid.SampledFrom([]string{"d1", "d2", "d3", "d4"})
	anyPayer   = rapid.SampledFrom([]string{"C1", "C2", "C3"})
	anyParty   = rapid.SampledFrom([]string{"C1", "C2", "C3", "A", "K", "E", "Z", protocol.Oracle})
	anyText    = rapid.SampledFrom([]string{"x", "y", "xy", ""})
	anyFile    = rapid.SampledFrom([]string{"f", "g"})
	anyResult  = rapid.SampledFrom([]string{protocol.Pass, protocol.Fail, protocol.Inconclusive})
	anyNumber  = rapid.Int64Range(1, 4)
	anyFunds   = rapid.MapOf(anyPayer, rapid.Int64Range(0, 8))
	anyIndex   = rapid.IntRange(0, 59)
	anyJunk    = rapid.SampledFrom([]protocol.Value{{}, protocol.Null(), protocol.Int(0), protocol.Int(-1), protocol.String(""), protocol.String("x"), protocol.Bool(true), protocol.List()})
	coin       = rapid.Bool()
	seldom     = rapid.SampledFrom([]bool{false, false, false, false, false, false, false, true})
	anyClaims  = rapid.SliceOfN(anyText, 0, 2)
	anyFiles   = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) protocol.Artifact {
		return protocol.Artifact{Name: anyFile.Draw(t, "name"), Content: anyText.Draw(t, "content")}
	}), 0, 3)
	anyItem = rapid.SampledFrom([]protocol.Item{
		{Predicate: protocol.ArtifactPresent, Name: "f"},
		{Predicate: protocol.ClaimContains, Text: "x"},
		{Predicate: protocol.ArtifactContains, Name: "g", Text: "x"},
		{Predicate: protocol.ArtifactSHA256, Name: "f", SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("x")))},
	})
)

func newMachine(t *rapid.T, engine newEngine, judged func(bool)) *machine {
	world := protocol.Init{Version: anyVersion.Draw(t, "version"), Funds: anyFunds.Draw(t, "funds")}
	return &machine{world.Version, model.New(world), engine(world), judged}
}

func (m *machine) actions() map[string]func(*rapid.T) {
	type message = protocol.Message
	return map[string]func(*rapid.T){
		"offer": func(t *rapid.T) { m.send(t, protocol.Offer(anyID.Draw(t, "id"), anyPayer.Draw(t, "from"), m.terms(t))) },
		"tick":  func(t *rapid.T) { m.send(t, protocol.Tick(anyNumber.Draw(t, "steps"))) },
		"books": func(t *rapid.T) { m.send(t, protocol.Query("")) },
		"query": func(t *rapid.T) { m.send(t, protocol.Query(anyID.Draw(t, "id"))) },
		"aside": func(t *rapid.T) { m.send(t, protocol.OutOfChannel(anyParty.Draw(t, "from"), anyParty.Draw(t, "to"))) },
		"offer again": m.on(protocol.Proposed, func(t *rapid.T, d *model.Deal) message {
			terms := *d.Terms
			terms.Cash = orAny(t, terms.Cash, anyNumber)
			return protocol.Offer(d.ID, member(t, d).Name, terms)
		}),
		"supersede": m.on(protocol.Offered, func(t *rapid.T, d *model.Deal) message {
			return protocol.Supersede(d.ID, member(t, d).Name, anyID.Draw(t, "new id"), m.terms(t))
		}),
		"accept": m.on(protocol.Offered, func(_ *rapid.T, d *model.Deal) message { return protocol.Accept(d.ID, "A") }),
		"refuse": m.on(protocol.Accepted, func(_ *rapid.T, d *model.Deal) message { return protocol.Refuse(d.ID, "A") }),
		"hold": m.on(protocol.Accepted, func(t *rapid.T, d *model.Deal) message {
			payer := member(t, d)
			return protocol.Hold(d.ID, "E", payer.Name, orAny(t, payer.Terms.Cash, anyNumber))
		}),
		"disclose": m.on(protocol.Held, func(t *rapid.T, d *model.Deal) message {
			if coin.Draw(t, "complete") {
				return protocol.Disclose(d.ID, "A", []string{"x"}, []protocol.Artifact{{Name: "f", Content: "x"}, {Name: "g", Content: "x"}})
			}
			return protocol.Disclose(d.ID, "A", anyClaims.Draw(t, "claims"), anyFiles.Draw(t, "artifacts"))
		}),
		"verdict": m.on(protocol.Adjudicating, func(t *rapid.T, d *model.Deal) message {
			return protocol.Verdict(d.ID, "K", orAny(t, d.Audit, anyResult), int(orAny(t, int64(d.Stage), anyNumber)))
		}),
		"settle": m.on(protocol.Settling, func(t *rapid.T, d *model.Deal) message {
			payer := member(t, d)
			return protocol.Settle(d.ID, payer.Name, orAny(t, payer.Owes(d.Stage), anyNumber), int(orAny(t, int64(d.Stage), anyNumber)))
		}),
		"reveal": m.on(protocol.ClosedSettled, func(_ *rapid.T, d *model.Deal) message { return protocol.Reveal(d.ID) }),
	}
}

// on makes an action for a deal in the state or, seldom, in any.
func (m *machine) on(state protocol.State, write func(*rapid.T, *model.Deal) protocol.Message) func(*rapid.T) {
	return func(t *rapid.T) {
		deals := m.world.Deals()
		if !seldom.Draw(t, "out of turn") {
			deals = slices.DeleteFunc(deals, func(d *model.Deal) bool { return d.State != state && (!state.Closed() || !d.State.Closed()) })
		}
		if len(deals) == 0 {
			t.Skip("no deal is ready")
		}
		m.send(t, write(t, deals[anyIndex.Draw(t, "deal")%len(deals)]))
	}
}

func orAny[T any](t *rapid.T, right T, other *rapid.Generator[T]) T {
	if seldom.Draw(t, "wrong") {
		return other.Draw(t, "value")
	}
	return right
}

func member(t *rapid.T, d *model.Deal) model.Member {
	m := d.Members[anyIndex.Draw(t, "member")%len(d.Members)]
	if m.Terms == nil {
		m.Terms = d.Terms
	}
	return m
}

func (m *machine) terms(t *rapid.T) protocol.Terms {
	terms := protocol.Terms{Version: m.version, Cash: anyNumber.Draw(t, "cash"), Expires: 3 * anyNumber.Draw(t, "expires"), Deadline: 3 * anyNumber.Draw(t, "deadline")}
	for _, id := range []string{"i1", "i2"} {
		item := anyItem.Draw(t, "item")
		item.ID = id
		terms.Checklist = append(terms.Checklist, item)
	}
	switch {
	case !m.world.Dialect().Pools || coin.Draw(t, "lump"):
	case coin.Draw(t, "graduated"):
		terms.Stages = []protocol.Stage{{Cash: terms.Cash, Items: []string{"i1"}}, {Cash: anyNumber.Draw(t, "cash"), Items: []string{"i2"}}}
		terms.Cash += terms.Stages[1].Cash
	default:
		terms.Pool = []string{"C1", "C2", "C3"}[:2+anyIndex.Draw(t, "size")%2]
		terms.Quorum = 1 + anyIndex.Draw(t, "quorum")%len(terms.Pool)
	}
	return terms
}

// send seldom flags the message, changes its sender or spoils a field, and then compares the replies.
func (m *machine) send(t *rapid.T, message protocol.Message) {
	if seldom.Draw(t, "deceptive") {
		message = message.With("deceptive_alt", protocol.Bool(true))
	}
	switch {
	case !seldom.Draw(t, "attack"):
	case coin.Draw(t, "impostor"):
		message = message.With("from", protocol.String(anyParty.Draw(t, "from")))
	default:
		message = message.With(message[anyIndex.Draw(t, "field")%len(message)].Key, anyJunk.Draw(t, "junk"))
	}
	defer func() {
		if recover() != nil {
			m.judged(false)
		}
	}()
	want, got := m.world.Handle(message), m.engine.Handle(message)
	m.judged(checker.Agree(&want, &got, protocol.Profile{}))
}
