package conformance

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Status is what came of a case.
type Status string

// Error means that the case could not be judged.
const (
	Pass  Status = "PASS"
	Fail  Status = "FAIL"
	Error Status = "ERROR"
)

// Results is what a results file holds.
type Results struct {
	Format int `json:"format"`
	// Dialect is the first under which a case ran, or nil.
	Dialect *protocol.Dialect `json:"dialect,omitempty"`
	// Status is pass, fail or unknown. A case that is a known difference counts towards neither of the last two.
	Status         string         `json:"status"`
	Started        time.Time      `json:"started_at"`
	Command        string         `json:"command,omitempty"` // for the caller to fill in
	Implementation Implementation `json:"implementation"`

	Totals      map[string]Totals `json:"totals"` // by suite
	Transcripts int               `json:"transcripts"`
	Messages    int               `json:"messages"`
	Failures    []Failure         `json:"failures"`

	Unreported []protocol.ReplyField `json:"not_compared"`
	Omitted    []protocol.Feature    `json:"omitted"`
	Shared     bool                  `json:"shared,omitzero"` // others use the target, so no time was compared
	Known      checker.Known         `json:"known_differences"`
	// Problems are faults of the input: broken case files, and known differences whose case passes.
	Problems []string `json:"problems,omitempty"`
	// Shortfall says why a run in which every case passes or is a known difference is still unknown.
	Shortfall string `json:"shortfall,omitempty"`

	Results []Result `json:"results"`
}

// Implementation is how the target introduced itself.
type Implementation struct {
	Name     string `json:"name,omitempty"`
	Version  string `json:"version,omitempty"`
	Language string `json:"language,omitempty"`
}

// Failure points to a case that fails and is no known difference.
type Failure struct {
	ID   string `json:"test_id"`
	Rule string `json:"rule"` // as in [Result], or case.expectation if the replies follow the rules

	// The rest is for a caller that saves the transcript to fill in.
	Trace       string   `json:"trace,omitempty"`
	TracePasses bool     `json:"trace_passes,omitzero"` // a replay judges by the model, and misses this failure
	Reproduce   []string `json:"reproduce,omitempty"`   // commands that run the case again
}

// Result is what came of one case.
type Result struct {
	ID          string            `json:"test_id"`
	Status      Status            `json:"status"`
	Suite       string            `json:"suite"`
	Category    string            `json:"category,omitempty"`
	Description string            `json:"description,omitempty"`
	Version     protocol.Version  `json:"protocol_version,omitempty"`
	Dialect     *protocol.Dialect `json:"dialect,omitempty"` // nil for the version's own rules
	File        string            `json:"file,omitempty"`    // of one's own case
	Case        *Case             `json:"case,omitzero"`     // one's own, so that it can be judged again

	Reason     string     `json:"reason,omitempty"` // why it is no PASS
	Mismatches []Mismatch `json:"mismatches,omitempty"`
	// Rule is the first rule whose output differs, or the property that is broken, or target.crash and the like.
	Rule string `json:"rule,omitempty"`
	// Earlier is what is wrong with the reply that breaks Rule, if that comes before the first that the case finds wrong.
	Earlier []Mismatch `json:"earlier,omitempty"`
	// Known are the known differences that excuse it. They never make it a PASS.
	Known checker.Known `json:"known,omitempty"`

	FinalState   *protocol.State `json:"actual_final_state"` // nil if no reply has a state
	Errors       []string        `json:"actual_errors"`
	Records      []Record        `json:"transcript"`
	Milliseconds float64         `json:"execution_time_ms"`

	// Transcript is Records in the form that the rest of the toolkit takes. [ParseResults] leaves it empty.
	Transcript traces.Transcript `json:"-"`
}

// Record is a message that was sent, and the answer.
type Record struct {
	Message protocol.Message   `json:"message"`
	Reply   *protocol.Reply    `json:"reply,omitzero"`
	Fault   *protocol.Fault    `json:"fault,omitzero"`
	Twin    *protocol.Reply    `json:"second_reply,omitzero"` // in the run without deceptive_alt
	HTTP    *protocol.Delivery `json:"http,omitzero"`
}

// Totals count results. Known counts those of Failed and Errors that are known differences.
type Totals struct {
	Total  int `json:"total"`
	Passed int `json:"passed"`
	Failed int `json:"failed"`
	Errors int `json:"errors"`
	Known  int `json:"known"`
}

// Group is the results that share a suite, or a category.
type Group struct {
	Name string
	Totals
	Results []Result
}

// BySuite groups results by suite, in order of appearance.
func BySuite(results []Result) []Group {
	return groupBy(results, func(r Result) string { return r.Suite })
}

// ByCategory groups results by category, in order of appearance.
func ByCategory(results []Result) []Group {
	return groupBy(results, func(r Result) string { return cmp.Or(r.Category, "No category") })
}

func groupBy(results []Result, name func(Result) string) []Group {
	var groups []Group
	for _, r := range results {
		i := slices.IndexFunc(groups, func(g Group) bool { return g.Name == name(r) })
		if i < 0 {
			i, groups = len(groups), append(groups, Group{Name: name(r)})
		}
		groups[i].add(r)
	}
	return groups
}

func (g *Group) add(r Result) {
	g.Results = append(g.Results, r)
	switch g.Total++; r.Status {
	case Pass:
		g.Passed++
	case Fail:
		g.Failed++
	default:
		g.Errors++
	}
	if len(r.Known) > 0 {
		g.Known++
	}
}

// ParseResults reads a results file, even one that has only the published fields.
func ParseResults(file []byte) (*Results, error) {
	text, err := io.ReadAll(textfile.UTF8(bytes.NewReader(file)))
	if err != nil {
		return nil, err
	}
	var r Results
	err = json.Unmarshal(text, &r)
	switch newer := readable("results", int64(r.Format)); {
	case newer != nil:
		return nil, newer
	case err != nil:
		return nil, fmt.Errorf("not a results file: %w", err)
	case len(r.Results) == 0:
		return nil, errors.New("results: missing or empty")
	}
	published, seen := Published(), map[[2]string]bool{}
	for i := range r.Results {
		result := &r.Results[i]
		if k := slices.IndexFunc(published, func(c Case) bool { return c.ID == result.ID }); k >= 0 && result.Suite == "" {
			result.Suite, result.Category = SuitePublished, published[k].Category
		}
		result.Suite = cmp.Or(result.Suite, SuiteOwn)
		switch key := [2]string{result.Suite, result.ID}; {
		case result.ID == "":
			return nil, fmt.Errorf("results[%d].test_id: missing", i)
		case !slices.Contains([]Status{Pass, Fail, Error}, result.Status):
			return nil, fmt.Errorf("results[%d].status: must be %s, %s or %s, not %q", i, Pass, Fail, Error, result.Status)
		case seen[key] && result.Status == Pass:
			return nil, fmt.Errorf("results[%d].test_id: %q is there twice", i, result.ID)
		default:
			seen[key] = true
		}
	}
	return &r, nil
}
