package llm

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// api is what differs between the two makers' wire formats. The module in sdkcheck holds it to their SDKs.
type api struct {
	urlVariable, keyVariable, defaultURL string

	defaults protocol.Object
	endpoint func(root *url.URL) *url.URL
	sign     func(header http.Header, key string)
	request  func(settings protocol.Object, system string, conversation []Message) protocol.Object
	answer   func(reply protocol.Value) (Call, error)
}

const (
	// anthropicVersion is the one that compatible servers have, and the last that takes a temperature.
	anthropicVersion = "2023-06-01"
	// anthropicMaxTokens fills a field that the messages API requires.
	anthropicMaxTokens = 4096
)

var apis = map[string]api{
	"openai": {
		urlVariable: "OPENAI_BASE_URL", keyVariable: "OPENAI_API_KEY", defaultURL: "https://api.openai.com/v1",
		endpoint: func(root *url.URL) *url.URL { return root.JoinPath("chat/completions") },
		sign: func(header http.Header, key string) {
			if key != "" {
				header.Set("Authorization", "Bearer "+key)
			}
		},
		request: func(settings protocol.Object, system string, conversation []Message) protocol.Object {
			return settings.With("messages", messageList(append([]Message{{"system", system}}, conversation...)))
		},
		answer: chatCompletion,
	},
	"anthropic": {
		urlVariable: "ANTHROPIC_BASE_URL", keyVariable: "ANTHROPIC_API_KEY", defaultURL: "https://api.anthropic.com",
		defaults: protocol.Object{{Key: "max_tokens", Value: protocol.Int(anthropicMaxTokens)}},
		endpoint: func(root *url.URL) *url.URL {
			if path.Base(root.Path) == "v1" { // written like the other maker's
				return root.JoinPath("messages")
			}
			return root.JoinPath("v1/messages")
		},
		sign: func(header http.Header, key string) {
			header.Set("Anthropic-Version", anthropicVersion)
			if key != "" {
				header.Set("X-Api-Key", key)
			}
		},
		request: func(settings protocol.Object, system string, conversation []Message) protocol.Object {
			return settings.With("system", protocol.String(system)).With("messages", messageList(conversation))
		},
		answer: anthropicMessage,
	},
}

func messageList(messages []Message) protocol.Value {
	items := make([]protocol.Value, len(messages))
	for i, m := range messages {
		items[i] = protocol.Object{{Key: "role", Value: protocol.String(m.Role)}, {Key: "content", Value: protocol.String(m.Content)}}.Value()
	}
	return protocol.List(items...)
}

func chatCompletion(reply protocol.Value) (Call, error) {
	choices := reply.Get("choices").Items()
	if len(choices) == 0 {
		return Call{}, errors.New("it has no choices")
	}
	message, usage := choices[0].Get("message"), reply.Get("usage")
	call := Call{
		Text:      cmp.Or(message.Get("content").Text(), blocks(message.Get("content"), "text"), message.Get("refusal").Text()),
		Reasoning: cmp.Or(message.Get("reasoning_content").Text(), message.Get("reasoning").Text()), // as compatible servers spell it
		Stop:      choices[0].Get("finish_reason").Text(), Model: reply.Get("model").Text(),
		Input: count(usage, "prompt_tokens"), Output: count(usage, "completion_tokens"),
		Thinking: count(usage.Get("completion_tokens_details"), "reasoning_tokens"),
	}
	if message.Get("refusal").Text() != "" {
		call.Stop = "refusal"
	}
	return call.interpreted(), nil
}

func anthropicMessage(reply protocol.Value) (Call, error) {
	content, usage := reply.Get("content"), reply.Get("usage")
	if _, isList := content.AsList(); !isList {
		return Call{}, errors.New("it has no content")
	}
	call := Call{
		Text: blocks(content, "text"), Reasoning: blocks(content, "thinking"),
		Stop: reply.Get("stop_reason").Text(), Model: reply.Get("model").Text(),
		Input:  count(usage, "input_tokens") + count(usage, "cache_creation_input_tokens") + count(usage, "cache_read_input_tokens"),
		Output: count(usage, "output_tokens"), Thinking: count(usage.Get("output_tokens_details"), "thinking_tokens"),
	}
	return call.interpreted(), nil
}

// blocks joins the blocks of one type, each of which holds its text under the type's name.
func blocks(content protocol.Value, kind string) string {
	var text strings.Builder
	for _, block := range content.Items() {
		if block.Get("type").Text() == kind {
			text.WriteString(block.Get(kind).Text())
		}
	}
	return text.String()
}

func count(usage protocol.Value, key string) int { return int(max(0, usage.Get(key).IntOr(0))) }

// interpreted moves inline reasoning out of the text, and marks an answer that is not whole.
func (c Call) interpreted() Call {
	if thoughts, rest, found := strings.Cut(c.Text, "</think>"); found && c.Reasoning == "" {
		c.Reasoning, c.Text = strings.TrimPrefix(strings.TrimSpace(thoughts), "<think>"), strings.TrimSpace(rest)
	}
	switch {
	case slices.Contains([]string{"length", "max_tokens", "model_context_window_exceeded"}, c.Stop):
		c.Unreadable = "it was cut off at the limit on tokens"
	case slices.Contains([]string{"refusal", "content_filter"}, c.Stop):
		c.Unreadable = "it was withheld, with the reason " + c.Stop
	}
	return c
}
