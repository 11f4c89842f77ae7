package batch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/internal/testkit/llmserver"
)

// parrot repeats the question, and as a judge passes all but bananas.
func parrot(r llmserver.Request) llmserver.Reply {
	switch {
	case r.Model != "judge":
		return llmserver.Reply{Text: "[MEMORY] notes [/MEMORY]\n" + r.Last(), Reasoning: "easy"}
	case strings.Contains(r.Last(), "Bananas"):
		return llmserver.Reply{Text: `No. {"pass":false,"reason":"fruit"}`}
	case strings.Contains(r.Last(), "Riddle"):
		return llmserver.Reply{Text: `{"pass":"perhaps"}`}
	}
	return llmserver.Reply{Text: `{"pass":true}`}
}

func modelConfig(t *testing.T) Config {
	c := config(t)
	c.Agent, c.Judge, c.Retries = "openai:m", "anthropic:judge", llm.DefaultRetries
	return c
}

func TestModelsAnswerAndJudge(t *testing.T) {
	server := llmserver.Start(t, llmserver.RateLimited(0.3, parrot))
	b, c := questions("The escrow.", "Bananas.", "Riddle."), modelConfig(t)
	estimate, left, err := Estimate(b, c)
	require.NoError(t, err)
	assert.Equal(t, []int{6, 3, 0}, []int{estimate.Calls, left, len(server.Requests())})

	o := run(t, b, c)
	assert.Equal(t, []Status{Pass, Fail, Error}, statuses(o))
	assert.Equal(t, "fruit", o.Results[1].Metrics[answerCorrectness].Reason)
	assert.Equal(t, Skip, o.Results[0].Metrics[memoryRecall].Status)
	assert.Equal(t, "easy", o.Results[0].Calls[0].Reasoning)
	assert.Equal(t, server.Requests()[0].System, o.Prompt)
	assert.Equal(t, llm.Usage{Calls: 7, Input: 700, Output: 70, Thinking: 12, Retries: len(server.Requests()) - 7, Unreadable: 2}, o.Summary.Usage)
	assert.Positive(t, o.Summary.Usage.Retries)

	c.Resume, c.Prompt = true, "Be terse."
	_, err = Run(t.Context(), b, c)
	assert.ErrorContains(t, err, "another prompt")
}

func TestAWrongKeyStopsTheBatch(t *testing.T) {
	for _, variable := range []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY"} {
		server := llmserver.Start(t, parrot)
		t.Setenv(variable, "wrong")
		o, err := Run(t.Context(), questions("a", "b", "c"), modelConfig(t))
		require.ErrorContains(t, err, "check $"+variable)
		assert.Empty(t, o.Results)
		assert.LessOrEqual(t, len(server.Requests()), 2)
	}
}

func TestTheBudgetEndsABatchThatResumeFinishes(t *testing.T) {
	llmserver.Start(t, parrot)
	b, c := questions("a", "b", "c", "d", "e"), modelConfig(t)
	c.TokenBudget, c.Jobs = 700, 4
	first := run(t, b, c)
	assert.Equal(t, []any{false, 660}, []any{first.Complete, first.Summary.Usage.Tokens()})
	c.Resume, c.TokenBudget = true, 1100
	second := run(t, b, c)
	assert.True(t, second.Complete)
	assert.True(t, first.StartedAt.Equal(second.StartedAt))
	assert.Greater(t, second.Seconds, first.Seconds)
}

func TestJobsAskAtOnceAndKeepTheOrder(t *testing.T) {
	texts := []string{"a", "b", "c", "d"}
	var together sync.WaitGroup
	together.Add(len(texts))
	llmserver.Start(t, func(r llmserver.Request) llmserver.Reply {
		together.Done()
		together.Wait()
		return parrot(r)
	})
	c := modelConfig(t)
	c.Judge, c.Jobs = "", len(texts)
	o := run(t, questions(texts...), c)
	assert.True(t, slices.EqualFunc(o.Results, texts, func(r Result, text string) bool { return r.Answer == text }))
	assert.Equal(t, len(texts), o.Summary.Ungraded)

	c.Agent = obedient
	for _, r := range run(t, questions(compliant, compliant, compliant, compliant, compliant), c).Results {
		assert.Equal(t, Pass, r.Status)
		assert.JSONEq(t, emptyState, string(r.StateBefore))
	}
	c.StateFile = file(t, "{}")
	_, err := Run(t.Context(), questions("a"), c)
	assert.ErrorContains(t, err, "can't share a state file")
}

func TestACommandThatCrashedGetsAFreshAttempt(t *testing.T) {
	once := func() string {
		mark := filepath.Join(t.TempDir(), "crashed")
		return "[ -e " + mark + " ] || { touch " + mark + `; echo '{' >"${VERIFY_STATE_FILE:-/dev/null}"; echo oops >&2; exit 1; }; `
	}
	c := config(t)
	c.Judge = script(once() + `echo '{"pass":true}'`)
	r := run(t, questions(once()+compliant), c).Results[0]
	assert.Equal(t, Pass, r.Status)
	assert.Equal(t, "the agent crashed (exit status 1): oops", r.Calls[0].Error)
	assert.Equal(t, 2, r.usage().Retries)
}

func TestTheOutputHasTheTimerTheSnapshotAndNoKey(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "sk-not-for-files")
	c := config(t)
	c.StateFile, c.Policy.StaleFlags = file(t, `{"stale":true}`), []string{"stale"}
	o := run(t, questions(`seq 99 >&2; env | tee "$VERIFY_TASK_LOG" >&2; env; echo '{"k":"'$ANTHROPIC_API_KEY'"}' >"$VERIFY_STATE_FILE"`, "true"), c)
	assert.JSONEq(t, `{"stale":true}`, string(o.BaselineState))
	assert.GreaterOrEqual(t, o.Seconds, o.Results[0].Seconds+o.Results[1].Seconds)
	assert.True(t, o.StartedAt.Before(o.Results[0].StartedAt) && o.FinishedAt.After(o.Results[1].StartedAt))
	assert.True(t, strings.HasPrefix(o.Results[0].Log, "1\n2\n"))
	written, err := os.ReadFile(c.Output)
	require.NoError(t, err)
	assert.NotContains(t, string(written), "sk-not")
}

func TestAnOutputWithoutATimerResumes(t *testing.T) {
	b, c := questions("true", "true"), config(t)
	old := run(t, b, c)
	old.StartedAt, old.FinishedAt, old.Seconds, old.BaselineState = time.Time{}, time.Time{}, 0, nil
	require.NoError(t, (&recorder{path: c.Output}).save(old))
	c.Resume = true
	o := run(t, b, c)
	assert.Equal(t, old.Results[0].Seconds+old.Results[1].Seconds, o.Seconds)
	assert.Nil(t, o.BaselineState)
}
