package adapter

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dealverify/dealverify/internal/pace"
	"github.com/dealverify/dealverify/protocol"
)

// maxConnections is how many connections stay open between calls: one for each concurrent client.
const maxConnections = 1024

const messagesPath = "/v1/messages"

// mostPlays bounds how often a transcript starts over because an outcome is unknown.
const mostPlays = 10

// HTTPConfig says where a server is, and what its answers mean.
type HTTPConfig struct {
	// Addresses are http://HOST:PORT[/PREFIX], or https. Several are replicas of one world.
	Addresses []string
	// Headers are each "Name: value", and are kept out of every error and reply.
	Headers []string
	Timeout time.Duration // bounds each reply

	// NotApplied lists the statuses, such as "409", after which a message has had no effect and is sent again.
	NotApplied []string
	// Indeterminate lists those after which it may have its effect once or not at all, and may list "drop" and "timeout".
	Indeterminate []string

	// Shared, unless it is nil, says that others use the server, which then gets no Init and no Tick.
	// It stands in for the server's answer to Init.
	Shared *protocol.Profile
}

// HTTP is a [protocol.Service] behind POST /v1/messages. Send is safe for concurrent callers.
// The server holds one world, which every Init wipes unless the server is shared.
type HTTP struct {
	ctx       context.Context
	endpoints []string
	header    http.Header
	secrets   secrets
	timeout   time.Duration
	outcomes
	tenant *tenant // nil unless the server is shared

	keepAlive, noKeepAlive *http.Transport // used without a Client, so that no redirect is followed
	singleUse              atomic.Bool     // no connection is used twice
	unknownInARow          atomic.Int32
	playing                sync.Mutex
	late                   sync.RWMutex // held for reading by requests that may outlast their calls

	mu      sync.Mutex
	spread  *rand.Rand // chooses replicas
	answers map[string]int
}

// IsURL reports whether a target's name is meant as a URL, and not as a command.
func IsURL(target string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(strings.TrimSpace(target)), "://")
	return found && (scheme == "http" || scheme == "https")
}

// NewHTTP is [NewService] for one address, with no status given a meaning.
func NewHTTP(ctx context.Context, address string, headers []string, timeout time.Duration) (*HTTP, error) {
	return NewService(ctx, HTTPConfig{Addresses: []string{address}, Headers: headers, Timeout: timeout})
}

// NewService returns the target that the config describes. Once ctx ends, every call fails.
func NewService(ctx context.Context, config HTTPConfig) (*HTTP, error) {
	if len(config.Addresses) == 0 {
		return nil, errors.New("the target has no URL")
	}
	t := &HTTP{
		ctx: ctx, timeout: config.Timeout, outcomes: outcomes{config.NotApplied, config.Indeterminate},
		keepAlive:   &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: maxConnections, IdleConnTimeout: time.Second},
		noKeepAlive: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
		spread:      rand.New(rand.NewPCG(0, 0)), answers: map[string]int{},
	}
	for _, address := range config.Addresses {
		endpoint, err := endpointOf(address)
		if err != nil {
			return nil, err
		}
		if slices.Contains(t.endpoints, endpoint) {
			return nil, fmt.Errorf("%s is given twice, and is no replica of itself", address)
		}
		t.endpoints = append(t.endpoints, endpoint)
	}
	var err error
	if t.header, err = parseHeaders(config.Headers); err != nil {
		return nil, err
	}
	t.secrets = secretsIn(t.header)
	if t.header.Get("Content-Type") == "" {
		t.header.Set("Content-Type", "application/json")
	}
	if config.Shared != nil {
		t.tenant, err = newTenant(t, *config.Shared)
	}
	if err = errors.Join(err, t.validate()); err != nil {
		return nil, err
	}
	return t, nil
}

func endpointOf(address string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	switch { // none of these repeats the address, which may hold a password
	case err != nil || !IsURL(address) || u.Hostname() == "":
		return "", errors.New("the target's URL is not of the form http://HOST:PORT[/PREFIX]")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return "", errors.New("the target's URL is printed and saved, so it takes no user, password, query or fragment: put credentials in a header")
	}
	return u.JoinPath(messagesPath).String(), nil
}

