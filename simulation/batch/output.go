package batch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/internal/textfile"
)

const outputFormat = 1

// Output is the output file.
type Output struct {
	Format      int    `json:"format"`
	BatchID     string `json:"batch_id"`
	Complete    bool   `json:"complete"` // every question has a result
	Agent       string `json:"agent"`
	Judge       string `json:"judge,omitempty"`
	Prompt      string `json:"prompt,omitempty"` // what a model was told
	JudgePrompt string `json:"judge_prompt,omitempty"`
	Policy      Policy `json:"policy"`

	StartedAt     time.Time      `json:"started_at,omitzero"`
	FinishedAt    time.Time      `json:"finished_at,omitzero"`    // of the latest question
	Seconds       float64        `json:"seconds"`                 // without the pauses before a resume
	BaselineState jsontext.Value `json:"baseline_state,omitzero"` // the agent's, before the first question and with no flag cleared

	Summary     Summary      `json:"summary"`
	Regressions []Regression `json:"regressions,omitzero"` // nil without a baseline
	Results     []Result     `json:"results"`
}

// Summary counts the results. Total is the batch's size, asked or not.
type Summary struct {
	// Ungraded counts the questions that passed although their answers were not checked for correctness.
	Ungraded int              `json:"correctness_not_checked"`
	Total    int              `json:"total"`
	Passed   int              `json:"passed"`
	Failed   int              `json:"failed"`
	Errors   int              `json:"errors"`
	Metrics  map[string]Tally `json:"metrics"`
	Usage    llm.Usage        `json:"usage,omitzero"` // of the agent and the judge, if they are models
}

// Tally counts one metric's outcomes.
type Tally struct {
	Passed       int  `json:"passed"`
	Failed       int  `json:"failed"`
	Skipped      int  `json:"skipped"`
	SelfReported bool `json:"self_reported"` // it rests on the agent's own word
}

// Regression is something that was better in the baseline.
type Regression struct {
	QuestionID string `json:"question_id"`
	Metric     string `json:"metric,omitempty"` // empty if the whole question is now an ERROR
	Was        Status `json:"was"`
	Now        Status `json:"now"`
	Reason     string `json:"reason"`
}

// LoadOutput reads the output file of an earlier run, with the journal that a kill may have left beside it.
func LoadOutput(path string) (*Output, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var o Output
	checksum := sha256.New()
	err = json.UnmarshalRead(textfile.UTF8(io.TeeReader(textfile.Finite(f), checksum)), &o) // not textfile.Load: a full run may pass its limit on size
	switch {
	case err == nil && o.Results == nil:
		err = errors.New("it has no results")
	case err == nil && o.Format > outputFormat:
		return nil, fmt.Errorf("%s: format %d is newer than this program's, %d", path, o.Format, outputFormat)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: not the output of a batch: %w", path, err)
	}
	later, err := readJournal(path, checksum.Sum(nil))
	if err != nil {
		return nil, err
	}
	for _, r := range later {
		o.insert(len(o.Results), r)
		if !o.FinishedAt.IsZero() && r.FinishedAt.After(o.FinishedAt) {
			o.FinishedAt, o.Seconds = r.FinishedAt, o.Seconds+r.FinishedAt.Sub(o.FinishedAt).Seconds()
		}
	}
	return &o, nil
}

// byID indexes the results by their questions' ids.
func (o *Output) byID() map[string]*Result {
	index := make(map[string]*Result, len(o.Results))
	for i := range slices.Backward(o.Results) {
		index[o.Results[i].ID] = &o.Results[i]
	}
	return index
}

// unanswered lists the questions that have no result.
func (o *Output) unanswered(b *Batch) []Question {
	results := o.byID()
	return slices.DeleteFunc(slices.Clone(b.Questions), func(q Question) bool { return results[q.ID] != nil })
}

// insert adds a result at a position, and counts it.
func (o *Output) insert(i int, r Result) {
	o.Results = slices.Insert(o.Results, i, r)
	o.Complete = len(o.Results) == o.Summary.Total
	o.Summary.count(r)
}

func newSummary(total int) Summary {
	s := Summary{Total: total, Metrics: map[string]Tally{}}
	for _, name := range MetricNames() {
		s.Metrics[name] = Tally{SelfReported: selfReported(name)}
	}
	return s
}

func (s *Summary) count(r Result) {
	countOne := func(status Status, passed, failed, other *int) {
		switch status {
		case Pass:
			*passed++
		case Fail:
			*failed++
		default:
			*other++
		}
	}
	countOne(r.Status, &s.Passed, &s.Failed, &s.Errors)
	if r.Status == Pass && r.Metrics[answerCorrectness].Status == Skip {
		s.Ungraded++
	}
	if usage := r.usage(); usage.Tokens() > 0 {
		s.Usage.Add(usage)
	}
	for name, tally := range s.Metrics {
		countOne(r.Metrics[name].Status, &tally.Passed, &tally.Failed, &tally.Skipped)
		s.Metrics[name] = tally
	}
}

// regressions compares metric by metric, so that a question that already failed can still get worse.
func regressions(results []Result, baseline *Output) []Regression {
	found, earlier := []Regression{}, baseline.byID()
	for _, now := range results {
		was := earlier[now.ID]
		if was == nil {
			continue
		}
		if now.Status == Error && was.Status != Error {
			found = append(found, Regression{QuestionID: now.ID, Was: was.Status, Now: Error, Reason: now.Error})
			continue
		}
		for _, name := range MetricNames() {
			before := was.Metrics[name].Status
			if m := now.Metrics[name]; m.Status == Fail && (before == Pass || was.Status == Pass) {
				found = append(found, Regression{QuestionID: now.ID, Metric: name, Was: before, Now: Fail, Reason: m.Reason})
			}
		}
	}
	return found
}
