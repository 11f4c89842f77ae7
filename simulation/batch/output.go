package batch

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dealverify/dealverify/internal/textfile"
)

const outputFormat = 1

// Output is the output file.
type Output struct {
	Format      int          `json:"format"`
	BatchID     string       `json:"batch_id"`
	Complete    bool         `json:"complete"` // every question has a result
	Agent       string       `json:"agent"`
	Judge       string       `json:"judge,omitempty"`
	Policy      Policy       `json:"policy"`
	Summary     Summary      `json:"summary"`
	Regressions []Regression `json:"regressions,omitzero"` // nil without a baseline
	Results     []Result     `json:"results"`
}

// Summary counts the results. Total is the batch's size, asked or not.
type Summary struct {
	Total   int              `json:"total"`
	Passed  int              `json:"passed"`
	Failed  int              `json:"failed"`
	Errors  int              `json:"errors"`
	Metrics map[string]Tally `json:"metrics"`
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

// LoadOutput reads the output file of an earlier run.
func LoadOutput(path string) (*Output, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var o Output
	err = json.UnmarshalRead(textfile.UTF8(textfile.Finite(f)), &o) // not textfile.Load: a full run may pass its limit on size
	switch {
	case err == nil && o.Results == nil:
		err = errors.New("it has no results")
	case err == nil && o.Format > outputFormat:
		return nil, fmt.Errorf("%s: format %d is newer than this program's, %d", path, o.Format, outputFormat)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: not the output of a batch: %w", path, err)
	}
	return &o, nil
}

func (o *Output) save(path string) error {
	text, err := json.Marshal(o, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return textfile.Write(path, append(text, '\n'))
}

// result returns the result for a question's id, or nil. So does a nil output.
func (o *Output) result(id string) *Result {
	if o != nil {
		if i := slices.IndexFunc(o.Results, func(r Result) bool { return r.ID == id }); i >= 0 {
			return &o.Results[i]
		}
	}
	return nil
}

func summarize(results []Result, total int) Summary {
	s := Summary{Total: total, Metrics: map[string]Tally{}}
	questions := map[Status]int{}
	for _, r := range results {
		questions[r.Status]++
	}
	s.Passed, s.Failed, s.Errors = questions[Pass], questions[Fail], questions[Error]
	for _, name := range MetricNames() {
		n := map[Status]int{}
		for _, r := range results {
			n[r.Metrics[name].Status]++
		}
		s.Metrics[name] = Tally{Passed: n[Pass], Failed: n[Fail], Skipped: n[Skip], SelfReported: selfReported(name)}
	}
	return s
}

// regressions compares metric by metric, so that a question that already failed can still get worse.
func regressions(results []Result, baseline *Output) []Regression {
	found := []Regression{}
	for _, now := range results {
		was := baseline.result(now.ID)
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