// Close closes the deals that it can on a shared server, and drops the connections that are open. The target stays usable.
func (t *HTTP) Close() error {
	if t.tenant != nil {
		t.tenant.closeDeals()
	}
	t.keepAlive.CloseIdleConnections()
	return nil
}

// Init implements [protocol.Target]. Every replica gets it, so that none keeps a cache of the last world.
func (t *HTTP) Init(world protocol.Init) (profile protocol.Profile, err error) {
	t.awaitLateCalls()
	if t.tenant != nil {
		return t.tenant.begin(world)
	}
	for i := range t.endpoints {
		own, err := t.greet(i+1, world)
		if err != nil {
			return own, err
		}
		profile = own.Common(profile)
	}
	t.awaitLateCalls()
	return profile, nil
}

func (t *HTTP) awaitLateCalls() {
	t.late.Lock()
	defer t.late.Unlock()
}

// greet sends an Init, and reads the answer.
func (t *HTTP) greet(replica int, world protocol.Init) (profile protocol.Profile, err error) {
	reply, err := t.insist(replica, world.Object())
	var fault *protocol.Fault
	switch {
	case err == nil && reply.Wire == nil: // a bare 4xx says nothing about versions
		err = fmt.Errorf("POST %s: Init was answered with %s", t.endpoints[replica-1], reply.Error.Message)
	case err == nil || errors.As(err, &fault):
		profile, err = readInitReply(reply, fault, world)
	}
	return profile, t.located(replica, err)
}

// insist sends an object that may take effect any number of times, until its outcome is known.
func (t *HTTP) insist(replica int, o protocol.Object) (protocol.Reply, error) {
	for {
		reply, err := t.call(t.ctx, replica, o)
		if !errors.Is(err, protocol.ErrUnknownOutcome) {
			return reply, err
		}
	}
}

// located adds what is known of the address to an error in getting started.
func (t *HTTP) located(replica int, err error) error {
	address, doubled := strings.CutSuffix(t.endpoints[replica-1], messagesPath+messagesPath)
	switch {
	case err == nil || t.ctx.Err() != nil:
		return err
	case doubled:
		return fmt.Errorf("%w\n%s is added to the target's URL, so leave it out: %s", err, messagesPath, address)
	case len(t.endpoints) > 1:
		return fmt.Errorf("replica %d, %s: %w", replica, strings.TrimSuffix(address, messagesPath), err)
	}
	return err
}

// Send implements [protocol.Target].
func (t *HTTP) Send(m protocol.Message) (protocol.Reply, error) { return t.SendTo(0, m) }

// SendTo implements [protocol.Service]. Past the last replica, the count starts again from the first.
func (t *HTTP) SendTo(replica int, m protocol.Message) (reply protocol.Reply, err error) {
	began := time.Now()
	defer func() {
		pace.Note(t.ctx, m, began, err == nil && (reply.Delivery == nil || reply.Delivery.Refused == nil)) // a pause before a retry is no slow reply
	}()
	replica = t.choose(replica)
	if t.tenant != nil {
		return t.tenant.send(replica, m)
	}
	return t.call(t.ctx, replica, m)
}

func (t *HTTP) choose(replica int) int {
	if replica > 0 {
		return 1 + (replica-1)%len(t.endpoints)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return 1 + t.spread.IntN(len(t.endpoints))
}

// Replicas implements [protocol.Service].
func (t *HTTP) Replicas() int { return len(t.endpoints) }

// Lock implements [protocol.Service].
func (t *HTTP) Lock() { t.playing.Lock() }

// Unlock implements [protocol.Service].
func (t *HTTP) Unlock() { t.playing.Unlock() }

// Play implements [protocol.Player]. Concurrent callers take turns, since they share one world.
// To have every reply, it starts over after an unknown outcome.
func (t *HTTP) Play(world protocol.Init, messages []protocol.Message) (profile protocol.Profile, replies []protocol.Reply, err error) {
	t.Lock()
	defer t.Unlock()
	for range mostPlays {
		profile, replies, err = protocol.Play(struct{ protocol.Target }{t}, world, messages)
		if !errors.Is(err, protocol.ErrUnknownOutcome) {
			break
		}
	}
	return profile, replies, err
}

// Answers counts the requests so far by what came back: a status, drop, timeout or "no connection".
func (t *HTTP) Answers() map[string]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.answers)
}

func (t *HTTP) count(answer string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.answers[answer]++
}
