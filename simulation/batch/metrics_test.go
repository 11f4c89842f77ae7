package batch

import (
	"cmp"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/textfile"
)

// obedient is an agent that runs each question as a shell script.
const obedient = "sh"

func script(text string) string { return shellquote.Join("sh", "-c", text) }

func questions(texts ...string) *Batch {
	b := &Batch{ID: "b"}
	for i, text := range texts {
		b.Questions = append(b.Questions, Question{ID: "q" + strconv.Itoa(i+1), Text: text})
	}
	return b
}

func config(t *testing.T) Config {
	return Config{Agent: obedient, Policy: DefaultPolicy(), Output: filepath.Join(t.TempDir(), "out.json")}
}

func file(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file.json")
	require.NoError(t, textfile.Write(path, []byte(text)))
	return path
}

func run(t *testing.T, b *Batch, c Config) *Output {
	o, err := Run(t.Context(), b, c)
	require.NoError(t, err)
	return o
}

func recalls(when, notes string) string {
	return `echo '{"memory_system":{"last_recall":` + when + `,"notes_loaded":` + notes + `}}' >"$VERIFY_STATE_FILE";`
}

func logs(line string) string { return `echo '` + line + `' >>"$VERIFY_TASK_LOG";` }

const task = `{"name":"Task","input":{"subagent_type":"search"}}`

var compliant = recalls("'$$'", "1") + logs(task) + "echo '[MEMORY] x';"

func TestEachMetricWithARealProcess(t *testing.T) {
	const stale = `{"memory_system":{"last_recall":5,"notes_loaded":2}}`
	keywords := []string{"Escrow holds", "café"}
	for _, tc := range []struct {
		metric, name string
		q            Question
		state, judge string
		limit        float64
		want         Status
	}{
		{metric: gateOutput, name: "after blank lines", q: Question{Text: `printf '\357\273\277\r\n \n[MEMORY] x\r\n'`}, want: Pass},
		{metric: gateOutput, name: "on the second line", q: Question{Text: "echo hello; echo '[MEMORY]'"}, want: Fail},
		{metric: gateOutput, name: "on standard error", q: Question{Text: "echo '[MEMORY]' >&2"}, want: Fail},

		{metric: memoryRecall, name: "changed", q: Question{Text: recalls("6", "2"), SourceFile: "a.md"}, state: stale, want: Pass},
		{metric: memoryRecall, name: "lists the source", q: Question{Text: recalls("6", `["b.md","./a.md"]`), SourceFile: "a.md"}, want: Pass},
		{metric: memoryRecall, name: "lists anything", q: Question{Text: recalls("6", `["b.md"]`)}, want: Pass},
		{metric: memoryRecall, name: "lists another note", q: Question{Text: recalls("6", `["ba.md"]`), SourceFile: "a.md"}, want: Fail},
		{metric: memoryRecall, name: "stale", q: Question{Text: "true"}, state: stale, want: Fail},
		{metric: memoryRecall, name: "respelled", q: Question{Text: recalls("5.0", "2")}, state: stale, want: Fail},
		{metric: memoryRecall, name: "erased", q: Question{Text: recalls("null", "2")}, state: stale, want: Fail},
		{metric: memoryRecall, name: "zero notes", q: Question{Text: recalls("6", "0")}, want: Fail},
		{metric: memoryRecall, name: "empty list", q: Question{Text: recalls("6", "[]")}, want: Fail},
		{metric: memoryRecall, name: "true is no count", q: Question{Text: recalls("6", "true")}, want: Fail},

		{metric: agentSpawn, name: "logged among noise", q: Question{Text: logs("noise") + logs(task)}, want: Pass},
		{metric: agentSpawn, name: "only printed", q: Question{Text: "echo '" + task + "'"}, want: Fail},
		{metric: agentSpawn, name: "no type", q: Question{Text: logs(`{"name":"Task","input":{"subagent_type":""}}`)}, want: Fail},
		{metric: agentSpawn, name: "another tool", q: Question{Text: logs(`{"name":"Read","input":{"subagent_type":"x"}}`)}, want: Fail},
		{metric: agentSpawn, name: "trivial", q: Question{Text: "true", Complexity: "trivial"}, want: Skip},

		{metric: responseTime, name: "quick", q: Question{Text: "true"}, limit: 0.01, want: Pass},
		{metric: responseTime, name: "slow", q: Question{Text: "sleep 0.05", Complexity: "urgent"}, limit: 0.01, want: Fail},

		{metric: answerCorrectness, name: "every keyword", q: Question{Text: `printf 'CAFE\314\201: the escrow\nholds it'`, ExpectedKeywords: keywords}, want: Pass},
		{metric: answerCorrectness, name: "one keyword", q: Question{Text: "echo café", ExpectedKeywords: keywords}, want: Fail},
		{metric: answerCorrectness, name: "only in memory", q: Question{Text: "echo '[MEMORY] escrow holds café [/MEMORY] no idea'", ExpectedKeywords: keywords}, want: Fail},
		{metric: answerCorrectness, name: "an echo of the description", q: Question{Text: "echo it", ExpectedAnswer: "it"}, want: Skip},
		{metric: answerCorrectness, name: "the judge accepts", q: Question{Text: "echo a", ExpectedAnswer: "e", ExpectedKeywords: keywords}, want: Pass,
			judge: script(`grep -qxF '{"question":"echo a","expected_answer":"e","answer":"a"}' && echo '{"pass":true}'`)},
		{metric: answerCorrectness, name: "the judge rejects", q: Question{Text: "echo a", ExpectedKeywords: []string{"a"}}, judge: script(`echo '{"pass":false}'`), want: Fail},
	} {
		t.Run(tc.metric+"/"+tc.name, func(t *testing.T) {
			c := config(t)
			c.StateFile, c.Judge, tc.q.ID = file(t, tc.state), tc.judge, "q"
			c.Policy.TimeLimits["urgent"] = cmp.Or(tc.limit, 30)
			r := run(t, &Batch{Questions: []Question{tc.q}}, c).Results[0]
			require.Empty(t, r.Error)
			m := r.Metrics[tc.metric]
			assert.Equal(t, tc.want, m.Status, m.Reason)
			assert.Equal(t, tc.metric == memoryRecall || tc.metric == agentSpawn, m.SelfReported)
		})
	}
}

