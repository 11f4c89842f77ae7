package incentives

import (
	"math/bits"
	"slices"

	"github.com/dealverify/dealverify/internal/strategy"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// roleSet has a bit for each of [strategy.Roles].
type roleSet uint8

const everyRole roleSet = 1<<4 - 1

func setOf(role string) roleSet { return 1 << slices.Index(strategy.Roles(), role) }

func (s roleSet) has(role string) bool { return s&setOf(role) != 0 }

func (s roleSet) names() []string {
	return slices.DeleteFunc(strategy.Roles(), func(role string) bool { return !s.has(role) })
}

// itemSet has a bit for each item.
type itemSet uint8

func (s itemSet) count() int { return bits.OnesCount8(uint8(s)) }

// move is a message that a role may send, or a Tick.
type move struct {
	message   protocol.Message
	sender    roleSet // empty for a Tick
	trueFiles itemSet
	isHonest  bool
}

func (m *move) isTick() bool { return m.sender == 0 }

func (g Game) newMove(m protocol.Message) *move {
	mv := &move{message: m, sender: setOf(m.From())}
	for _, artifact := range m.Get("artifacts").Items() {
		for i := range g.Items {
			if artifact.Get("name").Text() == fileName(i) && artifact.Get("content").Text() == trueContent {
				mv.trueFiles |= 1 << i
			}
		}
	}
	return mv
}

func (g Game) honestMoves(dialect *protocol.Dialect, d *model.Deal) (moves []*move) {
	disclose := func(items []protocol.Item, _ bool) protocol.Message {
		var files []protocol.Artifact
		for _, item := range items {
			files = append(files, protocol.Artifact{Name: item.Name, Content: trueContent})
		}
		return protocol.Disclose(dealID, protocol.RoleAgent, nil, files)
	}
	everybody := strategy.AllHonest(strategy.Roles()...)
	for _, m := range everybody.Moves(strategy.Situation{Dialect: dialect, Deal: d, Disclose: disclose}) {
		mv := g.newMove(m)
		mv.isHonest = true
		moves = append(moves, mv)
	}
	return moves
}

// otherMoves lists the Ticks, and what each role can send in its own name. The plainest come first.
func (g Game) otherMoves(dialect *protocol.Dialect, d *model.Deal) []*move {
	longest, _ := model.ClosesAt(dialect, &model.Deal{Due: max(expires, deadline)})
	moves := []*move{{message: protocol.Tick(longest)}, {message: protocol.Tick(1)}}
	for _, m := range g.messages(dialect) {
		for _, role := range strategy.Roles() {
			if model.TypeNamed(dialect, m.Type()).MaySend(d, role) {
				moves = append(moves, g.newMove(m.With("from", protocol.String(role))))
			}
		}
	}
	for _, role := range strategy.Roles() {
		malformed := protocol.Settle(dealID, role, 0, 1) // it stands for every other message that is rejected
		moves = append(moves, g.newMove(malformed))
	}
	return moves
}

// messages has each type with every content that can make a difference, and no sender yet.
func (g Game) messages(dialect *protocol.Dialect) []protocol.Message {
	const nobody = ""
	terms := g.terms(dialect.Base)
	all := []protocol.Message{protocol.Accept(dealID, nobody), protocol.Hold(dealID, nobody, "", terms.Cash)}
	for _, files := range g.disclosures() {
		all = append(all, protocol.Disclose(dealID, nobody, nil, files))
	}
	stages := max(1, len(terms.Stages))
	for stage := 1; stage <= stages; stage++ {
		for _, result := range []string{protocol.Pass, protocol.Fail, protocol.Inconclusive} {
			all = append(all, protocol.Verdict(dealID, nobody, result, stage))
		}
		owed := terms.Cash / int64(stages)
		all = append(all, protocol.Settle(dealID, nobody, owed, stage), protocol.Settle(dealID, nobody, otherThan(owed), stage))
	}
	for _, t := range model.MessageTypes(dialect) {
		if t.IsCloser() {
			all = append(all, t.Closing(dealID, nobody))
		}
	}
	terms.Deadline = otherThan(terms.Deadline)
	return append(all, protocol.Offer(dealID, nobody, terms))
}

// otherThan is another well-formed number.
func otherThan(n int64) int64 {
	if n == 1 {
		return 2
	}
	return 1
}

// disclosures has each file true, invented or left out. An empty file does nothing that one of those can't.
func (g Game) disclosures() [][]protocol.Artifact {
	all := [][]protocol.Artifact{nil}
	for i := range g.Items {
		for _, files := range all {
			for _, content := range []string{trueContent, inventedContent} {
				all = append(all, append(slices.Clip(files), protocol.Artifact{Name: fileName(i), Content: content}))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b []protocol.Artifact) int { return len(a) - len(b) })
	return all
}
