package simulation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/internal/prompt"
	"github.com/dealverify/dealverify/protocol"
)

// ModelOptions give a language model's Timeout for each request, and its Retries for each call.
type ModelOptions = llm.Options

// WithModel returns the config with a language model as its outside agent, and with the default Prompt if it has none.
// The name is openai:MODEL or anthropic:MODEL, and the environment has the address and the key.
// If the endpoint turns out to be of no use, as with a wrong key, [Run] returns an error and no result.
func (c Config) WithModel(name string, options ModelOptions) (Config, error) {
	model, err := llm.Open(name, options)
	if err != nil {
		return c, err
	}
	c.AgentName, c.Prompt = name, cmp.Or(c.Prompt, prompt.Deal)
	c.Agent = func(ctx context.Context) (Agent, error) {
		return &modelAgent{ctx: ctx, model: model, wakeAt: never}, nil
	}
	return c, nil
}

// briefing is what a model is told before its first turn. It is zero for any other agent.
type briefing struct{ template, prompt string }

func (c Config) brief(s Scenario) (briefing, error) {
	if c.Prompt == "" {
		return briefing{}, nil
	}
	text, err := prompt.Render(c.Prompt, prompt.About(s.world().Rules(), c.party(s)))
	if err != nil {
		return briefing{}, fmt.Errorf("the prompt: %w", err)
	}
	return briefing{c.Prompt, text}, nil
}

const never = math.MaxInt64

// modelAgent holds one conversation. It spends a call only on a turn that has news, or that the model asked for.
type modelAgent struct {
	ctx    context.Context
	model  *llm.Model
	prompt string

	conversation []llm.Message
	wakeAt       int64
	calls        []llm.Call
}

func (a *modelAgent) Act(turn Turn) (messages []protocol.Message, err error) {
	a.calls = nil
	if woken := !turn.over && turn.Now >= a.wakeAt; !woken && !turn.hasNews() {
		return nil, nil
	}
	read := func(text string) error {
		answer, err := llm.FindObject(text, "messages")
		if err == nil {
			messages, err = messagesOf(answer)
		}
		return err
	}
	again := func(problem string) string {
		return string(compactJSON(struct {
			Turn
			Note string `json:"note"`
		}{turn, "Your first answer to this turn could not be read: " + problem + `. Be brief, and end with {"messages":[...]}.`}))
	}
	a.calls, err = a.model.AskFor(a.ctx, a.prompt, append(a.conversation, llm.User(string(compactJSON(turn)))), read, again)
	if errors.Is(err, llm.ErrUnreadable) {
		return nil, &protocol.Fault{Kind: protocol.NonReply, Detail: err.Error()}
	} else if err != nil {
		return nil, err
	}
	a.recall(exchange{Sent: &turn, Calls: a.calls})
	return messages, nil
}

func (a *modelAgent) recall(e exchange) {
	if len(e.Calls) == 0 {
		return
	}
	text := e.Calls[len(e.Calls)-1].Text
	a.conversation = append(a.conversation, llm.User(string(compactJSON(e.Sent))), llm.Assistant(text))
	answer, _ := llm.FindObject(text, "messages") // it has been read once
	a.wakeAt = answer.Get("wake_at").IntOr(never)
}

func (a *modelAgent) lastCalls() []llm.Call { return a.calls }

func (*modelAgent) Close() error { return nil }

// Estimate says what a run would use if the outside agent played as the honest strategy of its role does, and said
// no more than its messages. With a Prompt it counts a model's calls and tokens, and otherwise a command's turns.
// It starts no agent and no target.
func Estimate(ctx context.Context, scenario Scenario, config Config) (Usage, error) {
	scenario, err := config.prepared(scenario)
	if err != nil {
		return Usage{}, err
	}
	config.Target, config.Agent = new(modelTarget), nil
	r, err := playAll(ctx, scenario.withHonest(config.party(scenario)), config)
	if err != nil {
		return Usage{}, err
	}
	var usage Usage
	for _, s := range r.sessions {
		said := len(r.briefing.prompt)
		for _, e := range s.exchanges {
			if config.Prompt == "" {
				usage.Calls++
			} else if e.Sent.hasNews() {
				turn, answer := len(compactJSON(e.Sent)), len(compactJSON(e.Messages))
				usage.Count(llm.Call{Input: llm.Tokens(said + turn), Output: llm.Tokens(answer), Estimated: true})
				said += turn + answer
			}
		}
	}
	return usage, nil
}
