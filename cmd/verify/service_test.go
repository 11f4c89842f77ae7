package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/testkit/service"
	"github.com/dealverify/dealverify/protocol"
)

// session runs verify on replicas of one world.
type session struct {
	*testing.T
	world   *service.World
	targets []string
	folder  string
}

func serveReplicas(t *testing.T, replicas ...func(service.Call)) *session {
	s := &session{T: t, world: service.New(protocol.Init{Version: protocol.V03}), folder: t.TempDir()}
	for _, handle := range replicas {
		s.targets = append(s.targets, "--target", s.world.Serve(t, handle))
	}
	return s
}

// exits runs a command line as it is, and returns its output on one line, and its Reproduce commands.
func (s *session) exits(code int, args ...string) (text string, reproduce [][]string) {
	s.Helper()
	var output bytes.Buffer
	require.Equal(s, code, run(s.Context(), args, nil, &output, &output), "%v\n%s", args, &output)
	for _, line := range regexp.MustCompile(`(?m)^Reproduce: verify (.*)`).FindAllStringSubmatch(output.String(), -1) {
		words, err := shellquote.Split(line[1])
		require.NoError(s, err)
		reproduce = append(reproduce, words)
	}
	return strings.Join(strings.Fields(output.String()), " "), reproduce
}

// verify runs a command on the replicas.
func (s *session) verify(code int, command string) (text string, reproduce [][]string) {
	s.Helper()
	words := strings.Fields(command)
	output := map[string]string{"simulate": "--results", "battery": "--results", "learn": "--output"}[words[0]]
	if output == "" {
		output = "--out"
	}
	return s.exits(code, slices.Concat(words, s.targets, []string{output, filepath.Join(s.folder, words[0]+".json")})...)
}

// lingering gives calls the time to overlap, even on one busy core.
func lingering(handle func(service.Call)) func(service.Call) {
	return func(c service.Call) {
		time.Sleep(100 * time.Microsecond)
		handle(c)
	}
}

func unreliable(c service.Call) {
	switch w := c.World; {
	case w.OneIn(30):
		c.WriteHeader(http.StatusConflict)
	case w.OneIn(30):
		c.WriteHeader(http.StatusServiceUnavailable)
	case w.OneIn(100):
		c.Drop()
	case w.OneIn(100):
		c.Apply()
		c.WriteHeader(http.StatusBadGateway)
	default:
		c.Answer()
	}
}

const mishaps = " --not-applied 409 --indeterminate 502,drop"

func TestAnUnreliableServicePassesEveryCommand(t *testing.T) {
	s := serveReplicas(t, lingering(unreliable), unreliable)
	dialect := filepath.Join(s.folder, "dialect.json")
	require.NoError(t, os.WriteFile(dialect, []byte(`{"closes_at":"after_due","tries":5}`), 0o644))
	for _, command := range []string{"fuzz --checks 30 --seed 1", "linearize --checks 80 --seed 1 --dialect " + dialect} {
		text, _ := s.verify(exitPass, command+mishaps)
		assert.Regexp(t, `HTTP 200×.*drop×`, text)
	}
	s.verify(exitPass, "run-test-suite"+mishaps)
	s.verify(exitPass, "simulate happy"+mishaps)
}

func TestAnUnlistedStatusIsShownAndNotWaived(t *testing.T) {
	for status, want := range map[int]string{http.StatusConflict: "give --not-applied 409", http.StatusInternalServerError: "If HTTP 500 is to be expected"} {
		s := serveReplicas(t, only(protocol.TypeAccept, func(c service.Call) { c.WriteHeader(status) }))
		text, _ := s.verify(exitFail, "fuzz --seed 1")
		assert.Contains(t, text, want)
		assert.Regexp(t, `Offered \[HTTP 200\].* \[HTTP [45]0[09]\]|\[HTTP [45]0[09]\]`, text)
		assert.NotContains(t, text, "--known")
	}
}

// only handles one type of message in its own way.
func only(kind string, handle func(service.Call)) func(service.Call) {
	return func(c service.Call) {
		if c.Type() == kind {
			handle(c)
		} else {
			c.Answer()
		}
	}
}

