// Package report presents what a check found, as text or JSON.
package report

import (
	"cmp"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/protocol"
)

// Status is a command's answer.
type Status string

// The three answers. Unknown means that the check was cut short, or checked next to nothing.
const (
	Pass    Status = "pass"
	Fail    Status = "fail"
	Unknown Status = "unknown"
)

// Report is the result of checking transcripts.
type Report struct {
	Status      Status    `json:"status"`
	Judged      string    `json:"judged"` // whose replies
	Transcripts int       `json:"transcripts"`
	Messages    int       `json:"messages"`
	Failures    []Failure `json:"failures"`
	Seed        int64     `json:"seed,omitzero"`
	Seconds     float64   `json:"seconds"`

	checker.Evidence
	Moves map[string]int `json:"moves,omitempty"`
	// Concurrency is set if there were concurrent histories.
	Concurrency *linearize.Counts `json:"concurrency,omitempty"`
	Schedules   string            `json:"schedules,omitempty"` // how far a controlled search went

	MissedPairs []string `json:"pairs_missed,omitempty"`
	// Answers counts the requests to a URL by what came back: a status, drop or timeout.
	Answers map[string]int `json:"http_answers,omitempty"`

	Examples []Example `json:"examples,omitempty"`

	// An exhaustive search sets these.
	States      int             `json:"states,omitzero"`
	Transitions int             `json:"transitions,omitzero"`
	Graphs      []explore.Graph `json:"graphs,omitempty"`

	Incomplete string   `json:"incomplete,omitempty"` // why there is no answer
	Notes      []string `json:"notes,omitempty"`
}

// New starts a report from a tally of results that were judged with the known differences.
func New(judged string, tally *checker.Tally, known checker.Known) *Report {
	r := &Report{Judged: judged, Transcripts: tally.Transcripts, Messages: tally.Messages, Evidence: tally.Evidence(known)}
	r.noteReference()
	for _, e := range tally.Examples() {
		r.Examples = append(r.Examples, NewExample(e))
	}
	return r
}

// Caveats are notes on what the user's properties can't see.
func Caveats(properties []custom.Property) (notes []string) {
	for _, p := range properties {
		if p.Caveat != "" {
			notes = append(notes, p.Name+": "+p.Caveat)
		}
	}
	return notes
}

// NoteLacks says which versions the target turned down.
func (r *Report) NoteLacks(versions []protocol.Version) {
	for _, version := range versions {
		r.Notes = append(r.Notes, string(version)+" was not checked: "+eitherSide(r.Evidence)+" lacks it")
	}
}

// NoteMissedPairs names the pairs of message types that a search without a failure never saw overlap.
func (r *Report) NoteMissedPairs(pairs []string) {
	const mostNamed = 8
	r.MissedPairs = pairs
	if len(r.Failures) == 0 && len(pairs) > 0 && len(pairs) <= mostNamed {
		r.Notes = append(r.Notes, "these pairs never overlapped: "+strings.Join(pairs, ", "))
	}
}

// Conclude sets the status from the failures, and from whether the check was complete and strong enough.
func (r *Report) Conclude() Status {
	if len(r.Failures) > 0 || r.Incomplete != "" && r.Incomplete != r.Shortfall {
		r.Shortfall = "" // it is only a consequence
	}
	r.Incomplete = cmp.Or(r.Incomplete, r.Shortfall)
	switch r.Status = Pass; {
	case len(r.Failures) > 0:
		r.Status = Fail
	case r.Incomplete != "":
		r.Status = Unknown
	}
	return r.Status
}

// WriteJSON writes any result as one indented object.
func WriteJSON(w io.Writer, result any) error {
	text, err := json.Marshal(result, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}
