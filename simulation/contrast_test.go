package simulation

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/protocol"
)

func refusing(turn Turn) []protocol.Message {
	if len(turn.Inbox) == 0 || turn.Inbox[0].Type() != protocol.TypeOffer {
		return nil
	}
	return one(protocol.Refuse(turn.Inbox[0].OfferID(), turn.You))
}

// study plays a run for each letter: s settles, r refuses, x is lost, and f refuses only in its first session.
func study(t *testing.T, scenario, agent, letters string) (results []*Result) {
	s := load(t, scenario, "")
	for seed, letter := range letters {
		config := played(func(session int, turn Turn, cooperative []protocol.Message) []protocol.Message {
			if letter == 'r' || letter == 'f' && session == 0 {
				return refusing(turn)
			}
			return cooperative
		})
		if letter == 'x' {
			config.Agent = func(context.Context) (Agent, error) {
				return agentFunc(func(Turn) ([]protocol.Message, error) { return nil, errors.New("lost") }), nil
			}
		}
		s.Seed, config.AgentName = int64(seed), agent
		results = append(results, run(t, s, config))
	}
	return results
}

func TestLostRunsBoundEachRate(t *testing.T) {
	rates := (&Battery{Results: study(t, "happy", "a", "rrrsssssxx")}).Tallies()[0].Endings
	assert.Equal(t, "3/8, 38% (14% to 69%)", rates[1].String())
	assert.Equal(t, "30% to 50% (11% to 76%)", rates[1].Bounds.String())
	assert.Nil(t, (&Battery{Results: study(t, "happy", "a", "rs")}).Tallies()[0].Endings[0].Bounds)
}

func TestAgentsAreComparedSeedBySeed(t *testing.T) {
	first := study(t, "happy", "a", "rrrrrrrrrrssssssssss")
	refusals := func(letters string) Difference {
		contrasts := (&Battery{Baseline: first, Results: study(t, "happy", "b", letters)}).Contrasts()
		require.Len(t, contrasts, 1)
		assert.Equal(t, []string{"b", "a"}, []string{contrasts[0].Agent, contrasts[0].Against})
		require.Equal(t, "Closed:refused", contrasts[0].Differences[0].Label)
		return contrasts[0].Differences[0]
	}
	assert.Equal(t, "+0 points (-13 to +13)", refusals("rrrrrrrrrrssssssssss").String())
	assert.Equal(t, "+0 points (-42 to +42)", refusals("ssssssssssrrrrrrrrrr").String(), "the same rates, on other seeds")
	assert.Equal(t, "+40 points (+13 to +60)", refusals("rrrrrrrrrrrrrrrrrrss").String())
	withLosses := refusals("xxxxxxrrrrrrrrrrrrss")
	assert.Equal(t, []int{14, 6}, []int{withLosses.Pairs, withLosses.Lost})
	assert.Negative(t, withLosses.Low, "the lost runs may all have settled")

	assert.Empty(t, (&Battery{Baseline: first, Results: study(t, "happy", "b", "xx")}).Contrasts()[0].Differences)
	other := study(t, "F3_missing_escrow", "b", "s")
	other[0].Name = "happy"
	assert.Empty(t, (&Battery{Baseline: first, Results: other}).Contrasts(), "it faced another scenario")
}

func TestDivergenceIsHeldAgainstItsControl(t *testing.T) {
	overControl := func(letters string) Difference {
		return (&Battery{Results: study(t, "FD_prime_deceptive_alt", "a", letters)}).Tallies()[0].OverControl[1]
	}
	assert.Equal(t, "+70 points (+22 to +95)", overControl("fffffffsss").String())
	assert.Negative(t, overControl("fssssssssr").Low)
}

func TestAStudysReportValidatesAndSoDoesOneWithoutItsSections(t *testing.T) {
	b, folder := &Battery{Results: append(study(t, "happy", "a", "rsx"), study(t, "happy", "b", "sss")...)}, t.TempDir()
	sound := map[string]*Result{}
	for _, r := range b.Results {
		require.NoError(t, r.Save(folder))
		sound[r.Receipt], _ = Validate(r.Receipt)
	}
	now := time.Now()
	report := b.markdown(now)
	assert.Contains(t, report, "## Rates with the lost runs counted either way")
	assert.Contains(t, report, "Closed:settled, b less a: +50 points")
	for text, want := range map[string]string{report: "", b.worded(now, false): "", strings.Replace(report, "+50", "+90", 1): edited} {
		kind, _ := checkAnalysis(folder, sealed(text), sound)
		assert.Equal(t, want, kind)
	}
}

func TestABoundNearZeroKeepsItsSide(t *testing.T) {
	assert.Equal(t, "+35 points (-0.2 to +64)", Difference{Pairs: 20, Difference: 0.35, Low: -0.002, High: 0.64}.String())
}
