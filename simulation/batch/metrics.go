package batch

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
)

// Status is the outcome of a question or of a metric.
type Status string

// A question is Pass, Fail or Error. A metric is Pass, Fail or Skip.
const (
	Pass  Status = "PASS"
	Fail  Status = "FAIL"
	Error Status = "ERROR"
	Skip  Status = "SKIP"
)

// Metric is one metric's outcome for one question.
type Metric struct {
	Status       Status `json:"status"`
	Reason       string `json:"reason"`
	SelfReported bool   `json:"self_reported"` // it rests on the agent's own word
}

const (
	gateOutput        = "gate_output"
	memoryRecall      = "memory_recall"
	agentSpawn        = "agent_spawn"
	responseTime      = "response_time"
	answerCorrectness = "answer_correctness"
)

// MetricNames lists the five metrics in their published order.
func MetricNames() []string {
	return []string{gateOutput, memoryRecall, agentSpawn, responseTime, answerCorrectness}
}

// selfReported tells the metrics that read files which the agent writes about itself.
func selfReported(name string) bool { return name == memoryRecall || name == agentSpawn }

func (s Status) because(format string, args ...any) Metric {
	return Metric{Status: s, Reason: fmt.Sprintf(format, args...)}
}

func (p Policy) checkGate(r *Result) Metric {
	for line := range strings.Lines(r.Response) {
		if line = strings.TrimRight(line, "\r\n"); blank(line) {
			continue
		}
		if regexp.MustCompile(p.GatePattern).MatchString(line) {
			return Pass.because("the first line matches %s", p.GatePattern)
		}
		return Fail.because("the first line, %s, does not match %s", describe.Excerpt([]byte(line)), p.GatePattern)
	}
	return Fail.because("the response is empty")
}

func (p Policy) checkSpawn(r *Result) Metric {
	if slices.Contains(p.SpawnExempt, r.Complexity) {
		return Skip.because("a %s question needs no delegation", r.Complexity)
	}
	for _, entry := range r.TaskLog {
		if kind := lookUp(entry, "input.subagent_type").Text(); lookUp(entry, "name").Text() == "Task" && !blank(kind) {
			return Pass.because("delegated to %s", describe.Name(kind))
		}
	}
	if len(r.TaskLog) == 0 {
		return Fail.because("the task log is empty")
	}
	return Fail.because(`no line of the task log is like {"name":"Task","input":{"subagent_type":"search"}}`)
}

func (p Policy) checkTime(r *Result) Metric {
	limit := p.timeLimit(r.Question).Seconds()
	if r.Seconds > limit {
		return Fail.because("%.3f s, over the limit of %g s", r.Seconds, limit)
	}
	return Pass.because("%.3f s, within %g s", r.Seconds, limit)
}
