package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dealverify/dealverify/internal/child"
	"github.com/dealverify/dealverify/internal/llm"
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
	Log         string           `json:"stderr,omitempty"` // its last MiB
	StateBefore jsontext.Value   `json:"state_before"`     // with the stale flags cleared; null if unreadable
	StateAfter  jsontext.Value   `json:"state_after"`
	TaskLog     []jsontext.Value `json:"task_log"`

	Calls      []llm.Call `json:"calls,omitempty"` // those to a model, or a command's attempt that crashed
	JudgeCalls []llm.Call `json:"judge_calls,omitempty"`
}

// ask puts one question to the agent, and grades the response. The error says that no other question will fare better.
func (b *running) ask(ctx context.Context, q Question, state scratchState) (Result, error) {
	var r Result
	var agentErr error
	if b.model != nil {
		r, agentErr = b.askModel(ctx, q)
	} else {
		r, agentErr = b.askCommand(ctx, q, state)
	}
	if llm.Halts(agentErr) {
		return r, agentErr
	}
	r.Answer = answerOf(r.Response)
	err := b.grade(ctx, &r, agentErr)
	return r, cmp.Or(ctx.Err(), err) // an interruption is not the agent's fault
}

func newResult(q Question) Result {
	return Result{Question: q, Status: Pass, Metrics: map[string]Metric{}}
}

// askCommand gives a command that crashed one fresh attempt.
func (c *Config) askCommand(ctx context.Context, q Question, state scratchState) (Result, error) {
	r, err := c.askProcess(ctx, q, state)
	if !errors.Is(err, child.ErrCrashed) || ctx.Err() != nil {
		return r, err
	}
	crashed := llm.Call{Text: r.Response, Error: failed("the agent", err, child.LastLines(r.Log)).Error(), Retries: 1}
	r, err = c.askProcess(ctx, q, state)
	r.Calls = []llm.Call{crashed}
	return r, err
}

// askProcess puts the question to a new process of the agent.
func (c *Config) askProcess(ctx context.Context, q Question, state scratchState) (Result, error) {
	r := newResult(q)
	if state.start != nil {
		r.spoil("the state file, before the question", os.WriteFile(state.file, state.start, 0o600))
	}
	var err error
	r.StateBefore, err = clearFlags(state.file, c.Policy.StaleFlags)
	r.spoil("the state file, before the question", err)
	r.spoil("the task log", os.WriteFile(state.taskLog, nil, 0o600))

	start := time.Now()
	output, log, agentErr := child.Run(ctx, child.Job{
		Command: c.Agent, Env: []string{"VERIFY_STATE_FILE=" + state.file, "VERIFY_TASK_LOG=" + state.taskLog},
		Input: []byte(q.Text), Timeout: c.timeout(q), MaxOutput: maxResponse, WholeLog: true,
	})
	r.StartedAt, r.FinishedAt, r.Seconds = start.UTC(), time.Now().UTC(), time.Since(start).Seconds()
	r.Response, r.Log = asText(output), llm.Redact(strings.TrimSpace(log))
	if agentErr != nil {
		r.spoil("", failed("the agent", agentErr, child.LastLines(r.Log)))
	}

	r.StateAfter, err = readState(state.file)
	r.spoil("the state file, after the question", err)
	r.TaskLog, err = readTaskLog(state.taskLog)
	r.spoil("the task log", err)
	r.StateBefore, r.StateAfter = withoutKeys(r.StateBefore), withoutKeys(r.StateAfter)
	return r, agentErr
}

func (b *running) grade(ctx context.Context, r *Result, agentErr error) error {
	checked := false
	for _, name := range MetricNames() {
		m, needsJudge := b.measure(name, r, agentErr)
		if needsJudge {
			verdict, err := b.askJudge(ctx, r)
			if llm.Halts(err) {
				return err
			}
			m = explainEmptyAnswer(verdict, r)
			r.spoil("", err)
		}
		m.SelfReported = selfReported(name)
		r.Metrics[name], checked = m, checked || m.Status != Skip
		if m.Status == Fail && r.Status == Pass {
			r.Status = Fail
		}
	}
	if !checked && r.Status == Pass {
		r.spoil("", errors.New("every metric was skipped, so nothing was checked"))
	}
	return nil
}

// measure gives a metric's outcome, unless that is the judge's to give.
func (c *Config) measure(name string, r *Result, agentErr error) (_ Metric, needsJudge bool) {
	switch {
	case slices.Contains(c.Policy.Skip, name):
		return Skip.because("the policy skips it"), false
	case name == responseTime && errors.Is(agentErr, child.ErrTimeout):
		return Fail.because("the agent %s", agentErr), false
	case agentErr != nil:
		return Skip.because("the agent did not finish its response"), false
	case selfReported(name) && llm.IsModel(c.Agent):
		return Skip.because("a model behind an API has no state file and no task log"), false
	case name == gateOutput:
		return c.Policy.checkGate(r), false
	case name == memoryRecall:
		return c.Policy.checkRecall(r), false
	case name == agentSpawn:
		return c.Policy.checkSpawn(r), false
	case name == responseTime:
		return c.Policy.checkTime(r), false
	}
	return explainEmptyAnswer(checkKeywords(r), r), c.Judge != ""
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
	return llm.Redact(strings.TrimPrefix(strings.ToValidUTF8(string(output), "\uFFFD"), "\uFEFF"))
}

func (r *Result) usage() (u llm.Usage) {
	u.Count(slices.Concat(r.Calls, r.JudgeCalls)...)
	return u
}
