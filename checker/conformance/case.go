// Package conformance runs conformance cases against an implementation: the eleven published
// cases of v0.3, a generated case for every rule of the model, or one's own.
//
// [Run] returns what a results file holds, and [Test] does the same under go test.
// docs/conformance.md describes the files.
package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// The formats of case files and results files. One that carries a dialect has the second, so that a release without dialects refuses it.
const (
	format        = 1
	dialectFormat = 2
)

func formatFor(dialect *protocol.Dialect) int {
	if dialect != nil {
		return dialectFormat
	}
	return format
}

// Case is one transcript, and what its replies must show.
type Case struct {
	Format      int                `json:"format,omitzero"`
	ID          string             `json:"test_id"`
	Category    string             `json:"category,omitempty"`
	Description string             `json:"description"`
	Rule        string             `json:"rule,omitempty"` // the rule that it is about
	Version     protocol.Version   `json:"protocol_version"`
	Dialect     *protocol.Dialect  `json:"dialect,omitempty"` // nil for the version's own rules
	Funds       map[string]int64   `json:"funds,omitempty"`
	Messages    []protocol.Message `json:"messages"`

	// FinalState is the state in the last reply that has one, or "" if none has.
	FinalState protocol.State `json:"expected_final_state"`
	// Errors are the replies' errors in order, each as "Kind", "Kind/code" or "Kind: words".
	Errors []string `json:"expected_errors"`
	// Replies each have a step, from 1, and any of ok, state, error, events, to and view.
	Replies []protocol.Object `json:"expected_replies,omitempty"`
	// Properties name properties of the protocol that no reply may break.
	Properties []string `json:"expected_properties,omitempty"`

	suite  string // "" for one's own
	path   string // of the file, for one's own
	broken error  // why the file is no case
}

var publishedFields = []string{"test_id", "description", "protocol_version", "messages", "expected_final_state", "expected_errors"}

// parse reads a case from JSON or YAML. With an error, it returns the id if there is one.
func parse(text []byte) (Case, error) {
	tree, err := textfile.Parse(text)
	if err != nil {
		return Case{}, err
	}
	c := Case{ID: tree.Get("test_id").Text()}
	fields, isObject := tree.AsObject()
	if !isObject {
		return c, errors.New("a case file holds one object, with the fields " + strings.Join(publishedFields, ", "))
	}
	if err := readable("case", tree.Get("format").IntOr(format)); err != nil {
		return c, err
	}
	var read Case
	if err := textfile.Decode(fields.Without("$schema").Without("dialect").AppendJSON(nil), &read); err != nil {
		return c, err
	}
	for _, key := range publishedFields {
		if !fields.Has(key) {
			return c, errors.New(key + ": missing")
		}
	}
	if fields.Has("dialect") {
		world, err := protocol.ReadInit(fields.Without("funds"), read.Version)
		if err != nil {
			return c, err
		}
		read.Dialect = world.Dialect
	}
	if err := read.validate(); err != nil {
		return c, err
	}
	return read, nil
}

func readable(kind string, version int64) error {
	if version > dialectFormat {
		return fmt.Errorf("format: %s format %d is newer than this program, which reads formats up to %d", kind, version, dialectFormat)
	}
	return nil
}

// validate reports the first field that makes no sense.
func (c Case) validate() error {
	switch {
	case strings.TrimSpace(c.ID) == "":
		return errors.New("test_id: empty")
	case !slices.Contains(protocol.Versions(), c.Version):
		return fmt.Errorf("protocol_version: must be %s or %s, not %q", protocol.V02, protocol.V03, c.Version)
	case len(c.Messages) == 0:
		return errors.New("messages: empty")
	case c.Rule != "" && model.Lookup(c.Rule) == nil:
		return fmt.Errorf("rule: no rule %q; `verify rules` lists them", c.Rule)
	case c.Dialect != nil && c.Dialect.Base != c.Version:
		return fmt.Errorf("dialect: its base is %s, and the protocol_version is %s", c.Dialect.Base, c.Version)
	}
	if c.Dialect != nil {
		if err := model.ValidateDialect(c.Dialect); err != nil {
			return fmt.Errorf("dialect: %w", err)
		}
	}
	if _, err := protocol.ReadInit(c.world().Object(), c.Version); err != nil {
		return fmt.Errorf("funds: %w", err)
	}
	return errors.Join(
		validateEach("messages", c.Messages, validateMessage),
		validateEach("expected_errors", c.Errors, c.validateError),
		validateEach("expected_replies", c.Replies, func(want protocol.Object) error { return c.validateReply(want) }),
		validateEach("expected_properties", c.Properties, func(name string) error { return checker.ValidateProperty(name) }),
	)
}

func validateEach[T any](key string, items []T, validate func(T) error) error {
	for i, item := range items {
		if err := validate(item); err != nil {
			return fmt.Errorf("%s[%d]: %w", key, i, err)
		}
	}
	return nil
}

func validateMessage(m protocol.Message) error {
	if m.Type() == protocol.TypeInit {
		return errors.New("an Init is no message: protocol_version and funds set up the world")
	}
	return nil
}

func (c Case) world() protocol.Init {
	return protocol.Init{Version: c.Version, Funds: c.Funds, Dialect: c.Dialect}
}

// outcomes is what the rules make of each message.
func (c Case) outcomes() []*model.Outcome {
	world, outcomes := model.New(c.world()), make([]*model.Outcome, len(c.Messages))
	for i, m := range c.Messages {
		outcomes[i] = world.Apply(m)
	}
	return outcomes
}

// File returns the text of the case's file, with a line for each message and each expected reply.
func (c Case) File() []byte {
	var lines [][]byte
	add := func(key string, text []byte) { lines = append(lines, fmt.Appendf(nil, "  %q: %s", key, text)) }
	addText := func(key, text string) {
		if text != "" || slices.Contains(publishedFields, key) {
			add(key, protocol.String(text).AppendJSON(nil))
		}
	}
	add("format", fmt.Append(nil, formatFor(c.Dialect)))
	addText("test_id", c.ID)
	addText("category", c.Category)
	addText("description", c.Description)
	addText("rule", c.Rule)
	addText("protocol_version", string(c.Version))
	if c.Dialect != nil {
		add("dialect", c.Dialect.Object().AppendJSON(nil))
	}
	if len(c.Funds) > 0 {
		add("funds", c.world().Object().Get("funds").AppendJSON(nil))
	}
	add("messages", listing(c.Messages))
	add("expected_final_state", textOrNull(string(c.FinalState)).AppendJSON(nil))
	add("expected_errors", protocol.Strings(c.Errors...).AppendJSON(nil))
	if len(c.Replies) > 0 {
		add("expected_replies", listing(c.Replies))
	}
	if len(c.Properties) > 0 {
		add("expected_properties", protocol.Strings(c.Properties...).AppendJSON(nil))
	}
	return fmt.Appendf(nil, "{\n%s\n}\n", bytes.Join(lines, []byte(",\n")))
}

func listing(objects []protocol.Object) []byte {
	lines := make([][]byte, len(objects))
	for i, o := range objects {
		lines[i] = o.AppendJSON([]byte("    "))
	}
	return fmt.Appendf(nil, "[\n%s\n  ]", bytes.Join(lines, []byte(",\n")))
}

func textOrNull(text string) protocol.Value {
	if text == "" {
		return protocol.Null()
	}
	return protocol.String(text)
}
