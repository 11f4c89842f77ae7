package batch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func statuses(o *Output) (all []Status) {
	for _, r := range o.Results {
		all = append(all, r.Status)
	}
	return all
}

func TestAnErrorSpoilsOnlyItsQuestion(t *testing.T) {
	for text, cause := range map[string]string{
		"echo partial; echo oops >&2; exit 7": "the agent crashed (exit status 7): oops",
		`echo '{' >"$VERIFY_STATE_FILE"`:      "the state file, after the question",
		`echo '[]' >"$VERIFY_STATE_FILE"`:     "not a JSON object",
		`rm "$VERIFY_STATE_FILE"`:             "no such file",
		"yes":                                 "printed more than the limit",
	} {
		o := run(t, questions(compliant+text, compliant, recalls("'$$'", "1")+"echo '[MEMORY]'"), config(t))
		assert.Equal(t, []Status{Error, Pass, Fail}, statuses(o), "the last must not inherit a task log")
		assert.Contains(t, o.Results[0].Error, cause)
		assert.Len(t, o.Results[0].Metrics, 5)
		assert.Equal(t, []int{3, 1, 1, 1}, []int{o.Summary.Total, o.Summary.Passed, o.Summary.Failed, o.Summary.Errors})
	}
}

func TestATimeoutIsAnError(t *testing.T) {
	c := config(t)
	c.Timeout = 20 * time.Millisecond
	o := run(t, questions("sleep 600", "sleep 600"), c)
	assert.Equal(t, []Status{Error, Error}, statuses(o))
	assert.Equal(t, "the agent timed out after 20ms", o.Results[0].Error)
	assert.Equal(t, Fail, o.Results[0].Metrics[responseTime].Status)
}

func TestABackgroundProcessDoesNotHoldTheQuestionOpen(t *testing.T) {
	assert.Equal(t, []Status{Pass}, statuses(run(t, questions("sleep 600 &"+compliant), config(t))))
}

func TestAJudgeWithoutAVerdictIsAnError(t *testing.T) {
	for _, judge := range []string{"false", "echo yes", script(`echo '{"pass":"true"}'`)} {
		c := config(t)
		c.Judge = judge
		r := run(t, questions(compliant), c).Results[0]
		assert.Equal(t, Error, r.Status)
		assert.Contains(t, r.Error, "the judge")
	}
}

func TestAQuestionThatChecksNothingIsNoPass(t *testing.T) {
	c := config(t)
	c.Policy.Skip = MetricNames()
	assert.Equal(t, []Status{Error}, statuses(run(t, questions(compliant), c)))
}

func TestTheAgentReadsOnlyTheQuestion(t *testing.T) {
	c := config(t)
	c.Agent = "cat"
	b := &Batch{Questions: []Question{{ID: "q", Text: "two\nlines $HOME", ExpectedAnswer: "secret"}}}
	assert.Equal(t, "two\nlines $HOME", run(t, b, c).Results[0].Response)
}

