package batch

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLoadABareList(t *testing.T) {
	b, err := Load(file(t, "\uFEFF- question_id: 7\r\n  question: When?\r\n  expected_keywords: [1999, May]\r\n  source_file: null"))
	require.NoError(t, err)
	assert.Equal(t, &Batch{ID: "file", Questions: []Question{{ID: "7", Text: "When?", ExpectedKeywords: []string{"1999", "May"}}}}, b)
}

func TestBadBatches(t *testing.T) {
	for text, want := range map[string]string{
		`[{question_id: 1, question: a}, {question_id: "1", question: b}]`: `questions[1].question_id: duplicate id "1"`,
		`[{question_id: a, question: a, keywords: []}]`:                    "questions[0].keywords: unknown key; the keys are question_id, question, category",
		`[{question_id: a, question: a, expected_keywords: [""]}]`:         "empty keyword",
		`[{question_id: a, question: a, expected_keywords: a}]`:            "expected_keywords: must be a list",
		`[{question: a}]`:    "question_id: missing",
		`[{question_id: a}]`: "question: missing",
		`{batch_id: a}`:      "there are none",
		`words`:              "must be an object",
	} {
		path := file(t, text)
		_, err := Load(path)
		assert.ErrorContains(t, err, path)
		assert.ErrorContains(t, err, want)
	}
}

func TestAPolicyKeepsTheDefaultsThatItLeavesOut(t *testing.T) {
	p, err := LoadPolicy(file(t, "time_limits: {complex: 60}\nspawn_exempt: []"))
	require.NoError(t, err)
	want := DefaultPolicy()
	want.TimeLimits["complex"], want.SpawnExempt = 60, []string{}
	assert.Equal(t, want, p)
}

func TestBadPolicies(t *testing.T) {
	for text, want := range map[string]string{
		`gate_pattern: "["`:        "gate_pattern: error parsing regexp",
		`gate_pattern: ""`:         "gate_pattern: empty",
		`gate: x`:                  "gate: unknown key; the keys are gate_pattern, stale_flags",
		`skip: [speed]`:            `skip[0]: unknown metric "speed"; the metrics are gate_output`,
		`time_limits: {hard: -1}`:  "time_limits.hard: must be a positive number",
		`time_limits: {hard: 30s}`: "time_limits.hard: must be a number",
		`stale_flags: [""]`:        "must name a field",
	} {
		_, err := LoadPolicy(file(t, text))
		assert.ErrorContains(t, err, want)
	}
}

func TestOnlyAnUnpublishedSizeWarns(t *testing.T) {
	for size, want := range map[int]bool{4: true, 5: false, 25: false, 26: true, 250: false} {
		warned := false
		c := Config{Warn: func(string) { warned = true }}
		c.warnOfOddities(&Batch{Questions: make([]Question, size)})
		assert.Equal(t, want, warned, size)
	}
}
