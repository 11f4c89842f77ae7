package simulation

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/protocol"
)

// counted starts a script by setting $n to the number of its process, from 1.
func counted(t *testing.T) string {
	file := filepath.Join(t.TempDir(), "starts")
	return "echo >>" + file + "; n=$(($(wc -l <" + file + "))); echo process $n >&2; "
}

const refuses = `read turn; echo '{"messages":[{"type":"Refuse","offer_id":"d1"}]}'; `

func TestACrashDoesNotUndoADecision(t *testing.T) {
	script := counted(t) + "if [ $n = 2 ]; then " + refuses + "else " + accepts + "fi; [ $n = 1 ] && exit 1; " + waits
	r := run(t, happyD1(t), shellAgent(t, script, time.Minute))
	assert.Equal(t, "Closed:breached(A:ghost), paid 0", r.Observed(), "the second process, which refuses, is passed over")
	assert.Equal(t, 1, r.Usage.Retries)
	assert.Equal(t, "process 1\nprocess 2\nprocess 3\n", read(t, save(t, r), logFile))
	requireSound(t, r)
}

func TestAProcessThatNeverRepeatsItselfLosesTheRun(t *testing.T) {
	r := run(t, happyD1(t), shellAgent(t, counted(t)+"if [ $n = 1 ]; then "+accepts+"exit 1; fi; "+refuses+waits, time.Minute))
	require.Equal(t, Errored, r.Status)
	assert.Equal(t, protocol.Crash, r.AgentFault.Kind)
}

func TestACommandsUnreadableLineIsAskedForAgainOnce(t *testing.T) {
	script := counted(t) + "if [ $n -le 3 ]; then read turn; echo hm; fi; " + refuses + waits
	config := shellAgent(t, script, time.Minute)
	lost := run(t, happyD1(t), config)
	assert.Equal(t, []any{Errored, 2}, []any{lost.Status, lost.Usage.Unreadable})
	r := run(t, happyD1(t), config)
	assert.Equal(t, []any{protocol.ClosedRefused, 1}, []any{r.Outcome.State, r.Usage.Unreadable})
}

func TestACommandsReceiptsHaveItsUsageAndNoKey(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-not-for-files")
	script := `env >&2; while read turn; do echo '{"messages":[],"reasoning":"'$OPENAI_API_KEY'","usage":{"input_tokens":3,"output_tokens":1}}'; done`
	config := shellAgent(t, script, time.Minute)
	config.AgentName = "env OPENAI_API_KEY=sk-not-for-files sh agent.sh"
	r := run(t, happyD1(t), config)
	assert.Equal(t, 4*r.Usage.Calls, r.Usage.Tokens())
	assert.Contains(t, string(r.files()[agentFile]), `"reasoning":"[key]"`)
	assert.Contains(t, string(r.files()[logFile]), "OPENAI_API_KEY=[key]")
	for name, text := range r.files() {
		assert.NotContains(t, string(text), "sk-not", name)
	}
}
