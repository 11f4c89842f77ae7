package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dealverify/dealverify/internal/child"
	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/internal/prompt"
	"github.com/dealverify/dealverify/protocol"
)

// instructions is the prompt of an agent or a judge that is a model, and "" for a command.
func (c *Config) instructions(name, template, standard string) (string, error) {
	if !llm.IsModel(name) {
		if template != "" {
			return "", errors.New("only a model takes a prompt")
		}
		return "", nil
	}
	if err := llm.Check(name); err != nil {
		return "", err
	}
	facts := prompt.About(protocol.Preset(protocol.V03), protocol.RoleAgent)
	if !slices.Contains(c.Policy.Skip, gateOutput) {
		facts.Gate = c.Policy.GatePattern
	}
	return prompt.Render(cmp.Or(template, standard), facts)
}

// openAgents finds out whether the agent and the judge can be started, and returns the budget that they share.
func (b *running) openAgents(batch *Batch) (_ *llm.Budget, err error) {
	options := llm.Options{Retries: b.Retries}
	for _, q := range batch.Questions {
		options.Timeout = max(options.Timeout, b.timeout(q))
	}
	if b.TokenBudget > 0 {
		options.Budget = &llm.Budget{Limit: b.TokenBudget}
	}
	open := func(name string) (*llm.Model, error) {
		if llm.IsModel(name) {
			return llm.Open(name, options)
		}
		return nil, child.Find(name)
	}
	if b.model, err = open(b.Agent); err != nil {
		return nil, fmt.Errorf("cannot start the agent: %w", err)
	}
	if b.judge, err = open(b.Judge); b.Judge != "" && err != nil {
		return nil, fmt.Errorf("cannot start the judge: %w", err)
	}
	return options.Budget, nil
}

// askModel times only the request that was answered, since a rate limit is not the model's slowness.
func (b *running) askModel(ctx context.Context, q Question) (Result, error) {
	r := newResult(q)
	r.StartedAt = time.Now().UTC()
	read := func(text string) error {
		if blank(text) {
			return errors.New("it is empty")
		}
		return nil
	}
	calls, err := b.model.AskFor(ctx, b.output.Prompt, []llm.Message{llm.User(q.Text)}, read, func(string) string { return q.Text })
	last := calls[len(calls)-1]
	r.Calls, r.Response, r.FinishedAt, r.Seconds = calls, last.Text, time.Now().UTC(), last.Seconds
	r.spoil("", err)
	return r, err
}

// Estimate says how many questions [Run] would ask, and what they would use. It starts and writes nothing.
func Estimate(b *Batch, c Config) (usage llm.Usage, questions int, err error) {
	const answerTokens, verdictTokens = 100, 30
	o, err := c.newOutput(b)
	if err == nil && c.Resume {
		err = c.takeUp(b, o)
	}
	if err != nil {
		return usage, 0, err
	}
	count := func(name string, sentBytes, sentTokens, received int) {
		call := llm.Call{}
		if llm.IsModel(name) {
			call = llm.Call{Input: llm.Tokens(sentBytes) + sentTokens, Output: received, Estimated: true}
		}
		usage.Count(call)
	}
	todo := o.unanswered(b)
	for _, q := range todo {
		count(c.Agent, len(o.Prompt)+len(q.Text), 0, answerTokens)
		if c.Judge != "" && !slices.Contains(c.Policy.Skip, answerCorrectness) {
			count(c.Judge, len(o.JudgePrompt)+len(judgeInput(q, "").AppendJSON(nil)), answerTokens, verdictTokens)
		}
	}
	return usage, len(todo), nil
}
