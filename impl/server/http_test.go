package server

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/impl/store"
	"github.com/dealverify/dealverify/protocol"
)

// running is a server on loopback, with a client.
type running struct {
	*Server
	client *http.Client
	cancel func()
	wait   func() error
}

func start(t testing.TB, config Config, adjust ...func(*Server)) running {
	t.Helper()
	config.Address = ":0"
	s, err := Listen(config)
	require.NoError(t, err)
	for _, f := range adjust {
		f(s)
	}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- s.Serve(ctx) }()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	r := running{s, client, cancel, sync.OnceValue(func() error { return <-done })}
	t.Cleanup(func() { _ = r.stop() })
	return r
}

func (r running) stop() error {
	r.client.CloseIdleConnections()
	r.cancel()
	return r.wait()
}

// post returns the status and the body, or 0 and the error.
func (r running) post(body string, adjust ...func(*http.Request)) (int, string) {
	request, err := http.NewRequest(http.MethodPost, r.URL()+messagesPath, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	request.Header.Set("Content-Type", jsonType)
	for _, f := range adjust {
		f(request)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, strings.TrimSpace(string(text))
}

func (r running) reply(t *testing.T, body string) string {
	t.Helper()
	status, reply := r.post(body)
	require.Equal(t, http.StatusOK, status, reply)
	return reply
}

func header(key, value string) func(*http.Request) {
	return func(r *http.Request) { r.Header.Set(key, value) }
}

func host(name string) func(*http.Request) { return func(r *http.Request) { r.Host = name } }

func TestHTTPInMemory(t *testing.T) {
	s := start(t, Config{})
	assert.Regexp(t, `^http://127\.0\.0\.1:\d+$`, s.URL())
	assert.Contains(t, s.reply(t, offer("d", protocol.V03)), `"Offered"`)
	assert.Contains(t, s.reply(t, `{"type":"Init"}`), `{"ok":true,"name":"dealverify"`)
	assert.Contains(t, s.reply(t, protocol.Accept("d", "A").String()), protocol.CodeUnknownDeal)
	assert.Contains(t, s.reply(t, "nonsense"), protocol.CodeMalformed)
	assert.NoError(t, s.stop())
}

func TestADurableServerKeepsItsDealsUnlessResetIsAllowed(t *testing.T) {
	config := Config{DB: filepath.Join(t.TempDir(), "deals.db")}
	s := start(t, config)
	assert.Contains(t, s.reply(t, `{"type":"Init","protocol_version":"v0.2"}`), `"ok":true`)
	s.reply(t, offer("d", protocol.V02))
	assert.Regexp(t, `"ok":false.*"reset_refused".*--allow-reset`, s.reply(t, `{"type":"Init"}`))
	require.NoError(t, s.stop())

	config.AllowReset = true
	replies := converse(t, config, protocol.Accept("d", "A").String(), `{"type":"Init"}`, protocol.Query("d").String())
	assert.Contains(t, replies[0], `"AcceptedPendingHold"`)
	assert.Contains(t, replies[2], `"Proposed"`)
}

func TestBindAddress(t *testing.T) {
	for address, want := range map[string]string{
		":80": "127.0.0.1:80", "LocalHost:80": "127.0.0.1:80", "127.0.0.2:80": "127.0.0.2:80", "[::1]:80": "[::1]:80",
	} {
		got, err := bindAddress(address, "")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	// bindAddress only reads text, so none of these is bound or looked up.
	for _, address := range []string{"0.0.0.0:80", "[::]:80", "192.0.2.1:80", "localhost.invalid:80", "127.0.0.1.invalid:80"} {
		_, err := bindAddress(address, "")
		assert.ErrorContains(t, err, "needs a bearer token", address)
		got, err := bindAddress(address, "secret")
		require.NoError(t, err)
		assert.Equal(t, address, got)
	}
}

func TestListenReportsBadConfigurations(t *testing.T) {
	garbage := filepath.Join(t.TempDir(), "notes.txt")
	require.NoError(t, os.WriteFile(garbage, []byte("notes"), 0o600))
	taken := start(t, Config{}).listener.Addr().String()
	for config, cause := range map[Config]string{
		{Address: "8080"}:              "write HOST:PORT",
		{Address: ":"}:                 "write HOST:PORT",
		{Address: taken}:               taken,
		{Address: ":0", Token: "\n"}:   "not blank",
		{Address: ":0", Token: "a\nb"}: "one line",
		{Address: ":0", DB: garbage}:   store.ErrDamaged.Error(),
	} {
		_, err := Listen(config)
		assert.ErrorContains(t, err, cause)
	}
}

func TestRequestsThatNeverReachTheEngine(t *testing.T) {
	open, guarded := start(t, Config{}), start(t, Config{Token: "secret\n"})
	bearer := header("Authorization", "bearer secret")
	for name, c := range map[string]struct {
		server running
		adjust func(*http.Request)
		status int
	}{
		"foreign host": {open, host("localhost.invalid:80"), http.StatusForbidden},
		"form":         {open, header("Content-Type", "text/plain"), http.StatusUnsupportedMediaType},
		"no type":      {open, header("Content-Type", ""), http.StatusUnsupportedMediaType},
		"method":       {open, func(r *http.Request) { r.Method = http.MethodPut }, http.StatusMethodNotAllowed},
		"path":         {open, func(r *http.Request) { r.URL.Path = "/" }, http.StatusNotFound},
		"no token":     {guarded, header("Authorization", ""), http.StatusUnauthorized},
		"wrong token":  {guarded, header("Authorization", "Bearer secre"), http.StatusUnauthorized},
		"wrong scheme": {guarded, header("Authorization", "Basic secret"), http.StatusUnauthorized},
	} {
		status, _ := c.server.post(tick, c.adjust)
		assert.Equal(t, c.status, status, name)
	}
	status, _ := open.post(tick + strings.Repeat(" ", maxMessageBytes+1-len(tick)))
	assert.Equal(t, http.StatusRequestEntityTooLarge, status)

	for _, adjust := range []func(*http.Request){host("localhost"), host("[::1]:80"), header("Content-Type", "Application/JSON; charset=utf-8")} {
		_, reply := open.post(ledgerQuery, adjust)
		assert.Contains(t, reply, `"now":0`)
	}
	_, reply := guarded.post(ledgerQuery, bearer, host("deals.invalid"))
	assert.Contains(t, reply, `"now":0`)
}

func TestABodyThatStopsShortIsRefused(t *testing.T) {
	s := start(t, Config{}, func(s *Server) { s.http.ReadTimeout, s.http.ReadHeaderTimeout = 100*time.Millisecond, time.Minute })
	conn, err := net.Dial("tcp", s.listener.Addr().String())
	require.NoError(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: %s\r\nContent-Length: 99\r\n\r\n%s", messagesPath, jsonType, tick)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusRequestTimeout, response.StatusCode)
}

// scripted is a world whose Handle returns the error that the test chooses, when it chooses.
type scripted struct {
	memory
	entered chan struct{}
	outcome chan error
}

func newScripted() *scripted {
	return &scripted{entered: make(chan struct{}, 1), outcome: make(chan error, 1)}
}

func (w *scripted) Handle(protocol.Message) (protocol.Reply, error) {
	w.entered <- struct{}{}
	return protocol.Reply{OK: true}, <-w.outcome
}

func TestAStorageFailureIsNoReplyAndStopsTheServer(t *testing.T) {
	w := newScripted()
	w.outcome <- assert.AnError
	s := start(t, Config{}, func(s *Server) { s.service.world = w })
	status, body := s.post(tick)
	assert.Equal(t, http.StatusInternalServerError, status)
	_, err := protocol.ParseReply([]byte(body))
	assert.Error(t, err)
	assert.ErrorIs(t, s.wait(), assert.AnError)
}

func TestAStorageFailureEndsStdioWithoutAReply(t *testing.T) {
	w := newScripted()
	w.outcome <- assert.AnError
	var out strings.Builder
	err := (&service{world: w}).serveLines(t.Context(), strings.NewReader(tick+"\n"+tick), &out)
	assert.ErrorIs(t, err, assert.AnError)
	assert.Empty(t, out.String())
}

func TestShutdownLetsARequestFinish(t *testing.T) {
	w := newScripted()
	s := start(t, Config{}, func(s *Server) {
		s.service.world = w
		s.http.RegisterOnShutdown(func() { w.outcome <- nil })
	})
	go func() {
		<-w.entered
		s.cancel()
	}()
	assert.Equal(t, okReply, s.reply(t, tick))
	assert.NoError(t, s.wait())
}
