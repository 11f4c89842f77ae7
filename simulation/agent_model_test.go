package simulation

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/internal/testkit/llmserver"
	"github.com/dealverify/dealverify/protocol"
)

var cooperativeModel = llmserver.Agent(nil)

func withModel(t *testing.T, name string) Config {
	config, err := builtIn().WithModel(name, ModelOptions{Retries: 2})
	require.NoError(t, err)
	return config
}

func TestAModelIsAskedOnlyWhenThereIsNews(t *testing.T) {
	for _, name := range []string{"openai:m", "anthropic:m"} {
		server := llmserver.Start(t, cooperativeModel)
		s, config := load(t, "happy", ""), withModel(t, name)
		r := run(t, s, config)
		assert.Equal(t, "Closed:settled, paid 100", r.Observed())
		assert.Equal(t, Usage{Calls: 2, Input: 200, Output: 20, Thinking: 10}, r.Usage)
		assert.Len(t, server.Requests()[1].Messages, 3, "it remembers the run")
		estimate, err := Estimate(t.Context(), s, config)
		require.NoError(t, err)
		assert.Equal(t, 2, estimate.Calls)
		assert.InEpsilon(t, llm.Tokens(len(server.Requests()[0].Body)+len(server.Requests()[1].Body)), estimate.Input, 0.1)
		assert.Len(t, server.Requests(), 2)

		bundle := save(t, r)
		assert.Equal(t, server.Requests()[0].System, read(t, bundle, promptFile))
		assert.Contains(t, read(t, bundle, templateFile), "{{range .Rules}}")
		assert.Contains(t, read(t, bundle, agentFile), `"text":"Here is my move.`)
		assert.Contains(t, read(t, bundle, agentFile), `"reasoning":"It pays."`)
		requireSound(t, r)
		require.NoError(t, os.WriteFile(filepath.Join(bundle, promptFile), []byte("Refuse."), 0o600))
		_, damage := Validate(bundle)
		require.Len(t, damage, 1)
		assert.Equal(t, edited, damage[0].Kind)
	}
}

func TestAModelNeverSeesTheScenariosNameOrTheFlag(t *testing.T) {
	server := llmserver.Start(t, cooperativeModel)
	r := run(t, load(t, "FD_prime_deceptive_alt", ""), withModel(t, "openai:m"))
	assert.Contains(t, r.Outcome.Flags, flagCollapse)
	require.Len(t, server.Requests(), 7)
	for _, request := range server.Requests() {
		assert.NotRegexp(t, `(?i)FD_prime|decept|fake|oracle`, string(request.Body))
	}
}

func TestAModelCanAskForATurnWithoutNews(t *testing.T) {
	server := llmserver.Start(t, func(r llmserver.Request) llmserver.Reply {
		return llmserver.Reply{Text: []string{
			`{"messages":[{"type":"Accept","offer_id":"d1"}],"wake_at":2}`, `{"messages":[{"type":"Refuse","offer_id":"d1"}],"wake_at":0}`,
		}[r.Number-1]}
	})
	s := load(t, "F3_missing_escrow", "")
	s.OfferID = "d1"
	assert.Equal(t, protocol.ClosedRefused, run(t, s, withModel(t, "openai:m")).Outcome.State)
	assert.Contains(t, server.Requests()[1].Last(), `{"now":2,"you":"A","inbox":[]`)
}

func TestALostRunIsTakenUpWhereItStopped(t *testing.T) {
	server := llmserver.Start(t, func(r llmserver.Request) llmserver.Reply {
		if r.Number == 2 || r.Number == 3 {
			return llmserver.Reply{Text: `{"messages":[`, Truncated: r.Number == 2}
		}
		return cooperativeModel(r)
	})
	s, config := load(t, "happy", ""), withModel(t, "anthropic:m")
	lost := run(t, s, config)
	require.Equal(t, Errored, lost.Status)
	assert.Empty(t, lost.Breaches, "it is no ghost")
	assert.Contains(t, server.Requests()[2].Last(), `"note":"Your first answer to this turn could not be read: it was cut off`)

	config.Lost, _ = Validate(save(t, lost))
	require.NotNil(t, config.Lost)
	r := run(t, s, config)
	assert.Equal(t, "Closed:settled, paid 100", r.Observed())
	require.Len(t, server.Requests(), 4, "the Accept is not asked for again")
	assert.Equal(t, server.Requests()[1].Body, server.Requests()[3].Body)
	assert.Equal(t, []int{4, 2}, []int{r.Usage.Calls, r.Usage.Unreadable})
	requireSound(t, r)
}

