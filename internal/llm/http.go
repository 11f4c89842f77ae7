package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
)

const (
	firstWait       = 250 * time.Millisecond
	longestWait     = 32 * time.Second
	longestToldWait = 5 * time.Minute // of those that a server asks for
	maxReply        = 16 << 20        // bytes
	idleConnections = 256             // so that each job keeps its own
	longestProblem  = 400             // characters of a server's message

	// hopelessStreak is how many failures in a row condemn an endpoint that is in doubt.
	hopelessStreak = 5
)

func (m *Model) newClient() *http.Client {
	client := retryablehttp.NewClient().HTTPClient
	client.Timeout = m.options.Timeout
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // the key goes nowhere else
	if transport, ok := client.Transport.(*http.Transport); ok {
		transport.MaxIdleConnsPerHost = idleConnections
	}
	return client
}

// post sends a request until it is answered, or there is no point in going on.
func (m *Model) post(ctx context.Context, body []byte) (call Call, err error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, m.url.String(), body)
	if err != nil {
		return call, err
	}
	request.Header.Set("Content-Type", "application/json")
	m.api.sign(request.Header, m.key)

	var sent time.Time
	retries := 0
	client := &retryablehttp.Client{
		HTTPClient: m.client, RetryMax: m.options.Retries, RetryWaitMin: firstWait, RetryWaitMax: longestWait, Backoff: backoff,
		RequestLogHook: func(_ retryablehttp.Logger, _ *http.Request, n int) { sent, retries = time.Now(), n },
		CheckRetry: func(ctx context.Context, response *http.Response, sendErr error) (again bool, _ error) {
			var failed *failure
			if call, failed = m.read(response, sendErr); failed == nil || ctx.Err() != nil {
				err = nil
				return false, nil
			}
			again, err = m.decide(failed, retries)
			return again, nil
		},
	}
	_, _ = client.Do(request) // CheckRetry has read and closed every reply
	call.Retries, call.Seconds = retries, time.Since(sent).Round(time.Millisecond).Seconds()
	if err = cmp.Or(ctx.Err(), err); err == nil {
		m.health.answered()
	}
	return call, err
}

// failure is a request that got no answer.
type failure struct {
	kind failureKind
	text string
}

type failureKind int

const (
	transient   failureKind = iota // the same request may succeed later
	unreachable                    // likewise, unless nothing was ever there
	refused                        // the server won't take this request, and may take no other
	unwelcome                      // it won't take this conversation, which is too long or was filtered
	barred                         // it will take no request
)

var (
	outOfCredit     = regexp.MustCompile(`(?i)insufficient_quota|billing_error|credit balance`)
	aboutTheContent = regexp.MustCompile(`(?i)context.length|too.long|too.large|content.(filter|policy)|invalid_prompt`)
)

func (m *Model) read(response *http.Response, err error) (Call, *failure) {
	if err != nil {
		return Call{}, connectionFailure(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	body = []byte(Redact(strings.ToValidUTF8(string(body), "\uFFFD")))
	reply, syntaxErr := protocol.ParseValue(body)
	if response.StatusCode != http.StatusOK {
		return Call{}, m.statusFailure(response.StatusCode, body, reply)
	}
	call, shapeErr := m.api.answer(reply)
	if err := cmp.Or(err, syntaxErr, shapeErr); err != nil {
		return Call{}, &failure{transient, fmt.Sprintf("%s is no reply of the API (%v)", describe.Excerpt(body), err)}
	}
	return call, nil
}

func connectionFailure(err error) *failure {
	if withURL := new(url.Error); errors.As(err, &withURL) {
		err = withURL.Err // the URL may hold a password
	}
	if op := new(net.OpError); errors.As(err, &op) && op.Op == "dial" {
		return &failure{unreachable, err.Error()}
	}
	return &failure{transient, err.Error()}
}

func (m *Model) statusFailure(status int, body []byte, reply protocol.Value) *failure {
	problem := cmp.Or(reply.Get("error").Get("message").Text(), reply.Get("error").Text(), reply.Get("message").Text(), string(body))
	text := fmt.Sprintf("HTTP %d: %.*s", status, longestProblem, cmp.Or(strings.Join(strings.Fields(problem), " "), http.StatusText(status)))
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return &failure{barred, text + "; check $" + m.api.keyVariable}
	case status == http.StatusNotFound, status < http.StatusBadRequest:
		return &failure{barred, fmt.Sprintf("%s; check the model's name, and $%s, which leads to /%s", text, m.api.urlVariable, strings.TrimPrefix(m.url.Path, "/"))}
	case status == http.StatusPaymentRequired, outOfCredit.Match(body):
		return &failure{barred, text}
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return &failure{transient, text}
	case status == http.StatusRequestEntityTooLarge, aboutTheContent.Match(body):
		return &failure{unwelcome, text}
	}
	return &failure{refused, text}
}

// decide says whether to send a failed request again, and what the call's error is if not.
func (m *Model) decide(f *failure, retries int) (again bool, err error) {
	if f.kind == unwelcome {
		return false, fmt.Errorf("the model gave no answer: %s", f.text)
	}
	last := f.kind == refused || retries == m.options.Retries
	streak, inDoubt, everAnswered := m.health.failed(last)
	// Many jobs may meet one burst of failures, so this call's own count matters too.
	hopeless := inDoubt && streak >= hopelessStreak && (last || retries+1 >= hopelessStreak)
	switch {
	case f.kind == barred:
		return false, fmt.Errorf("%w: %s: %s", ErrUnusable, m.name, f.text)
	case f.kind == unreachable && !everAnswered:
		return false, fmt.Errorf("%w: %s: %s; check $%s", ErrUnusable, m.name, f.text, m.api.urlVariable)
	case hopeless:
		return false, fmt.Errorf("%w: %s: %d requests in a row failed, the last with %s", ErrUnusable, m.name, streak, f.text)
	}
	return !last, fmt.Errorf("the model gave no answer to %s: %s", describe.Count(retries+1, "request"), f.text)
}

// health tells an endpoint that fails at times from one that always does.
// It is in doubt until it first answers, and again once a call has been given up.
type health struct {
	mu           sync.Mutex
	streak       int // failures since the last answer
	trusted      bool
	everAnswered bool
}

func (h *health) answered() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.streak, h.trusted, h.everAnswered = 0, true, true
}

func (h *health) failed(givenUp bool) (streak int, inDoubt, everAnswered bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.streak++
	inDoubt = !h.trusted
	h.trusted = h.trusted && !givenUp
	return h.streak, inDoubt, h.everAnswered
}

// backoff waits as long as the server says, or else twice as long each time. Jitter keeps the jobs apart.
func backoff(first, longest time.Duration, retries int, response *http.Response) time.Duration {
	wait := min(retryablehttp.DefaultBackoff(first, longest, retries, response), longestToldWait)
	if response != nil {
		if ms, err := strconv.ParseFloat(response.Header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
			wait = time.Duration(min(ms, float64(longestToldWait.Milliseconds())) * float64(time.Millisecond))
		}
	}
	const mostJitter = 0.25
	return wait + time.Duration(rand.Float64()*mostJitter*float64(wait))
}
