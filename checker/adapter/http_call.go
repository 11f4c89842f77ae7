// This file takes one message to one replica, and reads what comes back.

package adapter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"time"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
)

const (
	// patience is for how many reply time-outs a message that was not applied is sent again.
	patience = 2
	// mostUnknownInARow is where a target that never gives a plain answer is given up.
	mostUnknownInARow = 20
	// leastOvertime is how long a call that has timed out stays open, if the reply time-out is shorter.
	leastOvertime = time.Second
	// dyingTime lets a server that dropped a connection by dying close its port too.
	dyingTime = 50 * time.Millisecond
)

var errNotApplied = errors.New("not applied")

// call sends an object until it is not refused. The reply has a Delivery, even beside an error.
func (t *HTTP) call(ctx context.Context, replica int, o protocol.Object) (protocol.Reply, error) {
	delivery := new(protocol.Delivery)
	if len(t.endpoints) > 1 {
		delivery.Replica = replica
	}
	message := o.AppendJSON(nil)
	for began := time.Now(); ctx.Err() == nil; {
		a := t.post(ctx, t.endpoints[replica-1], message)
		if ctx.Err() != nil {
			break
		}
		t.count(a.name())
		delivery.Status = a.status
		reply, err := t.read(a, delivery)
		reply.Delivery = delivery
		if !errors.Is(err, errNotApplied) {
			return reply, t.limitUnknown(err)
		}
		delivery.Refused = append(delivery.Refused, a.status)
		pause := a.pause(len(delivery.Refused))
		if time.Since(began)+pause > patience*t.timeout {
			return reply, t.tooBusy(a, len(delivery.Refused))
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
	return protocol.Reply{}, ctx.Err()
}

func (t *HTTP) tooBusy(last answer, refusals int) error {
	said := t.describe(last)
	if last.retryAfter != "" {
		said += ", and Retry-After " + describe.Excerpt([]byte(t.secrets.hide(last.retryAfter)))
	}
	return fmt.Errorf("%w: it refused one message %s, last with %s; a message is retried for %v, twice the reply time-out",
		protocol.ErrUnavailable, describe.Count(refusals, "time"), said, patience*t.timeout)
}

func (t *HTTP) limitUnknown(err error) error {
	if !errors.Is(err, protocol.ErrUnknownOutcome) {
		t.unknownInARow.Store(0)
		return err
	}
	if t.unknownInARow.Add(1) < mostUnknownInARow {
		return err
	}
	return fmt.Errorf("%w: of %d calls in a row, %s", protocol.ErrUnavailable, mostUnknownInARow, err.Error())
}

// read follows the table in docs/http.md, row by row.
func (t *HTTP) read(a answer, delivery *protocol.Delivery) (none protocol.Reply, err error) {
	if slices.Contains(t.notApplied, a.name()) {
		return none, errNotApplied
	}
	if delivery.Unknown = t.whyUnknown(a); delivery.Unknown != "" {
		return none, fmt.Errorf("%w: %s", protocol.ErrUnknownOutcome, t.describe(a))
	}
	switch {
	case a.timedOut:
		return none, &protocol.Fault{Kind: protocol.Hang, Detail: t.describe(a)}
	case a.err != nil:
		return none, &protocol.Fault{Kind: protocol.Crash, Detail: t.describe(a)}
	case len(a.body) > maxReply:
		return none, &protocol.Fault{Kind: protocol.Flood, Detail: fmt.Sprintf("the target's reply is over %d MiB", maxReply>>20)}
	}
	if wire, err := protocol.ParseObject(bytes.TrimPrefix(a.body, []byte("\uFEFF"))); err == nil {
		if reply, err := protocol.ReadReply(t.secrets.hideInReply(wire)); err == nil {
			return reply, nil
		}
	}
	said := t.describe(a)
	switch a.status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return none, errNotApplied
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired:
		return none, fmt.Errorf("%w: the target answered with %s", protocol.ErrNotAdmitted, said)
	}
	switch a.status / 100 {
	case 4:
		return protocol.Reply{Error: &protocol.Error{Kind: protocol.ValidationError, Code: protocol.CodeMalformed, Message: said}}, nil
	case 3:
		said += " (redirects are not followed)"
	}
	return none, &protocol.Fault{Kind: protocol.Crash, Detail: "the target answered with " + said + ", which is no reply"}
}

// whyUnknown is "" for an answer that leaves no doubt.
//
// A server that closes an idle connection just as it is used looks like one that drops the call. It gets the
// benefit of that doubt once: from then on no connection is used twice, so a real drop shows as one.
func (t *HTTP) whyUnknown(a answer) string {
	listed := slices.Contains(t.indeterminate, a.name())
	switch {
	case listed && a.err == nil:
		return protocol.UnknownStatus
	case listed:
		return a.name()
	case a.wasIdle && !a.timedOut && stillListens(a.peer):
		t.singleUse.Store(true)
		return protocol.UnknownIdle
	}
	return ""
}

func stillListens(address string) bool {
	time.Sleep(dyingTime)
	connection, err := net.DialTimeout("tcp", address, time.Second)
	if err != nil {
		return false
	}
	_ = connection.Close() // nothing was written
	return true
}

func (t *HTTP) describe(a answer) string {
	switch {
	case a.timedOut:
		return fmt.Sprintf("the target gave no reply within %v", t.timeout)
	case a.err != nil:
		return "the connection failed: " + t.secrets.hide(a.err.Error())
	}
	return fmt.Sprintf("HTTP %d %s and %s", a.status, http.StatusText(a.status), describe.Excerpt([]byte(t.secrets.hide(string(a.body)))))
}

// post makes one request. If a time-out is no failure, the request stays open for a while after it,
// so that the next Init can wait for it: its effect must not land in the next world.
func (t *HTTP) post(ctx context.Context, endpoint string, message []byte) answer {
	if !slices.Contains(t.indeterminate, protocol.UnknownTimeout) {
		return t.exchange(ctx, endpoint, message, t.timeout)
	}
	answered := make(chan answer, 1)
	t.late.RLock()
	go func() {
		defer t.late.RUnlock()
		answered <- t.exchange(ctx, endpoint, message, t.timeout+max(t.timeout, leastOvertime))
	}()
	select {
	case a := <-answered:
		return a
	case <-time.After(t.timeout):
		return answer{err: context.DeadlineExceeded, timedOut: true}
	}
}

func (t *HTTP) exchange(ctx context.Context, endpoint string, message []byte, timeout time.Duration) (a answer) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { a.peer, a.wasIdle = "", false }, // net/http tries again if it could write nothing
		GotConn: func(c httptrace.GotConnInfo) { a.peer, a.wasIdle = c.Conn.RemoteAddr().String(), c.Reused },
	})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(message))
	if err != nil {
		return answer{err: err}
	}
	request.Header, request.Host = t.header, t.header.Get("Host")
	transport := t.keepAlive
	if t.singleUse.Load() {
		transport = t.noKeepAlive
	}
	response, err := transport.RoundTrip(request)
	if err == nil {
		defer response.Body.Close()
		a.status, a.retryAfter, a.wasIdle = response.StatusCode, response.Header.Get("Retry-After"), false
		a.body, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	}
	a.err, a.timedOut = err, err != nil && ctx.Err() != nil
	return a
}
