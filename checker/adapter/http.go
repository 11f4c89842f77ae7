package adapter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/pace"
	"github.com/dealverify/dealverify/protocol"
)

// maxConnections is how many connections stay open between calls: one for each concurrent client.
const maxConnections = 1024

const messagesPath = "/v1/messages"

// HTTP is a target behind POST /v1/messages. Send is safe for concurrent callers.
// The server holds one world, which every Init wipes.
type HTTP struct {
	ctx       context.Context
	endpoint  string
	header    http.Header
	secrets   secrets
	timeout   time.Duration
	transport *http.Transport // used without a Client, so that no redirect is followed
	playing   sync.Mutex
}

// IsURL reports whether a target's name is meant as a URL, and not as a command.
func IsURL(target string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(strings.TrimSpace(target)), "://")
	return found && (scheme == "http" || scheme == "https")
}

// NewHTTP returns the target at http://HOST:PORT[/PREFIX], or https. Each of headers is
// "Name: value", and is kept out of every error and reply. timeout bounds each reply.
// Once ctx ends, every call fails.
func NewHTTP(ctx context.Context, address string, headers []string, timeout time.Duration) (*HTTP, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	switch { // none of these repeats the address, which may hold a password
	case err != nil || !IsURL(address) || u.Hostname() == "":
		return nil, errors.New("the target's URL is not of the form http://HOST:PORT[/PREFIX]")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, errors.New("the target's URL is printed and saved, so it takes no user, password, query or fragment: put credentials in a header")
	}
	header, err := parseHeaders(headers)
	if err != nil {
		return nil, err
	}
	t := &HTTP{ctx: ctx, endpoint: u.JoinPath(messagesPath).String(), header: header, secrets: secretsIn(header), timeout: timeout}
	if header.Get("Content-Type") == "" {
		header.Set("Content-Type", "application/json")
	}
	t.transport = &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: maxConnections, IdleConnTimeout: time.Second}
	return t, nil
}

// Close drops the connections that are open. The target stays usable.
func (t *HTTP) Close() error {
	t.transport.CloseIdleConnections()
	return nil
}

// Init implements [protocol.Target].
func (t *HTTP) Init(world protocol.Init) (protocol.Profile, error) {
	profile, err := t.greet(world)
	if err != nil && t.ctx.Err() == nil && strings.HasSuffix(t.endpoint, messagesPath+messagesPath) {
		err = fmt.Errorf("%w\n%s is added to the target's URL, so leave it out: %s", err, messagesPath, strings.TrimSuffix(t.endpoint, messagesPath+messagesPath))
	}
	return profile, err
}

func (t *HTTP) greet(world protocol.Init) (protocol.Profile, error) {
	reply, fault := t.post(world.Object())
	switch {
	case t.ctx.Err() != nil:
		return protocol.Profile{}, t.ctx.Err()
	case fault == nil && reply.Wire == nil: // a bare 4xx says nothing about versions
		return protocol.Profile{}, fmt.Errorf("POST %s: Init was answered with %s", t.endpoint, reply.Error.Message)
	}
	return readInitReply(reply, fault, world)
}

// Send implements [protocol.Target].
func (t *HTTP) Send(m protocol.Message) (protocol.Reply, error) {
	began := time.Now()
	reply, fault := t.post(m)
	pace.Note(t.ctx, m, began, fault == nil)
	switch {
	case fault == nil:
		return reply, nil
	case t.ctx.Err() != nil:
		return reply, t.ctx.Err()
	}
	return reply, fault
}

// Play implements [protocol.Player]. Concurrent callers take turns, since they share one world.
func (t *HTTP) Play(world protocol.Init, messages []protocol.Message) (protocol.Profile, []protocol.Reply, error) {
	t.playing.Lock()
	defer t.playing.Unlock()
	return protocol.Play(struct{ protocol.Target }{t}, world, messages)
}

func (t *HTTP) post(o protocol.Object) (protocol.Reply, *protocol.Fault) {
	ctx, cancel := context.WithTimeout(t.ctx, t.timeout)
	defer cancel()
	status, body, err := t.exchange(ctx, o.AppendJSON(nil))
	switch {
	case err != nil && ctx.Err() != nil:
		return protocol.Reply{}, &protocol.Fault{Kind: protocol.Hang, Detail: fmt.Sprintf("the target gave no reply within %v", t.timeout)}
	case err != nil:
		return protocol.Reply{}, &protocol.Fault{Kind: protocol.Crash, Detail: "the connection failed: " + t.secrets.hide(err.Error())}
	case len(body) > maxReply:
		return protocol.Reply{}, &protocol.Fault{Kind: protocol.Flood, Detail: fmt.Sprintf("the target's reply is over %d MiB", maxReply>>20)}
	}
	if wire, err := protocol.ParseObject(bytes.TrimPrefix(body, []byte("\uFEFF"))); err == nil {
		if reply, err := protocol.ReadReply(t.secrets.hideInReply(wire)); err == nil {
			return reply, nil
		}
	}
	answer := fmt.Sprintf("HTTP %d %s and %s", status, http.StatusText(status), describe.Excerpt([]byte(t.secrets.hide(string(body)))))
	switch status / 100 {
	case 4:
		return protocol.Reply{Error: &protocol.Error{Kind: protocol.ValidationError, Code: protocol.CodeMalformed, Message: answer}}, nil
	case 3:
		answer += " (redirects are not followed)"
	}
	return protocol.Reply{}, &protocol.Fault{Kind: protocol.Crash, Detail: "the target answered with " + answer + ", which is no reply"}
}

func (t *HTTP) exchange(ctx context.Context, message []byte) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.endpoint, bytes.NewReader(message))
	if err != nil {
		return 0, nil, err
	}
	request.Header, request.Host = t.header, t.header.Get("Host")
	response, err := t.transport.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	return response.StatusCode, body, err
}
