package batch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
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
	asked := map[string]bool{}
	for _, q := range b.Questions {
		asked[q.ID] = true
	}
	for _, r := range earlier.Results {
		if !asked[r.ID] {
			return nil, fmt.Errorf("cannot resume: %s has a result for %q, which the batch does not have", c.Output, r.ID)
		}
	}
	if other := c.otherSetUp(earlier); other != "" && len(earlier.Results) > 0 {
		return nil, fmt.Errorf("cannot resume: the results in %s came from %s; resume with that, or start afresh without --resume, which keeps a copy of them", c.Output, other)
	}
	var kept []Result
	results := earlier.byID()
	for _, q := range b.Questions {
		switch r := results[q.ID]; {
		case r == nil:
		case !r.equal(q):
			c.warn("question %q has changed, and is asked again", q.ID)
		case !c.follows(*r):
			c.warn("the result of question %q does not follow from its response, so it is asked again", q.ID)
		default:
			kept = append(kept, *r)
		}
	}
	return kept, nil
}

// otherSetUp says how an earlier run's agent, judge or policy differs from this one's, or is "".
func (c *Config) otherSetUp(earlier *Output) string {
	switch {
	case earlier.Agent != c.Agent:
		return fmt.Sprintf("the agent %q", earlier.Agent)
	case earlier.Judge != c.Judge && earlier.Judge == "":
		return "a run with no judge"
	case earlier.Judge != c.Judge:
		return fmt.Sprintf("the judge %q", earlier.Judge)
	}
	now := c.Policy.settings()
	for _, was := range earlier.Policy.settings() {
		if !was.Value.Equal(now.Get(was.Key)) {
			return fmt.Sprintf("a policy with %s: %s", was.Key, was.Value)
		}
	}
	return ""
}

// settings spells a policy so that equal ones are the same.
func (p Policy) settings() protocol.Object {
	for _, set := range []*[]string{&p.StaleFlags, &p.SpawnExempt, &p.Skip} {
		*set = slices.Compact(slices.Sorted(slices.Values(*set)))
	}
	text, _ := json.Marshal(p, json.Deterministic(true)) // plain data
	settings, _ := protocol.ParseObject(text)
	return settings
}

// follows grades a recorded result again, and reports whether it comes out the same. A judge's verdict is taken as recorded.
func (c *Config) follows(r Result) bool {
	if r.Status == Error || r.Error != "" {
		return r.Status == Error
	}
	status := Error // if every metric is skipped
	for _, name := range MetricNames() {
		recorded := r.Metrics[name].Status
		byJudge := name == answerCorrectness && c.Judge != ""
		if !byJudge && c.measure(context.Background(), name, &r, nil).Status != recorded {
			return false
		}
		if recorded != Skip && status != Fail {
			status = recorded
		}
	}
	return r.Status == status && r.Answer == answerOf(r.Response)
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
	if hasJournal(c.Output) {
		if err := (&recorder{path: c.Output}).save(earlier); err != nil {
			return err
		}
	}
	aside, err := textfile.BackUp(c.Output, c.Output+suffix, "")
	if err == nil {
		c.warn("%s held %s; it is now %s", c.Output, held, aside)
	}
	return err
}