func TestAServiceThatTurnsCallsAwayIsNoPass(t *testing.T) {
	for _, command := range []string{"fuzz --seed 1", "linearize --seed 1", "run-test-suite"} {
		busy := serveReplicas(t, only(protocol.TypeOffer, func(c service.Call) {
			c.Header().Set("Retry-After", "3600")
			c.WriteHeader(http.StatusTooManyRequests)
		}))
		text, _ := busy.verify(exitUnknown, command)
		assert.Contains(t, text, "HTTP 429")

		expired := serveReplicas(t, only(protocol.TypeSettle, func(c service.Call) { c.WriteHeader(http.StatusUnauthorized) }))
		text, _ = expired.verify(exitUsage, command)
		assert.Contains(t, text, "not let in: the target answered with HTTP 401")
	}
	vague := serveReplicas(t, lingering(only(protocol.TypeSettle, func(c service.Call) { c.WriteHeader(http.StatusBadGateway) })))
	for _, command := range []string{"fuzz", "linearize"} {
		vague.verify(exitUnknown, command+" --checks 30 --seed 1 --indeterminate 502")
	}
}

func TestALyingRefusalFailsAndIsReproduced(t *testing.T) {
	for _, command := range []string{"fuzz", "linearize"} {
		s := serveReplicas(t, only(protocol.TypeAccept, func(c service.Call) {
			if reply := c.Apply(); c.World.OneIn(3) {
				c.WriteHeader(http.StatusServiceUnavailable)
			} else {
				c.Reply(reply)
			}
		}))
		text, reproduce := s.verify(exitFail, command+" --seed 1 --protocol-version v0.3")
		assert.Contains(t, text, "had taken effect in a try that got HTTP 503")
		assert.NotContains(t, text, "--known")
		for _, again := range slices.Repeat(reproduce, 3) {
			s.exits(exitFail, again...)
		}
	}
}

func TestAnUnknownOutcomeThatHappensTwiceFails(t *testing.T) {
	for _, command := range []string{"fuzz", "linearize"} {
		s := serveReplicas(t, only(protocol.TypeTick, func(c service.Call) {
			c.Apply()
			c.Apply()
			c.Drop()
		}))
		text, reproduce := s.verify(exitFail, command+" --seed 1 --indeterminate drop")
		assert.Contains(t, text, "had taken effect twice")
		s.exits(exitFail, "--trace", reproduce[0][1])
	}
}

func TestAFailureThatNeverComesAgainIsNotCalledSequential(t *testing.T) {
	var left atomic.Int32
	left.Store(3) // the search, and the two runs that it takes to look sequential
	s := serveReplicas(t, only(protocol.TypeAccept, func(c service.Call) {
		reply := c.Apply()
		reply.OK = reply.OK && left.Add(-1) < 0
		c.Reply(reply)
	}))
	text, reproduce := s.verify(exitFail, "linearize --seed 1 --shrink-time 2s")
	assert.NotContains(t, text, "one at a time.")
	assert.Contains(t, reproduce[len(reproduce)-1], "--duration")
}

