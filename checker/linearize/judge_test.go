package linearize_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// forge writes a history whose replies the model gives, though perhaps not in one order.
type forge struct {
	traces.Transcript
	world *model.World
}

func newForge(funds map[string]int64, setUp ...protocol.Message) *forge {
	world := protocol.Init{Version: protocol.V03, Funds: funds}
	f := &forge{world: model.New(world)}
	f.Transcript = sample.Record(f.world, world, setUp)
	return f
}

// blind adds a call that gets the reply of the world as it is, and leaves no mark on it.
func (f *forge) blind(start, end int64, m protocol.Message) *traces.Step {
	call := &traces.Call{Client: len(f.Steps), Start: start, Return: end}
	f.Steps = append(f.Steps, traces.Step{Message: m, Reply: &f.world.Try(m).Reply, Call: call})
	return &f.Steps[len(f.Steps)-1]
}

func (f *forge) call(start, end int64, m protocol.Message) *traces.Step {
	defer f.world.Apply(m)
	return f.blind(start, end, m)
}

func (f *forge) judge(t *testing.T, known ...checker.Waiver) *linearize.Result {
	result, err := linearize.Judge(t.Context(), f.Transcript, checker.Options{Known: known})
	require.NoError(t, err)
	return result
}

func offer(id string) protocol.Message { return protocol.Offer(id, "C", sample.Terms(protocol.V03)) }

func TestTwoClosesAreExplainedInBothOrders(t *testing.T) {
	f := newForge(nil, offer("d"))
	f.blind(1, 4, protocol.Refuse("d", "A"))
	f.blind(2, 3, protocol.Tick(9))
	result := f.judge(t)
	require.NotNil(t, result.Conflict)
	assert.Equal(t, 2, result.Overlapped)
	assert.Equal(t, [][]int{{1, 2}}, result.Conflict.Waves)
	assert.True(t, result.Conflict.Exhaustive)
	var orders []string
	for _, end := range result.Conflict.DeadEnds {
		orders = append(orders, fmt.Sprint(end.Order, end.Step, " ", end.Differences[0].Got))
	}
	assert.Equal(t, []string{"[1] 2 d: closes as Closed:expired", "[2] 1 accepted"}, orders)
}

// In each, every deal by itself is linearizable.
func TestCoupledDealsAreJudgedTogether(t *testing.T) {
	funds := newForge(map[string]int64{"C": 100}, offer("d"), offer("e"), protocol.Accept("d", "A"), protocol.Accept("e", "A"))
	funds.blind(1, 3, protocol.Hold("d", "E", "", 100))
	funds.blind(2, 4, protocol.Hold("e", "E", "", 100))

	halfSeen := func(change protocol.Message, setUp ...protocol.Message) *forge {
		f := newForge(nil, setUp...)
		f.blind(4, 5, protocol.Query("e"))
		f.call(1, 6, change)
		f.blind(2, 3, protocol.Query("d"))
		return f
	}
	ledger := newForge(nil, offer("d"), protocol.Accept("d", "A"))
	ledger.blind(4, 5, protocol.Query(""))
	ledger.call(1, 6, protocol.Hold("d", "E", "", 100))
	ledger.blind(2, 3, protocol.Query("d"))

	for name, f := range map[string]*forge{
		"funds": funds, "ledger": ledger, "tick": halfSeen(protocol.Tick(9), offer("d"), offer("e")),
		"supersede": halfSeen(protocol.Supersede("d", "C", "e", sample.Terms(protocol.V03)), offer("d")),
	} {
		assert.NotNil(t, f.judge(t).Conflict, name)
	}
}

func TestACallWithoutAReplyTakesEffectAtMostOnce(t *testing.T) {
	for _, c := range []struct {
		seen       [2]int64
		over, fine bool
	}{
		{[2]int64{0, 0}, false, true}, {[2]int64{1, 1}, true, true}, {[2]int64{0, 1}, false, true},
		{[2]int64{0, 1}, true, false}, {[2]int64{1, 0}, false, false}, {[2]int64{1, 2}, false, false},
	} {
		f := newForge(nil)
		tick := f.blind(1, 2, protocol.Tick(1))
		tick.Reply, tick.Call.Over = nil, c.over
		f.blind(3, 4, protocol.Query("")).Reply.View.Now = c.seen[0]
		f.blind(5, 6, protocol.Query("")).Reply.View.Now = c.seen[1]
		result := f.judge(t)
		assert.Equal(t, c.fine, !result.Failed(), c)
		assert.Equal(t, 1, result.Unknown)
	}
}

