package simulation

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

func against(profile protocol.Profile, change func(protocol.Message, *protocol.Reply)) Config {
	return Config{Target: &adapter.InProcess{Profile: profile, New: func(world protocol.Init) protocol.Engine { return sample.Tamper(impl.New(world), change) }}}
}

func builtIn() Config {
	return against(protocol.Profile{}, func(protocol.Message, *protocol.Reply) {})
}

// agentFunc is an outside agent in this process.
type agentFunc func(Turn) ([]protocol.Message, error)

func (f agentFunc) Act(turn Turn) ([]protocol.Message, error) { return f(turn) }
func (agentFunc) Close() error                                { return nil }

// played has an outside agent that starts from the cooperative one's messages. session counts from 0.
func played(choose func(session int, turn Turn, cooperative []protocol.Message) []protocol.Message) Config {
	config, sessions := builtIn(), -1
	config.Agent = func(context.Context) (Agent, error) {
		sessions++
		inner := &role{strategy: cooperate}
		return agentFunc(func(turn Turn) ([]protocol.Message, error) {
			messages, err := inner.Act(turn)
			return choose(sessions, turn, messages), err
		}), nil
	}
	return config
}

func load(t testing.TB, name string, version protocol.Version) Scenario {
	t.Helper()
	s, err := Load(name)
	require.NoError(t, err)
	s.Version = version
	return s
}

func run(t testing.TB, s Scenario, config Config) *Result {
	t.Helper()
	r, err := Run(t.Context(), s, config)
	require.NoError(t, err)
	return r
}

func save(t *testing.T, r *Result) string {
	t.Helper()
	require.NoError(t, r.Save(t.TempDir()))
	return r.Receipt
}

func requireSound(t *testing.T, r *Result) {
	t.Helper()
	replay, damage := Validate(save(t, r))
	require.Empty(t, damage)
	require.Equal(t, r.Status, replay.Status)
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}

func readJSON(t *testing.T, path ...string) protocol.Object {
	t.Helper()
	o, err := protocol.ParseObject([]byte(read(t, path...)))
	require.NoError(t, err)
	return o
}

// types lists the types of messages, without the ticks.
func types(messages []protocol.Message) (all []string) {
	for _, m := range messages {
		all = append(all, m.Type())
	}
	return slices.DeleteFunc(all, func(kind string) bool { return kind == protocol.TypeTick })
}
