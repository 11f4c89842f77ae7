// Package sdkcheck holds the client and the tests' server to the makers' SDKs.
// It is a module of its own, since the SDKs take minutes to compile.
package sdkcheck

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/internal/testkit/llmserver"
)

var (
	conversation = []llm.Message{llm.User("one"), llm.Assistant("two"), llm.User("three")}
	replies      = []llmserver.Reply{{Text: "four", Reasoning: "count on"}, {Text: "fo", Truncated: true}, {Text: "no", Refused: true}}
)

// askOurs returns what our client makes of the reply, and the server, which has its request.
func askOurs(t *testing.T, name string, reply llmserver.Reply) (llm.Call, *llmserver.Server) {
	server := llmserver.Start(t, func(llmserver.Request) llmserver.Reply { return reply })
	model, err := llm.Open(name, llm.Options{})
	require.NoError(t, err)
	call, err := model.Ask(t.Context(), "rules", conversation)
	require.Equal(t, reply.Status != 0, err != nil, err)
	return call, server
}

func askOpenAI(t *testing.T, server *llmserver.Server) (*openai.ChatCompletion, error) {
	client := openai.NewClient(openaioption.WithBaseURL(server.URL+"/v1"), openaioption.WithAPIKey(llmserver.Key), openaioption.WithMaxRetries(0))
	return client.Chat.Completions.New(t.Context(), openai.ChatCompletionNewParams{
		Model: "m", Temperature: openai.Float(0.5),
		Messages: []openai.ChatCompletionMessageParamUnion{
			openai.SystemMessage("rules"), openai.UserMessage("one"), openai.AssistantMessage("two"), openai.UserMessage("three"),
		},
	})
}

func TestChatCompletions(t *testing.T) {
	for _, reply := range replies {
		ours, server := askOurs(t, "openai:m temperature=0.5", reply)
		theirs, err := askOpenAI(t, server)
		require.NoError(t, err)
		assert.JSONEq(t, string(server.Requests()[1].Body), string(server.Requests()[0].Body))
		choice, usage := theirs.Choices[0], theirs.Usage
		assert.Empty(t, theirs.JSON.ExtraFields)
		assert.Empty(t, choice.JSON.ExtraFields)
		assert.Empty(t, usage.JSON.ExtraFields)
		assert.Equal(t, []string{choice.Message.Content + choice.Message.Refusal, theirs.Model}, []string{ours.Text, ours.Model})
		assert.Equal(t, choice.FinishReason == "length" || choice.Message.Refusal != "", ours.Unreadable != "")
		assert.Equal(t, []int{int(usage.PromptTokens), int(usage.CompletionTokens), int(usage.CompletionTokensDetails.ReasoningTokens)},
			[]int{ours.Input, ours.Output, ours.Thinking})
	}
	_, server := askOurs(t, "openai:m", llmserver.Reply{Status: 429, Code: "insufficient_quota", Text: "Pay up."})
	_, err := askOpenAI(t, server)
	failure, is := errors.AsType[*openai.Error](err)
	require.True(t, is)
	assert.Equal(t, []string{"insufficient_quota", "Pay up."}, []string{failure.Code, failure.Message})
}

// The server reads only texts, which the API takes as short for one block each. So this sends our request as it is.
func askAnthropic(t *testing.T, server *llmserver.Server) (*anthropic.Message, error) {
	client := anthropic.NewClient(anthropicoption.WithBaseURL(server.URL), anthropicoption.WithAPIKey(llmserver.Key), anthropicoption.WithMaxRetries(0))
	return client.Messages.New(t.Context(), anthropic.MessageNewParams{Model: "m", MaxTokens: 1},
		anthropicoption.WithRequestBody("application/json", server.Requests()[0].Body))
}

// asBlocks spells out each text of a request as a list of one block.
func asBlocks(t *testing.T, body []byte) string {
	var request map[string]any
	require.NoError(t, json.Unmarshal(body, &request))
	block := func(text any) any { return []any{map[string]any{"type": "text", "text": text}} }
	request["system"] = block(request["system"])
	for _, m := range request["messages"].([]any) {
		m.(map[string]any)["content"] = block(m.(map[string]any)["content"])
	}
	text, err := json.Marshal(request)
	require.NoError(t, err)
	return string(text)
}

func TestMessages(t *testing.T) {
	want, err := json.Marshal(anthropic.MessageNewParams{
		Model: "m", MaxTokens: 4096, System: []anthropic.TextBlockParam{{Text: "rules"}},
		Messages: []anthropic.MessageParam{
			anthropic.NewUserMessage(anthropic.NewTextBlock("one")), anthropic.NewAssistantMessage(anthropic.NewTextBlock("two")),
			anthropic.NewUserMessage(anthropic.NewTextBlock("three")),
		},
	})
	require.NoError(t, err)
	for i, reply := range replies {
		ours, server := askOurs(t, "anthropic:m", reply)
		assert.JSONEq(t, string(want), asBlocks(t, server.Requests()[0].Body))
		theirs, err := askAnthropic(t, server)
		require.NoError(t, err)
		usage := theirs.Usage
		assert.Empty(t, theirs.JSON.ExtraFields)
		assert.Empty(t, usage.JSON.ExtraFields)
		assert.Equal(t, []anthropic.StopReason{anthropic.StopReasonEndTurn, anthropic.StopReasonMaxTokens, anthropic.StopReasonRefusal}[i], theirs.StopReason)
		assert.Equal(t, theirs.StopReason != anthropic.StopReasonEndTurn, ours.Unreadable != "")
		assert.Equal(t, []string{theirs.Content[0].Thinking, theirs.Content[len(theirs.Content)-1].Text}, []string{ours.Reasoning, ours.Text})
		assert.Equal(t, []int{int(usage.InputTokens + usage.CacheCreationInputTokens + usage.CacheReadInputTokens), int(usage.OutputTokens), int(usage.OutputTokensDetails.ThinkingTokens)},
			[]int{ours.Input, ours.Output, ours.Thinking})
	}
	_, server := askOurs(t, "anthropic:m", llmserver.Reply{Status: 529})
	_, err = askAnthropic(t, server)
	failure, is := errors.AsType[*anthropic.Error](err)
	require.True(t, is)
	assert.Equal(t, anthropic.ErrorTypeOverloadedError, failure.Type())
}
