// Package batch puts questions to an agent, one process or one call to a model each, and checks five
// metrics of each response: gate_output, memory_recall, agent_spawn, response_time
// and answer_correctness.
//
// [Load] reads a batch, and [Run] runs it under a [Policy].
package batch

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
)

// The published sizes.
const (
	fewestQuestions = 5
	mostQuestions   = 25
	fullRun         = 250
)

// Batch is a list of questions.
type Batch struct {
	ID         string     `json:"batch_id"`
	Questions  []Question `json:"questions"`
	OutputFile string     `json:"output_file"`
}

// Question is one question. The agent sees only its Text.
type Question struct {
	ID               string   `json:"question_id"`
	Text             string   `json:"question"`
	Category         string   `json:"category,omitempty"`
	SourceFile       string   `json:"source_file,omitempty"`     // the note that the agent should load
	ExpectedAnswer   string   `json:"expected_answer,omitempty"` // a description, for a judge
	Complexity       string   `json:"complexity,omitempty"`
	ExpectedKeywords []string `json:"expected_keywords,omitempty"`
}

// Load reads a batch, or a bare list of questions, from a JSON or YAML file.
// A batch without an id takes the file's name.
func Load(path string) (*Batch, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	b, err := decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	b.ID = cmp.Or(b.ID, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	return b, nil
}

func decode(text []byte) (*Batch, error) {
	tree, err := textfile.Parse(text)
	if err != nil {
		return nil, err
	}
	top, isObject := tree.AsObject()
	if _, bare := tree.AsList(); bare {
		top = top.With("questions", tree)
	} else if !isObject {
		return nil, errors.New("must be an object with batch_id, questions and output_file, or a list of questions")
	}
	questions := top.Get("questions").Items()
	for i, item := range questions {
		if q, ok := item.AsObject(); ok {
			questions[i] = numbersAsText(q, "question_id", "expected_answer", "expected_keywords").Value()
		}
	}
	var b Batch
	if err := textfile.Decode(numbersAsText(top, "batch_id").Value().AppendJSON(nil), &b); err != nil {
		return nil, err
	}
	return &b, b.validate()
}

// numbersAsText lets an id or a keyword such as 7 go without quotes.
func numbersAsText(o protocol.Object, keys ...string) protocol.Object {
	asText := func(v protocol.Value) protocol.Value {
		if _, ok := v.AsNumber(); ok {
			return protocol.String(v.String())
		}
		return v
	}
	for _, key := range keys {
		o = o.With(key, asText(o.Get(key)))
		for i, item := range o.Get(key).Items() {
			o.Get(key).Items()[i] = asText(item)
		}
	}
	return o
}

func (b *Batch) validate() error {
	if len(b.Questions) == 0 {
		return errors.New("questions: there are none")
	}
	first := map[string]int{}
	for i, q := range b.Questions {
		earlier, duplicate := first[q.ID]
		switch {
		case blank(q.ID):
			return fmt.Errorf("questions[%d].question_id: missing or empty", i)
		case duplicate:
			return fmt.Errorf("questions[%d].question_id: duplicate id %q, which questions[%d] has too", i, q.ID, earlier)
		case blank(q.Text):
			return fmt.Errorf("questions[%d].question: missing or empty", i)
		case slices.ContainsFunc(q.ExpectedKeywords, blank):
			return fmt.Errorf("questions[%d].expected_keywords: an empty keyword would match any answer", i)
		}
		first[q.ID] = i
	}
	return nil
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }

func (q Question) equal(other Question) bool {
	return q.ID == other.ID && q.Text == other.Text && q.SourceFile == other.SourceFile && q.Complexity == other.Complexity &&
		q.Category == other.Category && q.ExpectedAnswer == other.ExpectedAnswer && slices.Equal(q.ExpectedKeywords, other.ExpectedKeywords)
}
