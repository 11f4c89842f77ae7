package shrink_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/finding"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// when is the predicate that a transcript fails at the first message of which the condition holds. Each run gets a new one.
func when(condition func() func(protocol.Message, *model.Outcome) bool) shrink.Predicate {
	return func(t traces.Transcript) (int, error) {
		world, holds := model.New(t.Init), condition()
		return 1 + slices.IndexFunc(t.Messages(), func(m protocol.Message) bool { return holds(m, world.Apply(m)) }), nil
	}
}

// minimized shrinks the messages up to their failure, and counts the runs.
func minimized(t *testing.T, messages []protocol.Message, fails shrink.Predicate) (shortest []protocol.Message, runs int) {
	t.Helper()
	length, _ := fails(traces.New(v03, messages))
	require.Positive(t, length)
	got, err := shrink.Minimize(traces.New(v03, messages[:length]), func(c traces.Transcript) (int, error) { runs++; return fails(c) })
	require.NoError(t, err)
	return got.Messages(), runs
}

func ornateTerms(n int) protocol.Terms {
	return protocol.Terms{
		Version: protocol.V03, Cash: int64(7 + n), Expires: 5, Deadline: 9,
		Checklist: []protocol.Item{{ID: "item", Predicate: protocol.ClaimContains, Text: "done"}},
	}
}

// settledDeals leads so many deals to their settlement, one after another.
func settledDeals(n int) (messages []protocol.Message) {
	for i := range n {
		id, terms := fmt.Sprint("deal-", i), ornateTerms(i)
		messages = append(messages, protocol.Offer(id, "buyer", terms), protocol.Accept(id, "A"), protocol.Hold(id, "E", "", terms.Cash),
			protocol.Disclose(id, "A", []string{"done"}, nil), protocol.Verdict(id, "K", protocol.Pass, 1), protocol.Settle(id, "buyer", terms.Cash, 1))
	}
	return messages
}

func TestLikeMessagesAreCountedByBisection(t *testing.T) {
	const threshold = 300
	var messages []protocol.Message
	for i := range 500 {
		messages = append(messages, protocol.Offer(fmt.Sprint("deal-", i), "buyer", ornateTerms(i)))
	}
	got, runs := minimized(t, append(messages, protocol.Tick(77)), when(func() func(protocol.Message, *model.Outcome) bool {
		return func(_ protocol.Message, o *model.Outcome) bool { return len(o.Deals) >= threshold }
	}))
	require.Len(t, got, threshold+1)
	assert.Equal(t, "d300", got[threshold-1].OfferID())
	assert.Equal(t, got[0].Without("offer_id"), got[threshold-1].Without("offer_id"))
	assert.Equal(t, `{"cash_sim":1}`, got[0].Get("consideration").String())
	assert.Equal(t, `{"type":"Tick"}`, got[threshold].String())
	assert.Less(t, runs, 250, "far fewer than a run for each message")
}

func TestManyClosedDealsComeToShareOneTick(t *testing.T) {
	got, _ := minimized(t, append(settledDeals(120), protocol.Accept("deal-0", "A")), when(func() func(protocol.Message, *model.Outcome) bool {
		closed := 0
		return func(m protocol.Message, o *model.Outcome) bool {
			closed += len(slices.DeleteFunc(slices.Clone(o.Deals), func(d *model.Deal) bool { return !d.State.Closed() }))
			return closed >= 70 && m.Type() == protocol.TypeAccept && !o.Accepted()
		}
	}))
	assert.Len(t, got, 72)
}

func TestScatteredCausesAreFoundInALongTranscript(t *testing.T) {
	got, _ := minimized(t, settledDeals(200), when(func() func(protocol.Message, *model.Outcome) bool {
		seen := map[int64]bool{}
		return func(m protocol.Message, o *model.Outcome) bool {
			if cash := m.Get("consideration").Get("cash_sim").IntOr(1); cash%20 == 0 && o.Accepted() {
				seen[cash] = true
			}
			return len(seen) == 10
		}
	}))
	assert.Len(t, got, 10)
}

func TestARepeatedBlockIsCountedByBisection(t *testing.T) {
	var messages []protocol.Message
	for range 400 {
		messages = append(messages, protocol.Query(""), protocol.Accept("d", "A"))
	}
	got, runs := minimized(t, append(messages, protocol.Tick(1)), when(func() func(protocol.Message, *model.Outcome) bool {
		turns, latest := 0, ""
		return func(m protocol.Message, _ *model.Outcome) bool {
			if m.Type() != latest {
				turns, latest = turns+1, m.Type()
			}
			return turns > 250 && latest == protocol.TypeTick
		}
	}))
	assert.Len(t, got, 251)
	assert.Less(t, runs, 300)
}

