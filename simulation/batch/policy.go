package batch

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dealverify/dealverify/internal/textfile"
)

// anyComplexity is the key of the time limit for complexities without their own.
const anyComplexity = "default"

// Policy holds the pass rules. Start from [DefaultPolicy].
// A field of the state file is named by its keys, joined with dots.
type Policy struct {
	GatePattern     string             `json:"gate_pattern"` // for the first non-blank line
	StaleFlags      []string           `json:"stale_flags"`  // fields to remove before each question
	LastRecallField string             `json:"last_recall_field"`
	NotesField      string             `json:"notes_field"`
	SpawnExempt     []string           `json:"spawn_exempt"` // complexities that need no delegation
	TimeLimits      map[string]float64 `json:"time_limits"`  // seconds, by complexity or "default"
	Skip            []string           `json:"skip"`         // metrics that don't apply to this agent
}

// DefaultPolicy returns the rules that hold unless a policy file overrides them.
func DefaultPolicy() Policy {
	return Policy{
		GatePattern:     `^\[MEMORY\]`,
		LastRecallField: "memory_system.last_recall",
		NotesField:      "memory_system.notes_loaded",
		SpawnExempt:     []string{"trivial"},
		TimeLimits:      map[string]float64{anyComplexity: 30},
	}
}

// LoadPolicy reads a JSON or YAML file. What it leaves out keeps its default.
func LoadPolicy(path string) (Policy, error) {
	p := DefaultPolicy()
	if err := textfile.Load(path, &p); err != nil {
		return p, err
	}
	if err := p.validate(); err != nil {
		return p, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func (p Policy) validate() error {
	const mostSeconds = 7 * 24 * 60 * 60
	if _, err := regexp.Compile(p.GatePattern); err != nil {
		return fmt.Errorf("gate_pattern: %w", err)
	}
	switch {
	case p.GatePattern == "":
		return errors.New("gate_pattern: empty; to leave the metric out, list gate_output under skip")
	case blank(p.LastRecallField) || blank(p.NotesField) || slices.ContainsFunc(p.StaleFlags, blank):
		return errors.New("last_recall_field, notes_field and each of stale_flags must name a field, such as memory_system.notes_loaded")
	case p.TimeLimits[anyComplexity] == 0:
		return errors.New("time_limits.default: must be a positive number of seconds")
	}
	for _, complexity := range slices.Sorted(maps.Keys(p.TimeLimits)) {
		if limit := p.TimeLimits[complexity]; limit <= 0 || limit > mostSeconds {
			return fmt.Errorf("time_limits.%s: must be a positive number of seconds, up to a week", complexity)
		}
	}
	for i, name := range p.Skip {
		if !slices.Contains(MetricNames(), name) {
			return fmt.Errorf("skip[%d]: unknown metric %q; the metrics are %s", i, name, strings.Join(MetricNames(), ", "))
		}
	}
	return nil
}

func (p Policy) timeLimit(q Question) time.Duration {
	seconds, ok := p.TimeLimits[q.Complexity]
	if !ok {
		seconds = p.TimeLimits[anyComplexity]
	}
	return time.Duration(seconds * float64(time.Second))
}
