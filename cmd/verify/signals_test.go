//go:build unix

package main

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stalled is a run whose target has started and will never answer.
type stalled struct {
	*exec.Cmd
	output bytes.Buffer
}

// stall prepares a run in a folder of its own. The command line ends with the flag that takes the stalling command.
func stall(t *testing.T, line ...string) *stalled {
	t.Helper()
	s := &stalled{Cmd: exec.CommandContext(t.Context(), line[0], append(line[1:], "sh -c ': > started; exec sleep 600'", "--reply-timeout=10m")...)}
	s.Dir, s.Stdout, s.Stderr = t.TempDir(), &s.output, &s.output
	return s
}

func (s *stalled) start(t *testing.T) {
	t.Helper()
	require.NoError(t, s.Start())
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(s.Dir, "started"))
		return err == nil
	}, time.Minute, 5*time.Millisecond)
}

func (s *stalled) exitCode() int {
	_ = s.Wait() // the code tells
	return s.ProcessState.ExitCode()
}

// startBlocked starts a run that can't end until its page, a named pipe, is read.
func startBlocked(t *testing.T) (run *stalled, page string) {
	t.Helper()
	run = stall(t, "verify", "fuzz", "--html", "page", "--target")
	page = filepath.Join(run.Dir, "page")
	require.NoError(t, syscall.Mkfifo(page, 0o600))
	run.start(t)
	return run, page
}

func TestASignalThatComesTwiceCountsOnce(t *testing.T) {
	t.Parallel()
	for _, stop := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		run, page := startBlocked(t)
		require.NoError(t, run.Process.Signal(stop))
		time.Sleep(echoTime / 100)
		require.NoError(t, run.Process.Signal(stop))
		go func() { _, _ = os.ReadFile(page) }() // it only lets the run go on
		assert.Equal(t, exitUnknown, run.exitCode())
		assert.Contains(t, run.output.String(), "UNKNOWN")
	}
}

func TestALaterSignalEndsTheRunAtOnce(t *testing.T) {
	t.Parallel()
	run, _ := startBlocked(t)
	go func() {
		for run.Process.Signal(syscall.SIGTERM) == nil {
			time.Sleep(echoTime / 10)
		}
	}()
	assert.Equal(t, -1, run.exitCode(), "killed by the signal")
}

func TestARunThatIsStoppedBeforeItsFirstResultLeavesItsFiles(t *testing.T) {
	t.Parallel()
	for _, line := range [][]string{
		{"fuzz", "--target"}, {"explore", "--target"}, {"run-test-suite", "--target"},
		{"battery", "--csv", "runs.csv", "--target"}, {"simulate", "happy", "--agent"},
		{"linearize", "--target", "http://" + freeAddress(t), "--server"},
	} {
		run := stall(t, append([]string{"verify", "--html=page.html"}, line...)...)
		// As when Ctrl-C has ended the tee that was reading.
		reader, writer, err := os.Pipe()
		require.NoError(t, err)
		run.Stdout = writer
		run.start(t)
		require.NoError(t, errors.Join(reader.Close(), writer.Close(), run.Process.Signal(syscall.SIGTERM)))
		assert.NotZero(t, run.exitCode())
		assert.FileExists(t, filepath.Join(run.Dir, "page.html"), "%s: %s", line[0], &run.output)
		if line[0] == "battery" {
			assert.FileExists(t, filepath.Join(run.Dir, "runs.csv"))
		}
	}
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func TestAHangupStopsAServerUnlessItIsIgnored(t *testing.T) {
	t.Parallel()
	hangUp := func(line ...string) (answered bool, code int) {
		server := exec.CommandContext(t.Context(), line[0], line[1:]...)
		in, err := server.StdinPipe()
		require.NoError(t, err)
		out, err := server.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, server.Start())
		replies := bufio.NewScanner(out)
		ask := func() bool {
			_, err := in.Write([]byte(`{"type":"Tick"}` + "\n"))
			return err == nil && replies.Scan()
		}
		require.True(t, ask())
		require.NoError(t, server.Process.Signal(syscall.SIGHUP))
		if line[0] == "nohup" {
			time.Sleep(100 * time.Millisecond) // for the signal to do its harm
			answered = ask()
			require.NoError(t, in.Close())
		}
		_, _ = io.Copy(io.Discard, out) // until it ends
		_ = server.Wait()               // the code tells
		return answered, server.ProcessState.ExitCode()
	}
	answered, code := hangUp("nohup", "verify", "serve", "--stdio")
	assert.True(t, answered)
	assert.Equal(t, exitPass, code)
	if !signal.Ignored(syscall.SIGHUP) { // or the server would inherit that
		_, code = hangUp("verify", "serve", "--stdio")
		assert.Equal(t, exitUnknown, code)
	}
}
