package llm

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/dealverify/dealverify/internal/describe"
)

// Call is the receipt of one question to a model or a command.
type Call struct {
	Text       string `json:"text,omitempty"` // the whole answer
	Reasoning  string `json:"reasoning,omitempty"`
	Stop       string `json:"stop_reason,omitempty"`
	Model      string `json:"model,omitempty"`      // as the server names it
	Unreadable string `json:"unreadable,omitempty"` // why the answer was of no use
	Error      string `json:"error,omitempty"`      // why there was none

	Input     int     `json:"input_tokens,omitzero"`
	Output    int     `json:"output_tokens,omitzero"`
	Thinking  int     `json:"reasoning_tokens,omitzero"` // a part of Output
	Estimated bool    `json:"tokens_estimated,omitzero"` // the server gave no counts
	Retries   int     `json:"retries,omitzero"`
	Seconds   float64 `json:"seconds,omitzero"` // of the last request alone
}

// Usage sums calls up.
type Usage struct {
	Calls      int  `json:"calls"`
	Input      int  `json:"input_tokens"`
	Output     int  `json:"output_tokens"`
	Thinking   int  `json:"reasoning_tokens"`
	Estimated  bool `json:"tokens_estimated,omitzero"`
	Retries    int  `json:"retries"`    // requests sent again, and fresh processes after a crash
	Unreadable int  `json:"unreadable"` // answers
}

// Count adds calls.
func (u *Usage) Count(calls ...Call) {
	for _, c := range calls {
		u.Add(Usage{Calls: 1, Input: c.Input, Output: c.Output, Thinking: c.Thinking, Estimated: c.Estimated, Retries: c.Retries})
		if c.Unreadable != "" {
			u.Unreadable++
		}
	}
}

// Add adds another sum.
func (u *Usage) Add(other Usage) {
	u.Calls += other.Calls
	u.Input += other.Input
	u.Output += other.Output
	u.Thinking += other.Thinking
	u.Estimated = u.Estimated || other.Estimated
	u.Retries += other.Retries
	u.Unreadable += other.Unreadable
}

// Tokens counts those sent and those received.
func (u Usage) Tokens() int { return u.Input + u.Output }

// String is "" if there was no call.
func (u Usage) String() string {
	if u.Calls == 0 {
		return ""
	}
	parts := []string{describe.Count(u.Calls, "call")}
	if u.Tokens() > 0 {
		tokens := fmt.Sprintf("%s (%s in, %s out)", describe.Count(u.Tokens(), "token"), describe.Number(u.Input), describe.Number(u.Output))
		if u.Estimated {
			tokens = "about " + tokens
		}
		parts = append(parts, tokens)
	}
	if u.Retries > 0 {
		parts = append(parts, describe.Number(u.Retries)+" tried again")
	}
	if u.Unreadable > 0 {
		parts = append(parts, describe.Count(u.Unreadable, "unreadable answer"))
	}
	return strings.Join(parts, ", ")
}

// Tokens estimates the tokens in so many bytes of text.
func Tokens(bytes int) int {
	const bytesPerToken = 4
	return (bytes + bytesPerToken - 1) / bytesPerToken
}

// ErrBudget says that the next call would pass the [Budget].
var ErrBudget = errors.New("the token budget is spent")

// Budget caps the tokens of several models together. A nil one has no limit.
// A call's size is known only afterwards, so each is taken to be as large as the largest so far.
type Budget struct {
	Limit int

	mu       sync.Mutex
	spent    int
	largest  int
	inFlight int
}

// Spend counts tokens that no model of this budget used: those of an earlier run, or of a command.
func (b *Budget) Spend(tokens int) {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.spent += tokens
	}
}

func (b *Budget) reserve() (settle func(tokens int), err error) {
	if b == nil {
		return func(int) {}, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spent >= b.Limit || b.spent+(b.inFlight+1)*b.largest > b.Limit {
		return nil, ErrBudget
	}
	b.inFlight++
	return func(tokens int) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.inFlight--
		b.spent += tokens
		b.largest = max(b.largest, tokens)
	}, nil
}