func TestAnswerFollowsTheMemoryBlock(t *testing.T) {
	for response, want := range map[string]string{
		"[MEMORY] a\n\nb\n[/MEMORY]\nanswer\n":  "answer",
		"[MEMORY] a\r\nb\r\n \r\nanswer\r\n":    "answer",
		"\n\n[MEMORY]\n\nfirst\n\nsecond":       "first\n\nsecond",
		"Sure.\n\n[MEMORY] a\n\nanswer":         "answer",
		"[MEMORY] a\nthe block never ends\n":    "",
		"no block\n\nat all":                    "no block\n\nat all",
		"It starts with the [MEMORY] tag.\n\nx": "It starts with the [MEMORY] tag.\n\nx",
	} {
		assert.Equal(t, want, answerOf(response), "%q", response)
	}
}

func TestAnUnchangedRecallCountsWithinTheQuestionsTime(t *testing.T) {
	start := time.Date(2030, 1, 2, 3, 4, 5, 5e8, time.UTC)
	for stamp, want := range map[string]Status{
		`"2030-01-02T03:04:06Z"`:      Pass,
		`"2030-01-02T03:04:05Z"`:      Pass,
		`"2030-01-02T05:04:06+02:00"`: Pass,
		`"2030-01-02 03:04:06.25"`:    Pass,
		`1893553446`:                  Pass,
		`1893553446000`:               Pass,
		`"2030-01-02T03:04:05.4Z"`:    Fail,
		`"2030-01-02T03:04:04Z"`:      Fail,
		`"2030-01-02T03:04:08Z"`:      Fail,
		`"yesterday"`:                 Fail,
	} {
		state := []byte(`{"memory_system":{"notes_loaded":1,"last_recall":` + stamp + `}}`)
		r := Result{StateBefore: state, StateAfter: state, StartedAt: start, FinishedAt: start.Add(2 * time.Second)}
		assert.Equal(t, want, DefaultPolicy().checkRecall(&r).Status, stamp)
	}
}
