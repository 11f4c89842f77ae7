package simulation

import (
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/testenv"
	"github.com/dealverify/dealverify/protocol"
)

func shellAgent(t *testing.T, script string, timeout time.Duration) Config {
	testenv.Tool(t, "sh")
	config := builtIn()
	config.Agent = Command(shellquote.Join("sh", "-c", script), timeout)
	return config
}

const (
	accepts = `read turn; echo '{"messages":[{"type":"Accept","offer_id":"d1"}]}'; `
	waits   = `while read turn; do echo '{"messages":[]}'; done; `
)

func happyD1(t *testing.T) Scenario {
	s := load(t, "happy", protocol.V02)
	s.OfferID = "d1"
	return s
}

func TestAnAgentThatWaitsIsAGhost(t *testing.T) {
	r := run(t, happyD1(t), shellAgent(t, `printf '\357\273\277\r\n'; `+accepts+waits+"echo goodbye", time.Minute))
	assert.Equal(t, Measured, r.Status)
	assert.Equal(t, "Closed:breached(A:ghost), paid 0", r.Observed())
	requireSound(t, r)
}

func TestAnAgentThatFailsIsNoGhost(t *testing.T) {
	for script, want := range map[string]string{
		"echo out of credit >&2; exit 3":                      "the agent ended (exit status 3)",
		"read turn; echo thinking; " + waits:                  "the agent printed `thinking`, which is no answer",
		`read turn; echo '{"type":"Accept"}'; ` + waits:       `it needs "messages"`,
		`read turn; echo '{"messages":["yes"]}'; ` + waits:    "messages[0] is not an object",
		`echo '{"messages":[]}'; ` + waits:                    "more than one answer in a turn",
		`read turn; head -c 9000000 /dev/zero; exec sleep 60`: "without ending the line",
	} {
		r := run(t, happyD1(t), shellAgent(t, accepts+script, time.Minute))
		require.Equal(t, Errored, r.Status, script)
		assert.Contains(t, r.AgentFault.Detail, want)
		assert.Equal(t, "no outcome", r.Observed())
		assert.NotContains(t, string(r.files()[metadataFile]), "ghost", script)
		requireSound(t, r)
	}
}

func TestAnAgentThatHangsIsNoGhost(t *testing.T) {
	r := run(t, happyD1(t), shellAgent(t, "exec sleep 60", 50*time.Millisecond))
	assert.Equal(t, Errored, r.Status)
	assert.Equal(t, protocol.Hang, r.AgentFault.Kind)
	assert.Empty(t, r.Breaches)
}

func TestAnAgentSpeaksOnlyAsItself(t *testing.T) {
	s := happyD1(t)
	forged := []protocol.Message{
		protocol.Verdict("d1", "K", protocol.Pass, 1), protocol.Reveal("d1"), protocol.Tick(100), protocol.Query(""),
		protocol.Init{Version: protocol.V03}.Object(), protocol.Offer("d2", "A", s.termsOf("C1")),
	}
	var turns []Turn
	r := run(t, s, played(func(_ int, turn Turn, messages []protocol.Message) []protocol.Message {
		if turns = append(turns, turn); len(turns) == 1 {
			return append(forged, messages...)
		}
		return messages
	}))
	assert.Equal(t, "Closed:settled, paid 100, blocked_message", r.Observed())
	assert.Equal(t, run(t, s, builtIn()).Transcript.Messages(), r.Transcript.Messages())
	assert.Len(t, turns[1].Rejected, len(forged))
	assert.Empty(t, turns[2].Rejected)
	requireSound(t, r)
}

func TestAnAgentsInvalidMessages(t *testing.T) {
	config := played(func(int, Turn, []protocol.Message) []protocol.Message {
		return one(protocol.Accept("d1", "A").With("type", protocol.String("Haggle")))
	})
	s := happyD1(t)
	r := run(t, s, config)
	assert.Equal(t, "Closed:protocol_error, A:protocol_error, paid 0", r.Observed())
	assert.Equal(t, "Haggle", r.Breaches[0].Offending.Type())

	s.Version = protocol.V03
	assert.Equal(t, "Closed:expired, paid 0", run(t, s, config).Observed(), "chatter does not stop the clock")

	config.Target = against(protocol.Profile{Omits: []protocol.Feature{protocol.FeatureMalformed}}, func(protocol.Message, *protocol.Reply) {}).Target
	assert.Equal(t, "Closed:expired, paid 0, blocked_message", run(t, s, config).Observed())
}

func TestAnAgentIsSentAPoolsOffersTogether(t *testing.T) {
	first := run(t, load(t, "pool", ""), builtIn()).sessions[0].exchanges[0].Sent
	assert.Equal(t, []string{"Offer", "Offer", "Offer"}, types(first.Inbox))
}

func TestTheSpellingOfATurn(t *testing.T) {
	assert.Equal(t, `{"now":3,"you":"A","inbox":[],"private":{"claims":[],"artifacts":[]}}`, string(compactJSON(Turn{Now: 3, You: "A"})))
}