func TestAServerMayCloseIdleConnections(t *testing.T) {
	s := serveReplicas(t, lingering(func(c service.Call) {
		body := c.Apply().Object().String()
		connection, _, err := http.NewResponseController(c.ResponseWriter).Hijack()
		require.NoError(t, err)
		defer connection.Close()
		_, _ = connection.Write(fmt.Appendf(nil, "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(body), body))
		time.Sleep(2 * time.Millisecond) // the next call is on its way by now
	}))
	text, _ := s.verify(exitPass, "fuzz --checks 6 --seed 1")
	assert.Contains(t, text, "drop×1")
	s.verify(exitPass, "linearize --checks 30 --seed 1")
}

// caching keeps each Query's reply until this replica gets something else.
func caching() func(service.Call) {
	var cache sync.Map
	return func(c service.Call) {
		if c.Type() != protocol.TypeQuery {
			defer cache.Clear()
			c.Answer()
			return
		}
		reply, _ := cache.LoadOrStore(c.String(), c.Apply())
		c.Reply(reply.(protocol.Reply))
	}
}

func TestAStaleReplicaFailsAndItsReplayKeepsTheReplicas(t *testing.T) {
	for _, command := range []string{"fuzz", "linearize"} {
		s := serveReplicas(t, caching(), caching())
		text, reproduce := s.verify(exitFail, command+" --seed 1")
		assert.Regexp(t, `replica 1, HTTP 200.*replica 2|replica 2, HTTP 200.*replica 1`, text)
		assert.NotContains(t, text, "flaky")
		for _, again := range slices.Repeat(reproduce, 10) {
			s.exits(exitFail, again...)
		}
		s.exits(exitPass, slices.Concat(reproduce[0][:2], s.targets[:2])...)
	}
}

// inUse is a server whose clock runs, and on which a stranger has a deal.
func inUse(t *testing.T, dialect string, handle func(service.Call)) *session {
	s := serveReplicas(t, lingering(func(c service.Call) {
		c.World.Lock()
		c.World.Model.Apply(protocol.Tick(1))
		c.World.Unlock()
		handle(c)
	}))
	rules, err := checker.LoadDialect(dialect)
	require.NoError(t, err)
	terms := protocol.Terms{Version: rules.Base, Cash: 7, Expires: 1e6, Deadline: 1e6, Checklist: []protocol.Item{{ID: "a", Predicate: protocol.ClaimContains, Text: "a"}}}
	for _, m := range []protocol.Message{rules.Init().Object(), protocol.Offer("d1", "C1", terms), protocol.Accept("d1", "A"), protocol.Hold("d1", "E", "", 7)} {
		require.True(t, s.world.Apply(m).OK)
	}
	s.world.Seen = nil
	return s
}

func TestASharedServerIsLeftAsItWasFound(t *testing.T) {
	own := filepath.Join(t.TempDir(), "dialect.json")
	require.NoError(t, os.WriteFile(own, []byte(`{"states":{"Closed:refused":"Declined"},"tries":5}`), 0o644))
	for _, dialect := range []string{"v0.2", own} {
		s := inUse(t, dialect, service.Call.Answer)
		for _, command := range []string{"fuzz --checks 25 --seed 1", "linearize --checks 40 --seed 1"} {
			text, _ := s.verify(exitPass, command+" --shared --omits oracle --dialect "+dialect)
			assert.Regexp(t, `not checked the features oracle, tick, funds.*since the target is shared.*all its deals are closed`, text)
		}
		for _, m := range s.world.Seen {
			require.NotContains(t, []string{protocol.TypeInit, protocol.TypeTick, protocol.TypeOracleReveal}, m.Type())
			for _, name := range []string{m.OfferID(), m.From()} {
				require.Regexp(t, `^(verify-.*|oracle|)$`, name)
			}
		}
		for _, d := range s.world.Model.Deals() {
			require.Equal(t, d.ID != "d1", d.State.Closed(), d.ID)
		}
		assert.Zero(t, s.world.Model.Net()["A"])
	}
}

func TestAFaultOfASharedServerIsFoundAndSaved(t *testing.T) {
	s := inUse(t, "v0.3", only(protocol.TypeEscrowHold, func(c service.Call) {
		c.World.Lock()
		defer c.World.Unlock()
		c.Reply(c.World.Model.Try(c.Message).Reply)
	}))
	_, reproduce := s.verify(exitFail, "fuzz --shared --protocol-version v0.3 --seed 1")
	s.exits(exitFail, reproduce[0]...)
	s.exits(exitFail, reproduce[0][:2]...)
	assert.False(t, slices.ContainsFunc(s.world.Seen, func(m protocol.Message) bool { return m.Type() == protocol.TypeInit }))
}

func TestACaseExpectsNoTimesOfASharedServer(t *testing.T) {
	s := inUse(t, "v0.3", service.Call.Answer)
	results := filepath.Join(s.folder, "results.json")
	text, _ := s.verify(exitPass, `run-test-suite --shared --protocol-version v0.3 --extended --run query\.(ledger|open_deal)$ --output `+results)
	assert.Contains(t, text, "2 of 2 extended cases pass")
	text, _ = s.exits(exitPass, "report", results)
	assert.Contains(t, text, "The server was shared")
}
