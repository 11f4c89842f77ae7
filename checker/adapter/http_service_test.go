package adapter_test

import (
	"cmp"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/internal/testkit/service"
	"github.com/dealverify/dealverify/protocol"
)

func openService(t *testing.T, config adapter.HTTPConfig, handle func(service.Call)) (*adapter.HTTP, *service.World) {
	world := service.New(emptyWorld)
	config.Addresses, config.Timeout = []string{world.Serve(t, handle)}, cmp.Or(config.Timeout, time.Minute)
	target, err := adapter.NewService(t.Context(), config)
	require.NoError(t, err)
	return target, world
}

// first handles the first call in its own way, and the others correctly.
func first(handle func(service.Call)) func(service.Call) {
	var calls atomic.Int32
	return func(c service.Call) {
		if calls.Add(1) == 1 {
			handle(c)
		} else {
			c.Answer()
		}
	}
}

func TestTheFirstRowThatFitsReadsAnAnswer(t *testing.T) {
	config := adapter.HTTPConfig{NotApplied: []string{"409"}, Indeterminate: []string{"503", "drop"}}
	for _, c := range []struct {
		status int
		body   string
		want   protocol.Delivery
		err    error
	}{
		{409, `{"ok":false}`, protocol.Delivery{Status: 200, Refused: []int{409}}, nil},
		{503, `{"ok":true}`, protocol.Delivery{Status: 503, Unknown: "status"}, protocol.ErrUnknownOutcome},
		{0, ``, protocol.Delivery{Unknown: "drop"}, protocol.ErrUnknownOutcome},
		{429, `{"ok":false}`, protocol.Delivery{Status: 429}, nil},
		{429, `slow down`, protocol.Delivery{Status: 200, Refused: []int{429}}, nil},
		{403, `{"ok":false}`, protocol.Delivery{Status: 403}, nil},
		{401, ``, protocol.Delivery{Status: 401}, protocol.ErrNotAdmitted},
		{403, ``, protocol.Delivery{Status: 403}, protocol.ErrNotAdmitted},
		{407, ``, protocol.Delivery{Status: 407}, protocol.ErrNotAdmitted},
	} {
		target, _ := openService(t, config, first(func(call service.Call) {
			if c.status == 0 {
				call.Drop()
			}
			answerHTTP(c.status, c.body)(call.ResponseWriter, nil)
		}))
		reply, err := target.Send(protocol.Tick(1))
		assert.ErrorIs(t, err, c.err, c)
		assert.Equal(t, &c.want, reply.Delivery, c)
	}
}

func TestRetryAfterIsHonouredWithinBounds(t *testing.T) {
	busyFor := func(wait string) func(service.Call) {
		return first(func(c service.Call) {
			c.Header().Set("Retry-After", wait)
			c.WriteHeader(http.StatusServiceUnavailable)
		})
	}
	target, _ := openService(t, adapter.HTTPConfig{}, busyFor("1"))
	began := time.Now()
	_, err := target.Send(protocol.Tick(1))
	require.NoError(t, err)
	assert.GreaterOrEqual(t, time.Since(began), time.Second)

	for _, wait := range []string{"3600", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		target, world := openService(t, adapter.HTTPConfig{}, busyFor(wait))
		_, err = target.Send(protocol.Tick(1))
		require.ErrorIs(t, err, protocol.ErrUnavailable)
		assert.ErrorContains(t, err, "Retry-After")
		assert.Empty(t, world.Seen)
	}
}

func TestATargetThatNeverAnswersPlainlyIsGivenUp(t *testing.T) {
	target, _ := openService(t, adapter.HTTPConfig{Indeterminate: []string{"502"}}, func(c service.Call) { c.WriteHeader(http.StatusBadGateway) })
	_, err := target.Init(emptyWorld)
	assert.ErrorIs(t, err, protocol.ErrUnavailable)
}

func TestADropGetsTheBenefitOfTheDoubtOnce(t *testing.T) {
	target, _ := openService(t, adapter.HTTPConfig{}, func(c service.Call) {
		if c.Type() == protocol.TypeTick {
			c.Drop()
		}
		c.Answer()
	})
	_, replies, err := protocol.Play(target, emptyWorld, []protocol.Message{protocol.Query(""), protocol.Tick(1)})
	assert.True(t, errors.As(err, new(*protocol.Fault)), err)
	assert.Len(t, replies, 1)
	assert.Equal(t, 2, target.Answers()["drop"])
}

func TestInitWaitsForACallThatTimedOut(t *testing.T) {
	timedOut := make(chan struct{})
	target, world := openService(t, adapter.HTTPConfig{Indeterminate: []string{"timeout"}, Timeout: 500 * time.Millisecond}, first(func(c service.Call) {
		<-timedOut
		time.Sleep(20 * time.Millisecond)
		c.Answer()
	}))
	_, err := target.Send(protocol.Tick(1))
	close(timedOut)
	require.ErrorIs(t, err, protocol.ErrUnknownOutcome)
	_, err = target.Init(emptyWorld)
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(world.Seen), 2)
	assert.Equal(t, protocol.TypeTick, world.Seen[0].Type())
}

func TestAServiceRefusesSettingsThatContradict(t *testing.T) {
	for want, config := range map[string]adapter.HTTPConfig{
		"cannot mean not applied":   {NotApplied: []string{"drop"}},
		`"200" cannot`:              {NotApplied: []string{"200"}},
		"cannot mean indeterminate": {Indeterminate: []string{"5xx"}},
		"listed both":               {NotApplied: []string{"500"}, Indeterminate: []string{"500"}},
		"given twice":               {Addresses: []string{"http://localhost/"}},
		"cannot omit named_roles":   {Shared: &protocol.Profile{Omits: []protocol.Feature{protocol.FeatureNamedRoles}}},
	} {
		config.Addresses = append(config.Addresses, "http://localhost")
		_, err := adapter.NewService(t.Context(), config)
		assert.ErrorContains(t, err, want)
	}
}