func TestAFailureBeforeAnyOverlapIsSequential(t *testing.T) {
	f := newForge(nil, offer("d"))
	f.call(1, 2, protocol.Accept("d", "A")).Reply.State = protocol.Held
	f.call(3, 5, protocol.Tick(1))
	f.call(4, 6, protocol.Tick(1))
	result := f.judge(t)
	assert.Nil(t, result.Conflict)
	assert.Equal(t, 1, result.Ordered.Failure.Step)
}

func TestKnownDifferencesApply(t *testing.T) {
	f := newForge(nil, sample.Lump(protocol.V03, sample.Held)...)
	f.call(1, 3, protocol.Tick(1))
	f.call(2, 4, protocol.Refuse("d", "A")).Reply = &protocol.Reply{OK: true, State: protocol.ClosedRefused}
	assert.True(t, f.judge(t, checker.Waiver{Rule: "hold.funds"}).Failed())
	result := f.judge(t, checker.Waiver{Rule: "refuse.needs_state"})
	assert.False(t, result.Failed())
	assert.Equal(t, "refuse.needs_state", result.Ordered.EndedBy().ID)

	assert.False(t, f.judge(t, checker.Waiver{Rule: "refuse.needs_state", When: `before.deal.state == "Held"`}).Failed())
	for _, narrow := range []checker.Waiver{
		{Rule: "refuse.needs_state", When: `before.deal.state == "Settling"`},
		{Rule: "refuse.needs_state", Fields: "error.code"},
		{Rule: "tick.advances", Silent: true, When: "message.steps > 1"},
	} {
		assert.True(t, f.judge(t, narrow).Failed(), "%v", narrow)
	}
}

func TestPropertiesFaultsAndOmissionsCountToo(t *testing.T) {
	racing := func(spoil func(*forge, *traces.Step)) *linearize.Result {
		f := newForge(nil)
		f.call(1, 3, protocol.Tick(1))
		spoil(f, f.call(2, 4, offer("d")))
		return f.judge(t)
	}
	leak := racing(func(_ *forge, s *traces.Step) { s.Reply = sample.Forge(s.Reply, `{"sent":{"deceptive_alt":true}}`) })
	assert.Equal(t, "oracle_secrecy", leak.Ordered.Failure.Name())
	hang := racing(func(_ *forge, s *traces.Step) { s.Reply, s.Fault = nil, &protocol.Fault{Kind: protocol.Hang} })
	assert.Equal(t, "target.hang", hang.Ordered.Failure.Name())
	omitted := racing(func(f *forge, _ *traces.Step) { f.Profile.Omits = []protocol.Feature{protocol.FeatureTick} })
	assert.Contains(t, omitted.Incomplete, "the feature tick")
}

func TestTheTimelineKeepsUsersTextAsText(t *testing.T) {
	const hostile = `</script><img src=x onerror=f()>`
	f := newForge(nil, protocol.Offer(hostile, hostile, sample.Terms(protocol.V03)), protocol.Accept(hostile, "A"), protocol.Hold(hostile, "E", "", 100))
	f.blind(1, 3, protocol.Tick(9)).Call.Client = -5
	f.blind(2, 4, protocol.Tick(9)).Call.Client = 1 << 40
	var page strings.Builder
	require.NoError(t, f.judge(t).WriteTimeline(&page))
	assert.NotContains(t, page.String(), "<img")
	assert.Regexp(t, `"StateDescription":"[^"]*\\u0026lt;img`, page.String())
	assert.NotRegexp(t, `"StateDescription":"[^"]*\\u003cimg`, page.String())
	assert.NotRegexp(t, `"ClientId":(-|\d\d)`, page.String())
}
