package batch

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
)

// takeUp gives a new output the earlier one's timer and snapshot, and those of its results that need not be made again.
func (c *Config) takeUp(b *Batch, o *Output) error {
	earlier, err := LoadOutput(c.Output)
	if errors.Is(err, os.ErrNotExist) {
		c.warn("there is no %s to resume; starting from the first question", c.Output)
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot resume: %w", err)
	}
	if earlier.BatchID != b.ID {
		return fmt.Errorf("cannot resume: %s is the output of batch %q, not %q", c.Output, earlier.BatchID, b.ID)
	}
	asked := map[string]bool{}
	for _, q := range b.Questions {
		asked[q.ID] = true
	}
	for _, r := range earlier.Results {
		if !asked[r.ID] {
			return fmt.Errorf("cannot resume: %s has a result for %q, which the batch does not have", c.Output, r.ID)
		}
	}
	if other := o.otherSetUp(earlier); other != "" && len(earlier.Results) > 0 {
		return fmt.Errorf("cannot resume: the results in %s came from %s; resume with that, or start afresh without --resume, which keeps a copy of them", c.Output, other)
	}
	if len(earlier.Results) > 0 {
		o.takeTimer(earlier)
	}
	results := earlier.byID()
	for _, q := range b.Questions {
		switch r := results[q.ID]; {
		case r == nil, r.Status == Error:
		case !r.equal(q):
			c.warn("question %q has changed, and is asked again", q.ID)
		case !c.follows(*r):
			c.warn("the result of question %q does not follow from its response, so it is asked again", q.ID)
		default:
			o.insert(len(o.Results), *r)
		}
	}
	return nil
}

// takeTimer continues an earlier output's timer. One from a release that kept no timer has only its questions' times, and no snapshot.
func (o *Output) takeTimer(earlier *Output) {
	o.StartedAt, o.FinishedAt, o.Seconds, o.BaselineState = earlier.StartedAt, earlier.FinishedAt, earlier.Seconds, earlier.BaselineState
	if !o.StartedAt.IsZero() {
		return
	}
	o.StartedAt = earlier.Results[0].StartedAt
	for _, r := range earlier.Results {
		o.FinishedAt, o.Seconds = r.FinishedAt, o.Seconds+r.Seconds
	}
}

// otherSetUp says how an earlier run's agent, judge, prompt or policy differs from this one's, or is "".
func (o *Output) otherSetUp(earlier *Output) string {
	switch {
	case earlier.Agent != o.Agent:
		return fmt.Sprintf("the agent %q", earlier.Agent)
	case earlier.Judge != o.Judge && earlier.Judge == "":
		return "a run with no judge"
	case earlier.Judge != o.Judge:
		return fmt.Sprintf("the judge %q", earlier.Judge)
	}
	now := o.Policy.settings()
	for _, was := range earlier.Policy.settings() {
		if !was.Value.Equal(now.Get(was.Key)) {
			return fmt.Sprintf("a policy with %s: %s", was.Key, was.Value)
		}
	}
	if earlier.Prompt != o.Prompt || earlier.JudgePrompt != o.JudgePrompt {
		return "another prompt, which is in that file"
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
	if r.Error != "" {
		return false
	}
	status := Error // if every metric is skipped
	for _, name := range MetricNames() {
		recorded := r.Metrics[name].Status
		if m, byJudge := c.measure(name, &r, nil); !byJudge && m.Status != recorded {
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
