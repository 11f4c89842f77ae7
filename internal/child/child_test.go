//go:build unix

package child_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/child"
)

func output(t *testing.T, command string, env ...string) (*child.Process, string) {
	p, err := child.Start(command, env...)
	require.NoError(t, err)
	t.Cleanup(p.Kill)
	text, err := io.ReadAll(p.Stdout)
	require.NoError(t, err)
	require.True(t, p.Wait(time.Minute))
	return p, string(text)
}

func TestWordsAreSplitButNoShellRuns(t *testing.T) {
	_, text := output(t, `printf '[%s]' "a b" c\ d $HOME * ; >x`)
	assert.Equal(t, "[a b][c d][$HOME][*][;][>x]", text)
}

func TestTheLogIsTheEndOfStandardError(t *testing.T) {
	p, text := output(t, `sh -c 'echo $WORD; yes early | head -n 9999 >&2; printf "last\377\n" >&2; exit 4'`, "WORD=given")
	assert.Equal(t, "given\n", text)
	assert.Equal(t, strings.Repeat("early\n", 11)+"last?", p.Log())
	assert.Equal(t, 4, p.Status().ExitCode())
}

func TestStopEndsACommandThatIgnoresItsInput(t *testing.T) {
	p, err := child.Start("sleep 1000")
	require.NoError(t, err)
	assert.False(t, p.Wait(time.Millisecond))
	p.Stop()
	p.Kill()
	<-p.Exited()
	assert.Equal(t, "signal: killed", p.Status().String())
}

func TestAJobEndsInOneOfFourWays(t *testing.T) {
	run := func(command string, timeout time.Duration) (string, error) {
		text, _, err := child.Run(t.Context(), child.Job{Command: command, Input: []byte("in"), Timeout: timeout, MaxOutput: 1 << 10})
		return string(text), err
	}
	text, err := run("sh -c 'cat; sleep 1000 &'", time.Minute)
	assert.NoError(t, err, "what it leaves behind does not hold it up")
	assert.Equal(t, "in", text)
	_, err = run("false", time.Minute)
	assert.EqualError(t, err, "crashed (exit status 1)")
	_, err = run("yes", time.Minute)
	assert.EqualError(t, err, "printed more than the limit of 1 KiB")
	_, err = run("sleep 1000", time.Millisecond)
	assert.ErrorIs(t, err, child.ErrTimeout)
}
