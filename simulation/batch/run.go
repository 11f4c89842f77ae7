package batch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dealverify/dealverify/internal/child"
)

// Config says how to run a batch. Agent, Policy and Output are required.
type Config struct {
	Agent     string // a command, split as a shell splits words
	Judge     string // a command; without one, answers are checked by their keywords
	Policy    Policy
	StateFile string        // the agent's; by default a scratch one that lasts for the batch
	Timeout   time.Duration // stops the agent or the judge; by default 2 minutes, or twice the time limit if that is longer

	Output   string  // the file that the results are kept in as they come
	Resume   bool    // keep the results that Output has, which must be of the same agent, judge and policy
	Baseline *Output // an earlier run, to list regressions from

	Warn     func(warning string)
	Progress func(sofar *Output, next Question) // called before each question
}

// Run asks the questions in order. If the context ends, it returns an output that
// is not complete, and that [Config.Resume] continues. What the agent does wrong is a
// question's [Error]; Run's own error means that the batch could not start or be saved.
func Run(ctx context.Context, b *Batch, c Config) (*Output, error) {
	if err := c.check(b); err != nil {
		return nil, err
	}
	c.warnOfOddities(b)
	scratch, err := os.MkdirTemp("", "verify-batch-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	stateFile, err := c.prepareState(scratch)
	if err != nil {
		return nil, err
	}
	kept, err := c.earlierResults(b)
	if err != nil {
		return nil, err
	}
	o := &Output{Format: outputFormat, BatchID: b.ID, Agent: c.Agent, Judge: c.Judge, Policy: c.Policy, Summary: newSummary(len(b.Questions))}
	for i, r := range kept {
		o.insert(i, r)
	}
	record := &recorder{path: c.Output, baseline: c.Baseline}
	if err := record.save(o); err != nil {
		return nil, err
	}
	err = c.askTheRest(ctx, b, o, record, stateFile, scratch)
	return o, errors.Join(err, record.finish(o))
}

func (c *Config) askTheRest(ctx context.Context, b *Batch, o *Output, record *recorder, stateFile, scratch string) error {
	for i, q := range b.Questions {
		if i < len(o.Results) && o.Results[i].ID == q.ID {
			continue
		}
		if c.Progress != nil {
			c.Progress(o, q)
		}
		if c.StateFile == "" {
			if err := os.WriteFile(stateFile, lastGoodState(o.Results[:i]), 0o600); err != nil {
				return err
			}
		}
		r := c.ask(ctx, q, stateFile, filepath.Join(scratch, fmt.Sprintf("tasks-%d.jsonl", i+1)))
		if ctx.Err() != nil {
			break // the interruption is not the agent's fault
		}
		o.insert(i, r)
		if err := record.add(o, r); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) check(b *Batch) error {
	if err := errors.Join(b.validate(), c.Policy.validate()); err != nil {
		return err
	}
	if c.Output == "" {
		return errors.New("no output file")
	}
	if err := child.Find(c.Agent); err != nil {
		return fmt.Errorf("cannot start the agent: %w", err)
	}
	if err := child.Find(c.Judge); c.Judge != "" && err != nil {
		return fmt.Errorf("cannot start the judge: %w", err)
	}
	return nil
}

func (c *Config) warnOfOddities(b *Batch) {
	if n := len(b.Questions); (n < fewestQuestions || n > mostQuestions) && n != fullRun {
		c.warn("a batch has %d to %d questions, and a full run %d; this one has %d", fewestQuestions, mostQuestions, fullRun, n)
	}
	for complexity := range c.Policy.TimeLimits {
		if complexity != anyComplexity && !slices.ContainsFunc(b.Questions, func(q Question) bool { return q.Complexity == complexity }) {
			c.warn("the policy has a time limit for complexity %q, which no question has", complexity)
		}
	}
	if c.Baseline != nil {
		earlier := c.Baseline.byID()
		if lacking := slices.DeleteFunc(slices.Clone(b.Questions), func(q Question) bool { return earlier[q.ID] != nil }); len(lacking) > 0 {
			c.warn("the baseline lacks %d of the %d questions, such as %q; those are not compared", len(lacking), len(b.Questions), lacking[0].ID)
		}
	}
}

func (c *Config) warn(format string, args ...any) {
	if c.Warn != nil {
		c.Warn(fmt.Sprintf(format, args...))
	}
}

// prepareState returns the state file's path, which still holds if the agent changes its directory.
func (c *Config) prepareState(scratch string) (string, error) {
	if c.StateFile == "" {
		return filepath.Abs(filepath.Join(scratch, "state.json"))
	}
	if _, err := os.Stat(c.StateFile); errors.Is(err, os.ErrNotExist) {
		if err := os.WriteFile(c.StateFile, []byte(emptyState), 0o644); err != nil {
			return "", fmt.Errorf("cannot create the state file: %w", err)
		}
		c.warn("%s did not exist, and starts empty", c.StateFile)
	}
	return filepath.Abs(c.StateFile)
}

// lastGoodState carries the scratch state over a resume, and over a question that wrecked it.
func lastGoodState(results []Result) []byte {
	for _, r := range slices.Backward(results) {
		if r.StateAfter.Kind() == '{' {
			return r.StateAfter
		}
	}
	return []byte(emptyState)
}

func (c *Config) timeout(q Question) time.Duration {
	if c.Timeout > 0 {
		return c.Timeout
	}
	return max(2*time.Minute, 2*c.Policy.timeLimit(q))
}
