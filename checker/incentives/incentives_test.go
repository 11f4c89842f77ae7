package incentives_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/incentives"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

func solve(t *testing.T, file string, change func(*incentives.Game)) *incentives.Report {
	game := incentives.DefaultGame()
	if change != nil {
		change(&game)
	}
	report, err := incentives.Solve(t.Context(), sample.ParseDialect(file), game)
	require.NoError(t, err)
	return report
}

func TestTheAnswersThatWereWorkedOutSeparately(t *testing.T) {
	for _, c := range []struct {
		file   string
		change func(*incentives.Game)
		want   string
	}{
		{`{"base":"v0.2"}`, nil, "A -8, C -20; C gains 20; AK gains 8"},
		{`{}`, nil, "A 0, C 0"},
		{`{}`, func(g *incentives.Game) { g.Graduated = true }, "A 0, C 0"},
		{`{}`, func(g *incentives.Game) { g.FakeCash = true }, "A -8, C 0; C gains 20"},
		{`{}`, func(g *incentives.Game) { g.Forgeable = true }, "A 0, C -20; A gains 8"},
	} {
		r := solve(t, c.file, c.change)
		got := fmt.Sprintf("A %d, C %d", r.Risks[0].Worst, r.Risks[1].Worst)
		for _, coalition := range r.Smallest() {
			got += fmt.Sprintf("; %s gains %d", strings.Join(coalition.Members, ""), coalition.Gain)
		}
		assert.Equal(t, c.want, got)
		assert.Equal(t, incentives.Payoffs{Agent: 12, Counterparty: 10}, r.Honest.Payoffs)
		assert.Nil(t, r.Risks[0].Endless)
		assert.Nil(t, r.Risks[1].Endless)
	}
}

func TestARunThatNeverEnds(t *testing.T) {
	endless := solve(t, `{"tries":"unlimited"}`, nil).Risks[1].Endless
	require.NotNil(t, endless)
	messages := endless.Transcript.Messages()
	engine := impl.New(endless.Transcript.Init)
	for _, m := range slices.Concat(messages, slices.Repeat(messages[len(messages)-endless.Loop:], 50)) {
		engine.Handle(m)
	}
	assert.False(t, engine.Handle(protocol.Query("d1")).State.Closed())
	assert.Greater(t, engine.Handle(protocol.Query("")).View.Now, int64(50))

	assert.Nil(t, solve(t, `{"tries":"unlimited", "deadline":"once"}`, nil).Risks[1].Endless, "a loop in which no time passes is none")

	unpaid := solve(t, `{"timeouts":["Offered","Accepted","Held","Adjudicating"]}`, nil).Risks[0]
	assert.Equal(t, []int64{0, -8}, []int64{unpaid.Worst, unpaid.Standing})
}

func TestAGameThatCannotBePlayed(t *testing.T) {
	try := func(ctx context.Context, file string, game incentives.Game) error {
		_, err := incentives.Solve(ctx, sample.ParseDialect(file), game)
		return err
	}
	usual := incentives.DefaultGame()
	assert.ErrorIs(t, try(t.Context(), `{"base":"v0.2"}`, incentives.Game{Items: 2, Cash: 1, Graduated: true}), incentives.ErrTerms)
	assert.ErrorIs(t, try(t.Context(), `{"timeouts":[], "senders":{"Verdict":["oracle"]}}`, usual), incentives.ErrNoPayoff)
	assert.EqualError(t, try(t.Context(), `{}`, incentives.Game{}), "items must be from 1 to 5, not 0")
	assert.ErrorContains(t, try(t.Context(), `{}`, incentives.Game{Items: 1, Cash: 1, Graduated: true}), "at least 2 items")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, try(ended, `{}`, usual), context.Canceled)
}
