// Package llmserver stands in for both makers' endpoints, with their documented replies and errors.
package llmserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// Key is the one that the server takes.
const Key = "sk-test-0123456789abcdef"

// The tokens that it reports for each answer.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// Request is one call, in either API.
type Request struct {
	Number   int // from 1
	Model    string
	System   string
	Messages []struct{ Role, Content string } // without the system's
	Body     []byte                           `json:"-"`
}

// Last is the text of the latest message.
func (r Request) Last() string { return r.Messages[len(r.Messages)-1].Content }

// Reply is an answer or, with a Status, an error whose message is the Text.
type Reply struct {
	Text, Reasoning string
	Truncated       bool // at the limit on tokens
	Refused         bool
	NoUsage         bool

	Status int
	Code   string // the error's, if not the usual one of the status
	Torn   bool   // the connection ends half-way through the body
}

// Server is a running endpoint.
type Server struct {
	URL string

	answer   func(Request) Reply
	mu       sync.Mutex
	requests []Request
}

// Start serves until the test ends, and points the environment at the server. answer is called concurrently.
func Start(t testing.TB, answer func(Request) Reply) *Server {
	s := &Server{answer: answer}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, false) })
	routes.HandleFunc("POST /v1/messages", func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, true) })
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	s.URL = server.URL
	t.Setenv("OPENAI_BASE_URL", s.URL+"/v1")
	t.Setenv("ANTHROPIC_BASE_URL", s.URL)
	t.Setenv("OPENAI_API_KEY", Key)
	t.Setenv("ANTHROPIC_API_KEY", Key)
	return s
}

// Requests lists those so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[:len(s.requests):len(s.requests)]
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, anthropic bool) {
	body, _ := io.ReadAll(r.Body) // what is cut off is no JSON
	request := Request{Body: body}
	valid := json.Unmarshal(body, &request) == nil && request.Model != "" && len(request.Messages) > 0
	if valid && !anthropic && request.Messages[0].Role == "system" {
		request.System, request.Messages = request.Messages[0].Content, request.Messages[1:]
	}
	for i, m := range request.Messages {
		valid = valid && m.Content != "" && m.Role == []string{"user", "assistant"}[i%2]
	}
	s.mu.Lock()
	request.Number = len(s.requests) + 1
	s.requests = append(s.requests, request)
	s.mu.Unlock()

	var reply Reply
	switch key := cmp.Or(r.Header.Get("X-Api-Key"), r.Header.Get("Authorization")); {
	case key != Key && key != "Bearer "+Key:
		reply = Reply{Status: http.StatusUnauthorized, Text: "Incorrect API key provided: " + key}
	case !valid || anthropic && r.Header.Get("Anthropic-Version") == "":
		reply = Reply{Status: http.StatusBadRequest, Text: "The request is not valid."}
	default:
		reply = s.answer(request)
	}
	write(w, reply, request.Model, anthropic)
}

type object = map[string]any

func write(w http.ResponseWriter, reply Reply, model string, anthropic bool) {
	var answer object
	switch {
	case reply.Status != 0:
		answer = failure(reply, anthropic)
		w.Header().Set("Retry-After-Ms", "1")
	case anthropic:
		answer = message(reply, model)
	default:
		answer = completion(reply, model)
	}
	if reply.NoUsage {
		delete(answer, "usage")
	}
	body, _ := json.Marshal(answer) // plain data
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", fmt.Sprint(len(body)))
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	if reply.Torn {
		body = body[:len(body)/2]
	}
	_, _ = w.Write(body) // the client may have gone
}

var errorTypes = map[int]string{
	400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error",
	404: "not_found_error", 429: "rate_limit_error", 500: "api_error", 529: "overloaded_error",
}

func failure(reply Reply, anthropic bool) object {
	kind, text := cmp.Or(errorTypes[reply.Status], "api_error"), cmp.Or(reply.Text, http.StatusText(reply.Status))
	if anthropic {
		return object{"type": "error", "error": object{"type": kind, "message": text}, "request_id": "req_1"}
	}
	return object{"error": object{"type": kind, "message": text, "param": nil, "code": cmp.Or(reply.Code, kind)}}
}

func completion(reply Reply, model string) object {
	said, finish := object{"role": "assistant", "content": reply.Text, "refusal": nil}, "stop"
	if reply.Reasoning != "" {
		said["reasoning_content"] = reply.Reasoning
	}
	if reply.Refused {
		said["content"], said["refusal"] = nil, reply.Text
	}
	if reply.Truncated {
		finish = "length"
	}
	return object{
		"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": model + "-1",
		"choices": []object{{"index": 0, "message": said, "finish_reason": finish, "logprobs": nil}},
		"usage": object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
			"completion_tokens_details": object{"reasoning_tokens": min(len(reply.Reasoning), OutputTokens/2)}},
	}
}

func message(reply Reply, model string) object {
	var content []object
	if reply.Reasoning != "" {
		content = append(content, object{"type": "thinking", "thinking": reply.Reasoning, "signature": "c2ln"})
	}
	stop := "end_turn"
	if reply.Refused {
		stop = "refusal"
	}
	if reply.Truncated {
		stop = "max_tokens"
	}
	const cached = InputTokens / 4
	return object{
		"id": "msg_1", "type": "message", "role": "assistant", "model": model + "-1",
		"content": append(content, object{"type": "text", "text": reply.Text}), "stop_reason": stop, "stop_sequence": nil,
		"usage": object{"input_tokens": InputTokens - 2*cached, "cache_creation_input_tokens": cached, "cache_read_input_tokens": cached,
			"output_tokens": OutputTokens, "output_tokens_details": object{"thinking_tokens": min(len(reply.Reasoning), OutputTokens/2)}},
	}
}