func TestResume(t *testing.T) {
	b, c := questions(compliant, compliant, compliant), config(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	c.Progress = func(sofar *Output, next Question) {
		saved, err := LoadOutput(c.Output)
		require.NoError(t, err)
		assert.Len(t, saved.Results, len(sofar.Results))
		assert.False(t, saved.Complete)
		if next.ID == "q3" {
			interrupt()
		}
	}
	first, err := Run(ctx, b, c)
	require.NoError(t, err)
	require.Equal(t, []Status{Pass, Pass}, statuses(first))

	var asked []string
	c.Resume, c.Progress = true, func(_ *Output, next Question) { asked = append(asked, next.ID) }
	b.Questions[0].Text = "echo changed"
	second := run(t, b, c)
	assert.Equal(t, []string{"q1", "q3"}, asked)
	assert.Equal(t, []Status{Fail, Pass, Pass}, statuses(second))
	assert.True(t, second.Complete)
	assert.JSONEq(t, string(first.Results[1].StateAfter), string(second.Results[2].StateBefore))

	_, err = Run(t.Context(), questions(compliant), c)
	assert.ErrorContains(t, err, `has a result for "q2"`)
	b.ID = "other"
	_, err = Run(t.Context(), b, c)
	assert.ErrorContains(t, err, `the output of batch "b"`)
}

func TestResumeRefusesAnotherSetUp(t *testing.T) {
	b, first := questions(compliant), config(t)
	first.Policy.Skip = []string{agentSpawn, responseTime}
	run(t, b, first)
	written, err := os.ReadFile(first.Output)
	require.NoError(t, err)
	first.Resume, first.Progress = true, func(*Output, Question) { t.Error("a question is asked") }
	for want, change := range map[string]func(*Config){
		"came from the agent ":                            func(c *Config) { c.Agent = "false" },
		"came from a run with no judge":                   func(c *Config) { c.Judge = "false" },
		`came from a policy with gate_pattern: "^`:        func(c *Config) { c.Policy.GatePattern = "never" },
		`came from a policy with time_limits: {"default"`: func(c *Config) { c.Policy.TimeLimits = map[string]float64{anyComplexity: 1} },
	} {
		c := first
		change(&c)
		_, err := Run(t.Context(), b, c)
		require.ErrorContains(t, err, want)
		left, _ := os.ReadFile(c.Output)
		assert.Equal(t, written, left)
	}
	first.Policy.Skip = []string{responseTime, agentSpawn}
	assert.Equal(t, []Status{Pass}, statuses(run(t, b, first)))
}

func TestResumeAsksAgainWhereAResultWasEdited(t *testing.T) {
	b, c := questions(compliant, "true", "true", "exit 1", compliant, "true", "exit 1"), config(t)
	o := run(t, b, c)
	o.Results[1].Status, o.Results[2].Status, o.Results[3].Status, o.Results[4].Response = Pass, Pass, Pass, ""
	o.Results[2].Metrics = o.Results[0].Metrics
	require.NoError(t, (&recorder{path: c.Output}).save(o))
	var asked []string
	c.Resume, c.Progress = true, func(_ *Output, next Question) { asked = append(asked, next.ID) }
	assert.Equal(t, []Status{Pass, Fail, Fail, Error, Pass, Fail, Error}, statuses(run(t, b, c)))
	assert.Equal(t, []string{"q2", "q3", "q4", "q5", "q7"}, asked, "and errors are asked again")
}

func TestALargeOutputIsRewrittenOnlyAsItDoublesAndLosesNothing(t *testing.T) {
	b, c := questions(slices.Repeat([]string{strings.Repeat("a", smallOutput/2)}, 16)...), config(t)
	c.Agent = "cat"
	sizes, killed := map[int]bool{}, c
	killed.Output += ".killed"
	var output, journal []byte
	c.Progress = func(sofar *Output, _ Question) {
		saved, err := LoadOutput(c.Output)
		require.NoError(t, err)
		require.Len(t, saved.Results, len(sofar.Results))
		require.Equal(t, sofar.Summary, saved.Summary)
		output, _ = os.ReadFile(c.Output)
		journal, _ = os.ReadFile(journalOf(c.Output))
		sizes[len(output)] = true
	}
	run(t, b, c)
	assert.LessOrEqual(t, len(sizes), 5)
	assert.NoFileExists(t, journalOf(c.Output))
	whole, err := LoadOutput(c.Output)
	require.NoError(t, err)
	assert.True(t, whole.Complete)

	// What a kill during the last question leaves, with a torn line.
	leave := func(output []byte) {
		require.NoError(t, os.WriteFile(killed.Output, output, 0o600))
		require.NoError(t, os.WriteFile(journalOf(killed.Output), append(journal, `{"question_id":"q16","que`...), 0o600))
	}
	results := func(path string) int {
		o, err := LoadOutput(path)
		require.NoError(t, err)
		return len(o.Results)
	}
	leave(append(output, ' '))
	assert.Less(t, results(killed.Output), 15, "the journal continues another output")
	leave(output)
	run(t, questions("fresh"), killed)
	assert.Equal(t, []int{15, 1}, []int{results(killed.Output + ".unfinished"), results(killed.Output)})
	leave(output)
	var asked []string
	killed.Resume, killed.Progress = true, func(_ *Output, next Question) { asked = append(asked, next.ID) }
	assert.True(t, run(t, b, killed).Complete)
	assert.Equal(t, []string{"q16"}, asked)
}

func TestRegressions(t *testing.T) {
	c := config(t)
	c.Baseline = run(t, questions(compliant, compliant, "echo '[MEMORY]'", "true", "exit 1"), c)
	o := run(t, questions(compliant, "exit 1", "true", compliant, "exit 1", "true"), c)
	assert.Equal(t, []Regression{
		{QuestionID: "q2", Was: Pass, Now: Error, Reason: "the agent crashed (exit status 1)"},
		{QuestionID: "q3", Metric: gateOutput, Was: Pass, Now: Fail, Reason: "the response is empty"},
	}, o.Regressions)
}

func TestClearingKeepsTheRestOfTheText(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": {"f": true}}`:                            `{"a": {}}`,
		"{\"a\": {\n  \"f\": [1],\n  \"z\": 1.50\n}}\n": "{\"a\": {\n  \"z\": 1.50\n}}\n",
		`{"a":{"n":12345678901234567890123 , "f":{}}}`:  `{"a":{"n":12345678901234567890123}}`,
		`{"f":1,"a":{"x":"\u00e9","f":2,"y":{"f":3}}}`:  `{"f":1,"a":{"x":"\u00e9","y":{"f":3}}}`,
		`{"a":["f"],"a.f":1}`:                           `{"a":["f"],"a.f":1}`,
	} {
		assert.Equal(t, want, string(without([]byte(text), "a.f")))
	}
}

func TestFlagsAreClearedBeforeEachQuestion(t *testing.T) {
	target, c := file(t, `{"keep": 1.0, "done": true}`), config(t)
	require.NoError(t, os.Chmod(target, 0o600))
	c.StateFile, c.Policy.StaleFlags = filepath.Join(t.TempDir(), "link.json"), []string{"done", "not.there"}
	require.NoError(t, os.Symlink(target, c.StateFile))
	const show = `cat "$VERIFY_STATE_FILE";`
	o := run(t, questions(show+`printf '{"done":1,"keep":2}' >"$VERIFY_STATE_FILE"`, show), c)
	assert.Equal(t, `{"keep": 1.0}`, o.Results[0].Response)
	assert.Equal(t, `{"keep":2}`, o.Results[1].Response)
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, []any{os.FileMode(0o600), int64(len(`{"keep":2}`))}, []any{info.Mode(), info.Size()})
}

func TestAnUnreadableStateFileIsLeftAsItIs(t *testing.T) {
	c := config(t)
	c.StateFile, c.Policy.StaleFlags = file(t, `{"done": tr`), []string{"done"}
	o := run(t, questions(`cat "$VERIFY_STATE_FILE"`, "true"), c)
	assert.Equal(t, []Status{Error, Error}, statuses(o))
	assert.Equal(t, `{"done": tr`, o.Results[0].Response)
}
