package batch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dealverify/dealverify/internal/child"
)

const maxResponse = 4 << 20

// Result is the record of one question.
type Result struct {
	Question
	Status  Status            `json:"status"`
	Error   string            `json:"error,omitempty"`
	Metrics map[string]Metric `json:"metrics"`

	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at"`
	Seconds    float64   `json:"seconds"`

	Response    string           `json:"response"`
	Answer      string           `json:"answer"`
	Log         string           `json:"stderr,omitempty"` // its last lines
	StateBefore jsontext.Value   `json:"state_before"`     // with the stale flags cleared; null if unreadable
	StateAfter  jsontext.Value   `json:"state_after"`
	TaskLog     []jsontext.Value `json:"task_log"`
}

// ask puts one question to a new process of the agent.
func (c *Config) ask(ctx context.Context, q Question, stateFile, taskLog string) Result {
	r := Result{Question: q, Status: Pass, Metrics: map[string]Metric{}}
	var err error
	r.StateBefore, err = clearFlags(stateFile, c.Policy.StaleFlags)
	r.spoil("the state file, before the question", err)
	r.spoil("the task log", os.WriteFile(taskLog, nil, 0o600))

	start := time.Now()
	output, log, agentErr := child.Run(ctx, child.Job{
		Command: c.Agent, Env: []string{"VERIFY_STATE_FILE=" + stateFile, "VERIFY_TASK_LOG=" + taskLog},
		Input: []byte(q.Text), Timeout: c.timeout(q), MaxOutput: maxResponse,
	})
	r.StartedAt, r.FinishedAt, r.Seconds = start.UTC(), time.Now().UTC(), time.Since(start).Seconds()
	r.Response, r.Log = asText(output), log
	r.Answer = answerOf(r.Response)
	if agentErr != nil {
		r.spoil("", failed("the agent", agentErr, log))
	}

	r.StateAfter, err = readState(stateFile)
	r.spoil("the state file, after the question", err)
	r.TaskLog, err = readTaskLog(taskLog)
	r.spoil("the task log", err)
	c.grade(ctx, &r, agentErr)
	return r
}

func (c *Config) grade(ctx context.Context, r *Result, agentErr error) {
	checked := false
	for _, name := range MetricNames() {
		m := c.measure(ctx, name, r, agentErr)
		m.SelfReported = selfReported(name)
		r.Metrics[name], checked = m, checked || m.Status != Skip
		if m.Status == Fail && r.Status == Pass {
			r.Status = Fail
		}
	}
	if !checked && r.Status == Pass {
		r.spoil("", errors.New("every metric was skipped, so nothing was checked"))
	}
}

func (c *Config) measure(ctx context.Context, name string, r *Result, agentErr error) Metric {
	switch {
	case slices.Contains(c.Policy.Skip, name):
		return Skip.because("the policy skips it")
	case name == responseTime && errors.Is(agentErr, child.ErrTimeout):
		return Fail.because("the agent %s", agentErr)
	case agentErr != nil:
		return Skip.because("the agent did not finish its response")
	case name == gateOutput:
		return c.Policy.checkGate(r)
	case name == memoryRecall:
		return c.Policy.checkRecall(r)
	case name == agentSpawn:
		return c.Policy.checkSpawn(r)
	case name == responseTime:
		return c.Policy.checkTime(r)
	case c.Judge == "":
		return explainEmptyAnswer(checkKeywords(r), r)
	}
	m, err := c.askJudge(ctx, r)
	if err != nil {
		r.spoil("", err)
		return Skip.because("the judge gave no verdict")
	}
	return explainEmptyAnswer(m, r)
}

// spoil makes the question an ERROR if there is an error, and keeps the first cause.
func (r *Result) spoil(where string, err error) {
	if err != nil && r.Status != Error {
		r.Status, r.Error = Error, strings.TrimPrefix(where+": "+err.Error(), ": ")
	}
}

// failed adds the last line of a command's log, where most programs say what went wrong.
func failed(who string, err error, log string) error {
	if log == "" {
		return fmt.Errorf("%s %w", who, err)
	}
	return fmt.Errorf("%s %w: %s", who, err, log[strings.LastIndexByte(log, '\n')+1:])
}

func asText(output []byte) string {
	return strings.TrimPrefix(strings.ToValidUTF8(string(output), "\uFFFD"), "\uFEFF")
}
