package batch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sort"
	"time"

	"github.com/dealverify/dealverify/internal/jobs"
	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/internal/prompt"
)

// Config says how to run a batch. Agent, Policy and Output are required.
type Config struct {
	Agent     string // a command, split as a shell splits words, or openai:MODEL or anthropic:MODEL
	Judge     string // likewise; without one, answers are checked by their keywords
	Policy    Policy
	StateFile string        // the agent's; by default a scratch one that lasts for the batch
	Timeout   time.Duration // stops the agent or the judge; by default 2 minutes, or twice the time limit if that is longer

	Prompt, JudgePrompt string // the templates of the models' instructions; "" for the defaults
	Retries             int    // of each call to a model
	TokenBudget         int    // for the models together; 0 for no limit
	Jobs                int    // how many questions are asked at once; with several, each has a scratch state of its own

	Output   string  // the file that the results are kept in as they come
	Resume   bool    // keep the results that Output has, but for errors; they must be of the same agent, judge, prompts and policy
	Baseline *Output // an earlier run, to list regressions from

	Warn     func(warning string)
	Progress func(sofar *Output, next Question) // called before each question
	Answered func(sofar *Output)                // called after each
}

// running is a batch under way. Its jobs call ask, and all else happens in one goroutine.
type running struct {
	*Config
	model, judge *llm.Model // nil for a command
	output       *Output
	scratch      string // a folder
	stateFile    string // the user's, or ""
}

// Run asks the questions in order. If the context ends or the token budget does, it returns an output that
// is not complete, and that [Config.Resume] continues. What the agent does wrong is a question's [Error];
// Run's own error means that the batch could not start or be saved, or that a model is of no use, as with a wrong key.
func Run(ctx context.Context, b *Batch, c Config) (*Output, error) {
	o, err := c.newOutput(b)
	if err != nil {
		return nil, err
	}
	run := &running{Config: &c, output: o}
	budget, err := run.openAgents(b)
	if err != nil {
		return nil, err
	}
	c.warnOfOddities(b)
	if run.scratch, err = os.MkdirTemp("", "verify-batch-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(run.scratch)
	if err := run.prepareState(); err != nil {
		return nil, err
	}
	if c.Resume {
		err = c.takeUp(b, o)
	} else {
		err = c.setAsideEarlier()
	}
	if err != nil {
		return nil, err
	}
	budget.Spend(o.Summary.Usage.Tokens())
	record := &recorder{path: c.Output, baseline: c.Baseline}
	if err := record.save(o); err != nil {
		return nil, err
	}
	if err = run.askTheRest(ctx, b, record); ctx.Err() != nil || errors.Is(err, llm.ErrBudget) {
		err = nil
	}
	return o, errors.Join(err, record.finish(o))
}

// newOutput checks the batch and the config, and starts the batch's timer.
func (c *Config) newOutput(b *Batch) (*Output, error) {
	if err := errors.Join(b.validate(), c.Policy.validate()); err != nil {
		return nil, err
	}
	switch isModel := llm.IsModel(c.Agent); {
	case c.Output == "":
		return nil, errors.New("no output file")
	case c.StateFile != "" && isModel:
		return nil, errors.New("a model behind an API can't read a state file")
	case c.StateFile != "" && c.Jobs > 1:
		return nil, errors.New("questions that are asked at once can't share a state file; use one job, or the scratch state")
	case c.TokenBudget > 0 && !isModel && !llm.IsModel(c.Judge):
		return nil, errors.New("a token budget needs an agent or a judge that is a model")
	}
	o := &Output{
		Format: outputFormat, BatchID: b.ID, Agent: llm.Redact(c.Agent), Judge: llm.Redact(c.Judge), Policy: c.Policy,
		StartedAt: time.Now().UTC(), Summary: newSummary(len(b.Questions)),
	}
	var err error
	if o.Prompt, err = c.instructions(c.Agent, c.Prompt, prompt.Question); err != nil {
		return nil, fmt.Errorf("the agent: %w", err)
	}
	if o.JudgePrompt, err = c.instructions(c.Judge, c.JudgePrompt, prompt.Judge); err != nil {
		return nil, fmt.Errorf("the judge: %w", err)
	}
	return o, nil
}

func (b *running) askTheRest(ctx context.Context, batch *Batch, record *recorder) error {
	o, place := b.output, map[string]int{}
	for i, q := range batch.Questions {
		place[q.ID] = i
	}
	before := func(q Question) int { // how many results come before the question's
		return sort.Search(len(o.Results), func(i int) bool { return place[o.Results[i].ID] >= place[q.ID] })
	}
	todo := o.unanswered(batch)
	states := make([]scratchState, len(todo))
	var earlier []int
	for _, r := range o.Results {
		earlier = append(earlier, r.usage().Tokens())
	}
	resumed, earlierSeconds := time.Now(), o.Seconds
	return jobs.Pool[Result]{
		Workers: b.Jobs, Budget: b.TokenBudget, Earlier: earlier,
		Start: func(task int) {
			if b.Progress != nil {
				b.Progress(o, todo[task])
			}
			states[task] = b.stateFor(task, o.Results[:before(todo[task])])
		},
		Do: func(ctx context.Context, _, task int) (Result, int, error) {
			r, err := b.ask(ctx, todo[task], states[task])
			return r, r.usage().Tokens(), err
		},
		Done: func(task int, r Result) error {
			o.insert(before(todo[task]), r)
			o.FinishedAt, o.Seconds = time.Now().UTC(), earlierSeconds+time.Since(resumed).Seconds()
			if b.Answered != nil {
				b.Answered(o)
			}
			return record.add(o, r)
		},
	}.Run(ctx, len(todo))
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

func (c *Config) timeout(q Question) time.Duration {
	if c.Timeout > 0 {
		return c.Timeout
	}
	return max(2*time.Minute, 2*c.Policy.timeLimit(q))
}
