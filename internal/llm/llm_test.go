package llm

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/llmserver"
)

type reply = llmserver.Reply

// serve gives the replies in turn, and then the last for ever.
func serve(t *testing.T, replies ...reply) *llmserver.Server {
	return llmserver.Start(t, func(r llmserver.Request) reply { return replies[min(r.Number, len(replies))-1] })
}

func open(t *testing.T, name string, options Options) *Model {
	m, err := Open(name, options)
	require.NoError(t, err)
	return m
}

func ask(t *testing.T, m *Model) (Call, error) {
	call, err := m.Ask(t.Context(), "rules", []Message{User("hello")})
	call.Seconds = 0
	return call, err
}

func inBothAPIs(t *testing.T, test func(t *testing.T, name string)) {
	for _, name := range []string{"openai:m", "anthropic:m"} {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

var patient = Options{Retries: DefaultRetries}

func TestACallOutlastsRateLimitsAndServerErrors(t *testing.T) {
	inBothAPIs(t, func(t *testing.T, name string) {
		server := serve(t, reply{Status: 429}, reply{Status: 529}, reply{Status: 500}, reply{Torn: true}, reply{Text: "hi", Reasoning: "greet them"})
		call, err := ask(t, open(t, name, patient))
		require.NoError(t, err)
		assert.Equal(t, Call{Text: "hi", Reasoning: "greet them", Stop: call.Stop, Model: "m-1", Input: 100, Output: 10, Thinking: 5, Retries: 4}, call)
		assert.Equal(t, "rules", server.Requests()[4].System)
		assert.Equal(t, "hello", server.Requests()[4].Last())
	})
}

func TestWhatNoRetryMendsHaltsAtOnce(t *testing.T) {
	inBothAPIs(t, func(t *testing.T, name string) {
		for want, failure := range map[string]reply{
			"check the model's name": {Status: 404}, "_API_KEY": {Status: 403}, "HTTP 402": {Status: 402}, "_BASE_URL": {Status: 307},
			"credit balance": {Status: 400, Text: "Your credit balance is too low."},
		} {
			server := serve(t, failure)
			_, err := ask(t, open(t, name, patient))
			require.ErrorIs(t, err, ErrUnusable)
			assert.ErrorContains(t, err, want)
			assert.Len(t, server.Requests(), 1)
		}
	})
	server := serve(t, reply{Status: 429, Code: "insufficient_quota"})
	_, err := ask(t, open(t, "openai:m", patient))
	require.ErrorIs(t, err, ErrUnusable)
	assert.Len(t, server.Requests(), 1)
}

func TestAWrongKeyIsNotRepeated(t *testing.T) {
	serve(t, reply{Text: "my key is " + llmserver.Key})
	call, err := ask(t, open(t, "anthropic:m", patient))
	require.NoError(t, err)
	assert.Equal(t, "my key is [key]", call.Text)

	t.Setenv("OPENAI_API_KEY", "sk-wrong-key")
	_, err = ask(t, open(t, "openai:m", patient))
	require.ErrorIs(t, err, ErrUnusable)
	assert.ErrorContains(t, err, "HTTP 401: Incorrect API key provided: Bearer [key]; check $OPENAI_API_KEY")
}

func TestAnEndpointThatAlwaysFailsHalts(t *testing.T) {
	server := serve(t, reply{Status: 503})
	_, err := ask(t, open(t, "openai:m", patient))
	require.ErrorIs(t, err, ErrUnusable)
	assert.Len(t, server.Requests(), hopelessStreak)

	serve(t, reply{Text: "hi"}, reply{Status: 503})
	m := open(t, "openai:m", patient)
	_, err = ask(t, m)
	require.NoError(t, err)
	call, err := ask(t, m)
	require.ErrorContains(t, err, "no answer to 9 requests")
	assert.False(t, Halts(err), "it may be this one call")
	assert.Equal(t, DefaultRetries, call.Retries)
	_, err = ask(t, m)
	assert.ErrorIs(t, err, ErrUnusable)

	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	t.Setenv("OPENAI_BASE_URL", strings.Replace(gone.URL, "//", "//me:secret@", 1))
	call, err = ask(t, open(t, "openai:m", patient))
	require.ErrorIs(t, err, ErrUnusable)
	assert.Zero(t, call.Retries)
	assert.NotContains(t, err.Error(), "secret")
}

func TestOnlyABadRequestThatIsAlwaysBadHalts(t *testing.T) {
	for text, halts := range map[string]bool{"prompt is too long": false, "unknown parameter": true} {
		server := serve(t, reply{Status: 400, Text: text})
		m := open(t, "anthropic:m", patient)
		for n := 1; n <= hopelessStreak; n++ {
			_, err := ask(t, m)
			require.ErrorContains(t, err, text)
			assert.Equal(t, halts && n == hopelessStreak, Halts(err))
		}
		assert.Len(t, server.Requests(), hopelessStreak, "none is sent again")
	}
}

func TestASlowRequestIsSentAgainAndAnInterruptedOneIsNot(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	server := llmserver.Start(t, func(r llmserver.Request) reply {
		if r.Number == 2 {
			interrupt()
		}
		<-release
		return reply{}
	})
	_, err := open(t, "openai:m", Options{Timeout: 200 * time.Millisecond, Retries: 4}).Ask(ctx, "rules", []Message{User("hello")})
	require.ErrorIs(t, err, context.Canceled)
	assert.Len(t, server.Requests(), 2)
}

func TestBackoff(t *testing.T) {
	told := func(name, value string) *http.Response {
		return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{name: {value}}}
	}
	for _, c := range []struct {
		retries  int
		response *http.Response
		want     time.Duration
	}{
		{0, nil, firstWait}, {3, nil, 8 * firstWait}, {60, nil, longestWait}, {1, told("Retry-After", "soon"), 2 * firstWait},
		{0, told("Retry-After", "7"), 7 * time.Second}, {5, told("Retry-After-Ms", "40"), 40 * time.Millisecond},
		{0, told("Retry-After", "86400"), longestToldWait},
	} {
		got := backoff(firstWait, longestWait, c.retries, c.response)
		assert.True(t, c.want <= got && got <= c.want*5/4, "%v for %v", got, c.want)
	}
}

func TestAnUnreadableAnswerIsAskedForAgainOnce(t *testing.T) {
	read := func(text string) error {
		if text != "good" {
			return errors.New("it is bad")
		}
		return nil
	}
	inBothAPIs(t, func(t *testing.T, name string) {
		for problem, bad := range map[string]reply{"it is bad": {Text: "bad"}, "cut off": {Text: "good", Truncated: true}, "withheld": {Text: "good", Refused: true}} {
			server := serve(t, bad, reply{Text: "good"}, bad)
			m := open(t, name, patient)
			calls, err := m.AskFor(t.Context(), "rules", []Message{User("hello")}, read, strings.ToUpper)
			require.NoError(t, err)
			require.Len(t, calls, 2)
			assert.Contains(t, server.Requests()[1].Last(), strings.ToUpper(problem))

			more, err := m.AskFor(t.Context(), "rules", []Message{User("hello")}, read, strings.ToUpper)
			require.ErrorIs(t, err, ErrUnreadable)
			var usage Usage
			usage.Count(append(calls, more...)...)
			assert.Equal(t, "4 calls, 440 tokens (400 in, 40 out), 3 unreadable answers", usage.String())
		}
	})
}

func TestInlineReasoningIsNoPartOfTheAnswer(t *testing.T) {
	serve(t, reply{Text: "<think>{\"messages\":[1]}</think>\nDone."})
	call, err := ask(t, open(t, "openai:m", patient))
	require.NoError(t, err)
	assert.Equal(t, []string{`{"messages":[1]}`, "Done."}, []string{call.Reasoning, call.Text})
}

func TestTheBudgetHoldsEvenWithoutCounts(t *testing.T) {
	for _, noUsage := range []bool{false, true} {
		serve(t, reply{Text: "hi", NoUsage: noUsage})
		m := open(t, "openai:m", Options{Budget: &Budget{Limit: 350}})
		var usage Usage
		call, err := ask(t, m)
		for ; err == nil && usage.Calls < 100; call, err = ask(t, m) {
			usage.Count(call)
		}
		require.ErrorIs(t, err, ErrBudget)
		assert.InDelta(t, 335, usage.Tokens(), 15)
		assert.Equal(t, noUsage, usage.Estimated)
	}
}

func TestSettings(t *testing.T) {
	server := serve(t, reply{Text: "hi"})
	t.Setenv("ANTHROPIC_BASE_URL", server.URL+"/v1/")
	_, err := ask(t, open(t, "anthropic:llama3:8b temperature=0.5 max_tokens=9 thinking.type=enabled thinking.budget_tokens=5", patient))
	require.NoError(t, err)
	assert.JSONEq(t, `{"model":"llama3:8b","temperature":0.5,"max_tokens":9,"thinking":{"type":"enabled","budget_tokens":5},
		"system":"rules","messages":[{"role":"user","content":"hello"}]}`, string(server.Requests()[0].Body))

	for name, want := range map[string]string{
		"openai:": "name is missing", "openai:m hot": `"hot" is no setting`, "openai:m stream=true": "stream can't be set",
		"openai:m api_key=x": "would go into the receipts", "openai:m 'a": "is no model",
	} {
		assert.ErrorContains(t, Check(name), want)
	}
	t.Setenv("OPENAI_BASE_URL", "localhost:8000")
	_, err = Open("openai:m", patient)
	require.ErrorContains(t, err, "$OPENAI_BASE_URL is no URL")
	t.Setenv("OPENAI_API_KEY", "two words")
	_, err = Open("openai:m", patient)
	assert.EqualError(t, err, "$OPENAI_API_KEY has a character that no key has")
}

func TestFindObject(t *testing.T) {
	for text, want := range map[string]string{
		`{"m":1}`: `{"m":1}`,
		"Use {braces}.\n```json\n{\n\"m\": 1}```": `{"m":1}`,
		`first {"m":1}, no: {"m":2} {"x":3}`:      `{"m":2}`,
		`{"why":"} {\"m\":1}","m":2}`:             `{"why":"} {\"m\":1}","m":2}`,
		`a draft {"m":1}, and then {"m":[2,}`:     "",
		`{"x":{"m":1}}`:                           "",
		strings.Repeat("{", 100_000):              "",
	} {
		found, err := FindObject(text, "m")
		if want == "" {
			assert.Error(t, err)
		} else {
			assert.Equal(t, want, found.String())
		}
	}
}
