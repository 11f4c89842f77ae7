package batch

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/dealverify/dealverify/internal/textfile"
)

// earlierResults returns the results that need not be made again, in the batch's order.
func (c *Config) earlierResults(b *Batch) ([]Result, error) {
	if !c.Resume {
		return nil, c.setAsideEarlier()
	}
	earlier, err := LoadOutput(c.Output)
	if errors.Is(err, os.ErrNotExist) {
		c.warn("there is no %s to resume; starting from the first question", c.Output)
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot resume: %w", err)
	}
	if earlier.BatchID != b.ID {
		return nil, fmt.Errorf("cannot resume: %s is the output of batch %q, not %q", c.Output, earlier.BatchID, b.ID)
	}
	for _, r := range earlier.Results {
		if !slices.ContainsFunc(b.Questions, func(q Question) bool { return q.ID == r.ID }) {
			return nil, fmt.Errorf("cannot resume: %s has a result for %q, which the batch does not have", c.Output, r.ID)
		}
	}
	if earlier.Agent != c.Agent || earlier.Judge != c.Judge || !samePolicy(earlier.Policy, c.Policy) {
		c.warn("the results that are kept came from another agent command, judge or policy")
	}
	var kept []Result
	for _, q := range b.Questions {
		if r := earlier.result(q.ID); r != nil && r.equal(q) {
			kept = append(kept, *r)
		} else if r != nil {
			c.warn("question %q has changed, and is asked again", q.ID)
		}
	}
	return kept, nil
}

// setAsideEarlier keeps the answers that a fresh run is about to replace, since they may have cost hours or money.
func (c *Config) setAsideEarlier() error {
	if info, err := os.Stat(c.Output); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	earlier, err := LoadOutput(c.Output)
	if err != nil || !slices.ContainsFunc(earlier.Results, func(r Result) bool { return r.Status != Error || r.Response != "" }) {
		return nil
	}
	suffix, held := ".earlier", "an earlier run"
	if !earlier.Complete {
		suffix, held = ".unfinished", "an unfinished run, which --resume would have continued"
	}
	aside, err := textfile.BackUp(c.Output, c.Output+suffix, "")
	if err == nil {
		c.warn("%s held %s; it is now %s", c.Output, held, aside)
	}
	return err
}

func samePolicy(a, b Policy) bool {
	x, _ := json.Marshal(a, json.Deterministic(true)) // plain data
	y, _ := json.Marshal(b, json.Deterministic(true))
	return string(x) == string(y)
}
