package adapter_test

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/protocol"
)

var emptyWorld = protocol.Init{Version: protocol.V03}

const (
	ready   = `{"ok":true}`
	patient = time.Minute
	hasty   = 200 * time.Millisecond // only where no reply is expected
)

func startTarget(ctx context.Context, t *testing.T, greeting string, timeout time.Duration) *adapter.Process {
	target := adapter.NewProcess(ctx, shellquote.Join(os.Args[0], "target", greeting), timeout)
	t.Cleanup(func() { assert.NoError(t, target.Close()) })
	return target
}

func orders(types ...string) (messages []protocol.Message) {
	for _, order := range types {
		messages = append(messages, protocol.Message{}.With("type", protocol.String(order)))
	}
	return messages
}

func requireFault(t *testing.T, err error, kind protocol.FaultKind) *protocol.Fault {
	var fault *protocol.Fault
	require.ErrorAs(t, err, &fault)
	require.Equal(t, kind, fault.Kind, fault.Detail)
	return fault
}

func pidOf(t *testing.T, target protocol.Target) int64 {
	_, replies, err := protocol.Play(target, emptyWorld, orders("windows"))
	require.NoError(t, err)
	return replies[0].Wire.Get("pid").IntOr(0)
}

func TestOneProcessServesManyTranscripts(t *testing.T) {
	target := startTarget(t.Context(), t, `{"ok":true,"reports":["state"],"name":"it's"}`, patient)
	_, err := target.Send(protocol.Tick(1))
	require.EqualError(t, err, "the target got no Init")

	profile, err := target.Init(emptyWorld)
	require.NoError(t, err)
	assert.Equal(t, protocol.Profile{Reports: []protocol.ReplyField{"state"}, Name: "it's"}, profile)
	reply, err := target.Send(protocol.Tick(1))
	require.NoError(t, err)
	pid := reply.Wire.Get("pid").IntOr(0)
	assert.Equal(t, pid, pidOf(t, target))
	assert.NotEqual(t, pid, pidOf(t, target.Isolated(0)))
	assert.Equal(t, pid, pidOf(t, target))
}

// Each transcript is far larger than a pipe holds, both ways, and some kill the process under the others.
func TestConcurrentCallersGetTheirOwnReplies(t *testing.T) {
	target := startTarget(t.Context(), t, ready, patient)
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			n := protocol.String(strings.Repeat(string(rune('a'+caller)), 100_000))
			m, crashes := protocol.Tick(1).With("n", n), caller%3 == 0
			messages := []protocol.Message{m, m, m}
			if crashes {
				messages = append(messages, orders("crash")...)
			}
			_, replies, err := target.Play(emptyWorld, messages)
			assert.Equal(t, crashes, err != nil, err)
			assert.Len(t, replies, 3)
			for _, reply := range replies {
				assert.True(t, n.Equal(reply.Wire.Get("n")))
			}
		})
	}
	callers.Wait()
}

func TestAFaultIsBlamedOnItsMessage(t *testing.T) {
	for order, want := range map[string]protocol.Fault{
		"crash":           {Kind: protocol.Crash, Detail: "the target ended (exit status 3)", Log: strings.Repeat("early\n", 11) + "last words"},
		"reply and crash": {Kind: protocol.Crash, Detail: "after its last reply"},
		"close":           {Kind: protocol.Crash, Detail: "closed its standard output"},
		"flood":           {Kind: protocol.Flood, Detail: "over 64 MiB without ending the line"},
		"twice":           {Kind: protocol.Flood, Detail: "line"},
		"log":             {Kind: protocol.NonReply, Detail: "printed `DEBUG \\x1b[2J`, which is no reply"},
	} {
		t.Run(order, func(t *testing.T) {
			t.Parallel()
			target := startTarget(t.Context(), t, ready, patient)
			for _, way := range []protocol.Target{target, target.Isolated(0)} {
				_, replies, err := protocol.Play(way, emptyWorld, orders("Tick", order))
				fault := requireFault(t, err, want.Kind)
				assert.Len(t, replies, 1)
				assert.Contains(t, fault.Detail, want.Detail)
				assert.Equal(t, want.Log, fault.Log)
				assert.NotZero(t, pidOf(t, way), "the next transcript gets a new process")
			}
		})
	}
}

func TestAHangIsAFault(t *testing.T) {
	t.Parallel()
	target := startTarget(t.Context(), t, ready, patient).Isolated(hasty) // it may take its time to start
	_, _, err := protocol.Play(target, emptyWorld, orders("hang"))
	assert.Equal(t, "the target gave no reply within 200ms", requireFault(t, err, protocol.Hang).Detail)
	_, _, err = protocol.Play(target, emptyWorld, orders("no newline"))
	assert.Contains(t, requireFault(t, err, protocol.Hang).Detail, "no reply")
}

func TestATargetThatDoesNotAnswerInitHasFailedNoCheck(t *testing.T) {
	for greeting, cause := range map[string]string{
		"buffer":                        "Does it flush standard output",
		"crash":                         "no answer to Init: the target ended (exit status 3)\nThe end of its log:\nearly",
		"Listening":                     "printed `Listening`, which is no reply",
		`{}`:                            `a reply needs a boolean "ok"`,
		`{"ok":true,"omits":["pools"]}`: `the target's answer to Init: omits lists "pools"`,
		`{"ok":false}`:                  "unsupported protocol version v0.3",

		`{"ok":false,"error":{"message":"only v9"}}`: `answered Init with "only v9"`,
	} {
		timeout := patient
		if greeting == "buffer" {
			timeout = hasty
		}
		target := startTarget(t.Context(), t, greeting, timeout)
		for _, way := range []protocol.Target{target, target, target.Isolated(0)} {
			_, _, err := protocol.Play(way, emptyWorld, orders("Tick"))
			require.ErrorContains(t, err, cause)
			assert.NotErrorAs(t, err, new(*protocol.Fault))
		}
	}
}

func TestACommandThatDoesNotStart(t *testing.T) {
	for command, cause := range map[string]string{"./no-such-engine": "no-such-engine", " ": "the command is empty", "engine 'a": "cannot split"} {
		target := adapter.NewProcess(t.Context(), command, patient)
		_, _, err := target.Play(emptyWorld, orders("Tick"))
		assert.ErrorContains(t, err, "cannot start the target: ")
		assert.ErrorContains(t, err, cause)
		assert.NoError(t, target.Close())
	}
}

func TestAnInterruptIsNoCrash(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	target := startTarget(ctx, t, ready, patient)
	pidOf(t, target)
	time.AfterFunc(10*time.Millisecond, cancel)
	for range 2 {
		_, _, err := target.Play(emptyWorld, orders("hang"))
		assert.ErrorIs(t, err, context.Canceled)
	}
}
