// Package llm asks language models, through the chat completions API or the messages API.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
)

// What a model gets, unless a flag says otherwise.
const (
	DefaultTimeout = 10 * time.Minute
	DefaultRetries = 8 // about a minute of waits, which outlasts a limit by the minute
)

// ErrUnusable says that no later call will fare better, as with a wrong key.
var ErrUnusable = errors.New("the model can't be used")

// Halts reports whether an error of [Model.Ask] ends all calls, and not just the one.
func Halts(err error) bool { return errors.Is(err, ErrUnusable) || errors.Is(err, ErrBudget) }

// Message is one turn of a conversation.
type Message struct {
	Role    string `json:"role"` // user or assistant
	Content string `json:"content"`
}

// User is a message to the model.
func User(text string) Message { return Message{"user", text} }

// Assistant is one from the model.
func Assistant(text string) Message { return Message{"assistant", text} }

// Options say how patient a [Model] is, and what it may spend.
type Options struct {
	Timeout time.Duration // for each request; 0 for the default
	Retries int           // of each call
	Budget  *Budget       // nil for no limit
}

// Model is a language model at an endpoint. It is safe for concurrent callers.
type Model struct {
	name     string
	api      api
	settings protocol.Object // the fields of every request's body
	url      *url.URL
	key      string
	options  Options
	health   health
	client   *http.Client
}

// IsModel tells a model's name from a command.
func IsModel(name string) bool {
	maker, _, found := strings.Cut(strings.TrimSpace(name), ":")
	_, known := apis[maker]
	return found && known
}

// Check reports what is wrong with a model's name. Unlike [Open], it needs no key.
func Check(name string) error {
	_, _, err := parse(name)
	return err
}

// Open takes MAKER:MODEL, then any fields of the request as KEY=VALUE. The environment has the address and the key.
// It sends nothing.
func Open(name string, options Options) (*Model, error) {
	api, settings, err := parse(name)
	if err != nil {
		return nil, err
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	m := &Model{name: name, api: api, settings: settings, key: strings.TrimSpace(os.Getenv(api.keyVariable)), options: options}
	base := strings.TrimSpace(os.Getenv(api.urlVariable))
	if base == "" && m.key == "" {
		return nil, fmt.Errorf("%s needs a key in $%s, or a server that wants none in $%s", name, api.keyVariable, api.urlVariable)
	}
	if strings.ContainsFunc(m.key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fmt.Errorf("$%s has a character that no key has", api.keyVariable)
	}
	root, err := url.Parse(cmp.Or(base, api.defaultURL))
	if err != nil || root.Host == "" || root.Scheme != "http" && root.Scheme != "https" {
		return nil, fmt.Errorf("$%s is no URL; give one such as %s", api.urlVariable, api.defaultURL)
	}
	m.url = api.endpoint(root)
	m.client = m.newClient()
	return m, nil
}

func parse(name string) (api, protocol.Object, error) {
	words, err := shellquote.Split(name)
	if err != nil || !IsModel(name) {
		return api{}, nil, fmt.Errorf("%q is no model; use openai:MODEL or anthropic:MODEL", Redact(name))
	}
	maker, model, _ := strings.Cut(words[0], ":")
	if model == "" {
		return api{}, nil, fmt.Errorf("%s: the model's name is missing; use %s:MODEL", words[0], maker)
	}
	if _, second, _ := strings.Cut(model, ","); IsModel(second) {
		return api{}, nil, fmt.Errorf("%s names several models; give each an --agent of its own", words[0])
	}
	settings := apis[maker].defaults.With("model", protocol.String(model))
	for _, word := range words[1:] {
		key, text, found := strings.Cut(word, "=")
		path := strings.Split(key, ".")
		switch {
		case !found || slices.Contains(path, ""):
			return api{}, nil, fmt.Errorf("%s: %q is no setting; use KEY=VALUE, such as temperature=0", words[0], Redact(word))
		case slices.Contains([]string{"model", "messages", "system", "stream"}, path[0]):
			return api{}, nil, fmt.Errorf("%s: %s can't be set", words[0], path[0])
		case slices.Contains([]string{"key", "api_key", "base_url"}, key):
			return api{}, nil, fmt.Errorf("%s: %s would go into the receipts; use $%s and $%s", words[0], key, apis[maker].keyVariable, apis[maker].urlVariable)
		}
		value, err := protocol.ParseValue([]byte(text))
		if err != nil {
			value = protocol.String(text)
		}
		settings = withPath(settings, path, value)
	}
	return apis[maker], settings, nil
}

func withPath(o protocol.Object, path []string, value protocol.Value) protocol.Object {
	if len(path) > 1 {
		inner, _ := o.Get(path[0]).AsObject()
		value = withPath(inner, path[1:], value).Value()
	}
	return o.With(path[0], value)
}

// Ask gets the next message of a conversation. Even with an error, the call counts its retries.
func (m *Model) Ask(ctx context.Context, system string, conversation []Message) (call Call, err error) {
	settle, err := m.options.Budget.reserve()
	if err != nil {
		return call, err
	}
	body := m.api.request(m.settings, system, conversation).AppendJSON(nil)
	call, err = m.post(ctx, body)
	if err == nil && call.Input+call.Output == 0 {
		call.Input, call.Output, call.Estimated = Tokens(len(body)), Tokens(len(call.Text)+len(call.Reasoning)), true
	}
	settle(call.Input + call.Output)
	return call, err
}

// AskFor asks for a message that read accepts, and once more if the first is unreadable. again words the
// conversation's last message for that second call. It returns every call, with an error too.
func (m *Model) AskFor(ctx context.Context, system string, conversation []Message, read func(text string) error, again func(problem string) string) (calls []Call, err error) {
	const mostAsked = 2
	for {
		call, err := m.Ask(ctx, system, conversation)
		if err != nil {
			call.Error = err.Error()
			return append(calls, call), err
		}
		if call.Unreadable == "" {
			if err := read(call.Text); err != nil {
				call.Unreadable = err.Error()
			}
		}
		calls = append(calls, call)
		switch {
		case call.Unreadable == "":
			return calls, nil
		case len(calls) == mostAsked:
			return calls, fmt.Errorf("%w, twice: %s; it began %s", ErrUnreadable, call.Unreadable, describe.Excerpt([]byte(strings.TrimSpace(call.Text))))
		}
		conversation = append(slices.Clone(conversation[:len(conversation)-1]), User(again(call.Unreadable)))
	}
}

// ErrUnreadable says that the model answered, and that its answer was of no use.
var ErrUnreadable = errors.New("the model's answer could not be read")

// Redact hides the keys in the environment, wherever a server or a command has repeated one.
func Redact(text string) string {
	const shortestKey = 8 // a local server's stand-in, such as x or ollama, is an ordinary word
	for _, api := range apis {
		if key := strings.TrimSpace(os.Getenv(api.keyVariable)); len(key) >= shortestKey {
			text = strings.ReplaceAll(text, key, "[key]")
		}
	}
	return text
}