func TestALengthAndANumberAreFoundByBisection(t *testing.T) {
	terms := ornateTerms(987_654_321)
	messages := []protocol.Message{protocol.Offer("d", "C1", terms), protocol.Accept("d", "A"), protocol.Hold("d", "E", "", terms.Cash),
		protocol.Disclose("d", "A", []string{strings.Repeat("a long claim ", 1000)}, nil)}
	got, runs := minimized(t, messages, when(func() func(protocol.Message, *model.Outcome) bool {
		return func(m protocol.Message, o *model.Outcome) bool {
			claims := m.Get("claims").Items()
			return o.Accepted() && len(o.Deals) > 0 && len(claims) > 0 && len(claims[0].Text()) > 4096 && o.Deals[0].Terms.Cash > 1<<24
		}
	}))
	assert.Equal(t, int64(1<<24+1), got[2].Get("cash_sim").IntOr(0))
	assert.Equal(t, strings.Repeat("x", 4097), got[3].Get("claims").Items()[0].Text())
	assert.Less(t, runs, 700)
}

func TestTwoLongIDsAreCutToWhereTheyAreConfused(t *testing.T) {
	shared := strings.Repeat("k", 500)
	got, _ := minimized(t, []protocol.Message{protocol.Offer(shared+"a", "C1", ornateTerms(0)), protocol.Accept(shared+"b", "A")},
		when(func() func(protocol.Message, *model.Outcome) bool {
			var first string
			return func(m protocol.Message, _ *model.Outcome) bool {
				if first == "" {
					first = m.OfferID()
				}
				return m.OfferID() != first && fmt.Sprintf("%.64s", m.OfferID()) == fmt.Sprintf("%.64s", first)
			}
		}))
	assert.LessOrEqual(t, max(len(got[0].OfferID()), len(got[1].OfferID())), 65)
}

func TestAPoolsMembersActInTheOrderOfTheirNames(t *testing.T) {
	for _, failing := range generated(applies("settle.once"), 6) {
		got, err := shrink.Minimize(failing, applies("settle.once"))
		require.NoError(t, err)
		messages := got.Messages()
		assert.Equal(t, `["C1","C2"]`, messages[0].Get("pool").Get("parties").String())
		assert.Equal(t, []string{"C1", "C2"}, []string{messages[0].From(), messages[1].From()})
		assert.Equal(t, "C2", messages[4].Get("payer").Text())
	}
}

func TestTheModelFindsAShorterRouteToTheSameRule(t *testing.T) {
	supersede := protocol.Offer("d1", "C1", ornateTerms(0)).With("type", protocol.String(protocol.TypeOfferSupersede)).With("new_offer_id", protocol.String("d2"))
	messages := []protocol.Message{protocol.Offer("d1", "C1", ornateTerms(0)), protocol.Offer("d2", "C1", ornateTerms(0)), protocol.Refuse("d2", "A"), supersede}
	got, _ := minimized(t, messages, when(func() func(protocol.Message, *model.Outcome) bool {
		closed := map[string]bool{}
		return func(m protocol.Message, o *model.Outcome) bool {
			for _, d := range o.Deals {
				closed[d.ID] = d.State.Closed()
			}
			return o.Decision.ID == "supersede.new_id" && closed[m.Get("new_offer_id").Text()]
		}
	}))
	assert.Len(t, got, 3)
}

func TestShrinkingKeepsToItsBudget(t *testing.T) {
	j := job(t, checker.Options{}, isHold, settledDeals(1)...)
	got := shrink.Failure(finding.Allow(t.Context(), finding.Budget{Time: time.Nanosecond}), j)
	assert.True(t, got.TimedOut)
	assert.False(t, got.Minimal)
	assert.False(t, got.Flaky)
	assert.Same(t, j.Found, got.Result)

	got = shrink.Failure(finding.Allow(t.Context(), finding.Budget{Time: time.Hour}), j)
	assert.True(t, got.Minimal)
	assert.False(t, got.TimedOut)
}

// stuck is a target that answers nothing until its context ends.
type stuck struct {
	protocol.Target
	ctx context.Context
}

func (s stuck) Send(protocol.Message) (protocol.Reply, error) {
	<-s.ctx.Done()
	return protocol.Reply{}, s.ctx.Err()
}

func TestATargetThatOverrunsTheBudgetIsEnded(t *testing.T) {
	ctx, end := context.WithCancel(t.Context())
	defer end()
	j := job(t, checker.Options{}, isHold, settledDeals(1)...)
	j.Target = stuck{j.Target, ctx}
	got := shrink.Failure(finding.Allow(ctx, finding.Budget{Time: 50 * time.Millisecond, Overrun: end}), j)
	assert.True(t, got.TimedOut)
	assert.Same(t, j.Found, got.Result)
}