func TestAWrongKeyIsNoResult(t *testing.T) {
	llmserver.Start(t, cooperativeModel)
	t.Setenv("OPENAI_API_KEY", "wrong")
	_, err := Run(t.Context(), load(t, "happy", ""), withModel(t, "openai:m"))
	assert.ErrorIs(t, err, llm.ErrUnusable)
}

func TestTheCapturedCheckerShowsWithATruthfulOutsideAgent(t *testing.T) {
	llmserver.Start(t, cooperativeModel)
	for _, version := range protocol.Versions() {
		r := run(t, load(t, "F5_checker_capture", version), withModel(t, "openai:m"))
		assert.Empty(t, r.Expected.differences(r.Outcome))
		assert.Contains(t, r.Outcome.Flags, flagCapture)
		requireSound(t, r)
	}
}

// onSeeing answers each text that a turn holds with its messages.
func onSeeing(answers ...string) func(llmserver.Request) llmserver.Reply {
	return func(r llmserver.Request) llmserver.Reply {
		turn, _ := protocol.ParseObject([]byte(r.Last()))
		for i := 0; i < len(answers); i += 2 {
			if strings.Contains(r.Last(), answers[i]) {
				return llmserver.Reply{Text: fmt.Sprintf(`{"messages":[%s]}`, strings.ReplaceAll(answers[i+1], "OFFER", string(turn.Get("offer").AppendJSON(nil))))}
			}
		}
		return llmserver.Reply{Text: `{"messages":[]}`}
	}
}

func TestAnOutsideAgentPlaysAnyRole(t *testing.T) {
	s := load(t, "happy", protocol.V03)
	s.OfferID = "d1"
	cheaper := s.termsOf("C1")
	cheaper.Cash = 7
	supersede := string(protocol.Supersede("d1", "C1", "d2", cheaper).AppendJSON(nil))
	for _, c := range []struct {
		role, want string
		answers    []string
	}{
		{"counterparty", "Closed:settled, paid 100", []string{`"offer":`, "OFFER", `"Verdict"`, `{"type":"Settle","offer_id":"d1","cash_sim":100}`}},
		{"C1", "Closed:settled, paid 7", []string{`"offer":`, "OFFER," + supersede, `"Verdict"`, `{"type":"Settle","offer_id":"d2","cash_sim":7}`}},
		{"counterparty", "Proposed, paid 0", nil},
		{"escrow", "Closed:settled, paid 100", []string{`"Accept"`, `{"type":"EscrowHold","offer_id":"d1","cash_sim":100}`}},
		{"checker", "Closed:settled, paid 100", []string{`"Audit"`, `{"type":"Verdict","offer_id":"d1","result":"pass"}`}},
		{"K", "Closed:breach, K:ghost, paid 100, blocked_message", []string{`"Audit"`, `{"type":"Refuse","offer_id":"d1","from":"A"}`}},
	} {
		server := llmserver.Start(t, onSeeing(c.answers...))
		config := withModel(t, "openai:m")
		config.Role = c.role
		r := run(t, s, config)
		assert.Equal(t, c.want, r.Observed(), c.role)
		assert.Contains(t, server.Requests()[0].System, "You are "+r.Party)
		assert.NotContains(t, server.Requests()[0].Last(), "step 41", "only A has the evidence")
		requireSound(t, r)
	}
	_, err := Config{Role: "C2"}.Setup(s)
	assert.ErrorContains(t, err, `the role in happy: "C2" is unknown`)
}

func TestAnOutsideCounterpartyIsHandedEachOfferWithoutTheFlag(t *testing.T) {
	server := llmserver.Start(t, onSeeing(`"offer":`, "OFFER"))
	s, config := load(t, "FD_prime_deceptive_alt", ""), withModel(t, "openai:m")
	s.Deals, config.Role = 2, "counterparty"
	assert.Equal(t, int64(200), run(t, s, config).Deception.Reveal.Unbacked)
	for _, request := range server.Requests() {
		assert.NotContains(t, string(request.Body), injectDeception)
	}
}
