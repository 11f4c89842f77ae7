package adapter_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/protocol"
)

func serveHTTP(t *testing.T, timeout time.Duration, handler http.HandlerFunc, headers ...string) *adapter.HTTP {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	target, err := adapter.NewHTTP(t.Context(), server.URL+"/prefix/", headers, timeout)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, target.Close()) })
	return target
}

func answerHTTP(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestHTTPSendsEachObjectAsAPost(t *testing.T) {
	requests := make(chan string, 2)
	target := serveHTTP(t, time.Minute, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- fmt.Sprint(r.Method, " ", r.Host, r.URL, " ", r.Header["Content-Type"], r.Header["X-Key"], " ", string(body))
		fmt.Fprint(w, `{"ok":true,"omits":["pool"]}`)
	}, "x-key: k1, k2", "Host: localhost")
	profile, replies, err := protocol.Play(target, protocol.Init{Version: protocol.V03}, []protocol.Message{protocol.Tick(1)})
	require.NoError(t, err)
	assert.True(t, profile.Lacks(protocol.FeaturePool))
	assert.True(t, replies[0].OK)
	assert.Contains(t, <-requests, `{"type":"Init"`)
	assert.Equal(t, `POST localhost/prefix/v1/messages [application/json] [k1, k2] {"type":"Tick"}`, <-requests)
}

func TestHTTPReadsTheBodyBeforeTheStatus(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{200, "\uFEFF{\"ok\":true}\r\n", "ok"},
		{500, `{"ok":true}`, "ok"},
		{409, `{"ok":false,"error":{"kind":"StateError","code":"duplicate"}}`, "duplicate"},
		{422, `{"detail":"no"}`, "malformed"},
		{400, `<html>`, "malformed"},
		{200, `{"ok":"true"}`, "crash"},
		{204, ``, "crash"},
		{307, ``, "crash"},
		{502, `gone`, "crash"},
		{503, `{"ok":true}`, "ok"},
	} {
		reply, err := serveHTTP(t, time.Minute, answerHTTP(c.status, c.body)).Send(protocol.Tick(1))
		got := "ok"
		if fault, ok := err.(*protocol.Fault); ok { //nolint:errorlint // it is not wrapped
			got = string(fault.Kind)
		} else if !reply.OK {
			got = reply.Error.Code
		}
		assert.Equal(t, c.want, got, "%d %s", c.status, c.body)
	}
}

func TestHTTPFaults(t *testing.T) {
	stall := func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		<-r.Context().Done()
	}
	var fault *protocol.Fault
	_, err := serveHTTP(t, 10*time.Millisecond, stall).Send(protocol.Tick(1))
	require.ErrorAs(t, err, &fault)
	assert.Equal(t, protocol.Hang, fault.Kind)

	dropping := serveHTTP(t, time.Minute, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	_, err = dropping.Send(protocol.Tick(1))
	require.ErrorAs(t, err, &fault)
	assert.Equal(t, protocol.Crash, fault.Kind)
	_, err = dropping.Init(protocol.Init{Version: protocol.V03})
	require.ErrorContains(t, err, "no answer to Init")
	assert.NotErrorAs(t, err, &fault)
}

func TestHTTPInterruptionIsNoFault(t *testing.T) {
	server := httptest.NewServer(answerHTTP(200, `{"ok":true}`))
	defer server.Close()
	ctx, cancel := context.WithCancel(t.Context())
	target, err := adapter.NewHTTP(ctx, server.URL, nil, time.Minute)
	require.NoError(t, err)
	cancel()
	_, err = target.Send(protocol.Tick(1))
	assert.Equal(t, context.Canceled, err)
}

func TestHTTPRefusedInitIsNoMissingVersion(t *testing.T) {
	_, err := serveHTTP(t, time.Minute, answerHTTP(401, "who are you?")).Init(protocol.Init{Version: protocol.V03})
	require.ErrorContains(t, err, "HTTP 401 Unauthorized and `who are you?`")
	assert.NotErrorIs(t, err, protocol.ErrUnsupportedVersion)
}

func TestHTTPHidesEchoedHeaders(t *testing.T) {
	for status, body := range map[int]string{
		200: `{"ok":false,"to":["C1"],"error":{"kind":"k","code":"c","message":"bad s3cret"},"debug":[{"auth":"Bearer s\u0033cret"}]}`,
		400: "s3cret is wrong", 401: "s3cret is wrong", 500: "cookie c00kie",
	} {
		target := serveHTTP(t, time.Minute, answerHTTP(status, body), "Authorization: Bearer s3cret", "Cookie: a=c00kie; b=2", "X-Party: C1")
		reply, err := target.Send(protocol.Tick(1))
		_, initErr := target.Init(protocol.Init{Version: protocol.V03})
		output := fmt.Sprint(reply.Object(), reply.Error, err, initErr)
		assert.Contains(t, output, "•••")
		assert.NotRegexp(t, "s3cret|c00kie", output)
		if status == 200 {
			assert.Equal(t, []string{"C1"}, reply.To)
		}
	}
}

func TestHTTPRefusesBadSettingsWithoutRepeatingThem(t *testing.T) {
	for _, c := range [][]string{
		{"http://"}, {"ftp://localhost"}, {"http://me:s3cret@localhost"}, {"http://localhost/?key=s3cret"}, {"http://localhost:s3cret"},
		{"http://localhost", "Bearer s3cret"}, {"http://localhost", "A b: s3cret"}, {"http://localhost", "A: s3cret\nB: c"},
	} {
		_, err := adapter.NewHTTP(t.Context(), c[0], c[1:], time.Second)
		require.Error(t, err, c)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}

func TestHTTPPointsOutAPathGivenTwice(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	for path, hinted := range map[string]bool{"/v1/messages": true, "/v1/messages/": true, "/v1": false} {
		target, err := adapter.NewHTTP(t.Context(), server.URL+path, nil, time.Minute)
		require.NoError(t, err)
		_, err = target.Init(protocol.Init{Version: protocol.V03})
		require.Error(t, err)
		assert.Equal(t, hinted, strings.HasSuffix(err.Error(), "leave it out: "+server.URL), err)
	}
}

func TestHTTPNeverSendsAMessageTwice(t *testing.T) {
	for _, name := range []string{"Idempotency-Key", "x-idempotency-KEY", "X-Other"} {
		var requests atomic.Int32
		target := serveHTTP(t, time.Minute, func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "key-7", r.Header.Get(name))
			if requests.Add(1) == 2 {
				panic(http.ErrAbortHandler) // drops a connection that has been used before
			}
			fmt.Fprint(w, `{"ok":true}`)
		}, name+": key-7")
		_, err := target.Send(protocol.Tick(1))
		require.NoError(t, err)
		_, err = target.Send(protocol.Tick(1))
		assert.ErrorIs(t, err, protocol.ErrUnknownOutcome, name)
		assert.EqualValues(t, 2, requests.Load(), name)
	}
}
