package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/testenv"
	"github.com/dealverify/dealverify/traces"
)

// module is a user's module, and the tests of one of its packages as the command has built them.
type module struct {
	dir string
	env []string
}

func newModule(t testing.TB, packages ...string) module {
	m := module{dir: filepath.Join(t.TempDir(), "a user's module")}
	require.NoError(t, os.Mkdir(m.dir, 0o700))
	testenv.OtherModule(t, m.dir)
	for _, name := range packages {
		require.NoError(t, os.CopyFS(filepath.Join(m.dir, name), os.DirFS(filepath.Join("testdata", name))))
	}
	return m
}

func (m module) command(name string, args ...string) (output string, passed bool) {
	command := exec.Command(name, args...)
	command.Dir, command.Env = m.dir, slices.Concat(os.Environ(), m.env, []string{"RAPID_CHECKS=100"})
	text, err := command.CombinedOutput()
	return string(text), err == nil
}

func (m module) build(t testing.TB, pattern string) {
	output, passed := m.command("go", "run", toolkit+"/cmd/interleave", pattern, "-c", "-o", "rewritten.test", "-ldflags=-s -w")
	require.True(t, passed, output)
}

// run runs one test, and returns what it printed, on one line.
func (m module) run(test string, flags ...string) (output string, passed bool) {
	flags = append([]string{"-test.v", "-test.run=" + test + "$", "-rapid.seed=1"}, flags...)
	output, passed = m.command(filepath.Join(m.dir, "rewritten.test"), flags...)
	return strings.Join(strings.Fields(output), " "), passed
}

// find requires the test to fail, and returns the trace that it saved.
func (m module) find(t testing.TB, test string, flags ...string) (output, trace string) {
	trace = filepath.Join(t.TempDir(), "failing.jsonl")
	output, passed := m.run(test, append(flags, "-props.out="+trace)...)
	require.False(t, passed, output)
	require.FileExists(t, trace, output)
	return output, trace
}

// requireReplays requires the trace's own schedule to fail each time, with the same interleaving.
func (m module) requireReplays(t testing.TB, test, found, trace string, times int, flags ...string) {
	schedule := regexp.MustCompile(`(The schedule: .*?) Found in`).FindStringSubmatch(found)
	require.NotNil(t, schedule, found)
	output, _ := m.run(test, append(flags, "-props.trace="+trace, fmt.Sprint("-test.count=", times))...)
	require.Equal(t, times, strings.Count(output, schedule[1]+" It failed under schedule 1."), "%.3000s\n\n%s", output, found)
}

func preemptions(t testing.TB, trace string) (n int) {
	histories, err := traces.Load(trace, "")
	require.NoError(t, err)
	for _, turn := range histories[0].Turns() {
		if turn.Stop.Visit > 0 {
			n++
		}
	}
	return n
}

// lineOf is the position of a comment among the test's engines.
func lineOf(t *testing.T, comment string) string {
	source, err := os.ReadFile("testdata/engines/engines_test.go")
	require.NoError(t, err)
	before, _, found := strings.Cut(string(source), "// "+comment)
	require.True(t, found)
	return fmt.Sprintf(`engines_test.go:%d:\d+`, 1+strings.Count(before, "\n"))
}

func TestSmallEngines(t *testing.T) {
	m := newModule(t, "engines")
	m.build(t, "./engines")
	const controlled, realThreads = "schedules every one with up to 2 preemptions, in ", "the schedule is not controlled, so real threads are used: "

	for _, test := range []string{"Syntax", "/mutex", "/semaphore", "/spinlock", "/cond", "/handoff"} {
		t.Run("passes "+test, func(t *testing.T) {
			output, passed := m.run(engineTest(test), "-rapid.checks=2", "-rapid.seed=2")
			assert.True(t, passed, output)
			assert.Contains(t, output, controlled)
			assert.Contains(t, output, "PASS 44 transcripts", "those of all the rounds")
			assert.NotContains(t, output, realThreads)
		})
	}
	for test, want := range map[string]string{
		"/unguarded":     `FAIL linearizability .* The schedule: call \d+ stops at engines_test.go:\d+:\d+ call \d+ runs to its end call \d+ goes on, and runs to its end Found`,
		"/test_then_set": "FAIL linearizability",
		"/try_lock":      "panicked: busy",
		"/lost_count":    "a count is lost .* stops at " + lineOf(t, "the lost count"),
		"/lock_order": fmt.Sprintf(`target.hang .* deadlock: call 1 waits at %[2]s for the lock that call 2 took at %[1]s; call 2 waits at %[2]s for the lock that call 1 took at %[1]s`,
			lineOf(t, "the first lock"), lineOf(t, "the second lock")),
		"/read_twice":  "target.hang .* for call 2, which is first in line to write",
		"/lost_wakeup": `target.hang .* deadlock: call 2 waits at \S+ for a channel`,
		"/livelock":    `target.hang .* livelock: call \d spins at`,
	} {
		t.Run("finds "+test, func(t *testing.T) {
			t.Parallel()
			const patience = "-props.timeout=3s"
			output, trace := m.find(t, engineTest(test), patience)
			assert.Regexp(t, want, output)
			assert.LessOrEqual(t, preemptions(t, trace), 2)
			m.requireReplays(t, engineTest(test), output, trace, 1, patience)
		})
	}
	t.Run("a lock that is never released needs no race and no waiting", func(t *testing.T) {
		output, _ := m.find(t, engineTest("/lock_left"), "-props.timeout=1h")
		assert.Regexp(t, `deadlock: call 2 waits at \S+ for the lock that call 1 took`, output)
	})
	for test, why := range map[string]string{
		"/goroutine":    "the engine starts a goroutine at engines_test.go:",
		"/library":      "the engine calls golang.org/x/sync/errgroup.Group.Go at engines_test.go:",
		"/file":         "the engine calls os.Stat at",
		"/timer":        "the engine calls time.After at",
		"/actor":        "something that is not scheduled ended a wait",
		"/hidden_lock":  "a call was blocked in code that is not rewritten",
		"/unrepeatable": "the engine took other steps",
		"Foreign":       "the package of impl.Engine was not rewritten",
	} {
		t.Run("falls back for "+test, func(t *testing.T) {
			t.Parallel()
			output, passed := m.run(engineTest(test), "-rapid.checks=4", "-props.timeout=5s", "-props.preemptions=1")
			assert.True(t, passed, output)
			assert.Contains(t, output, realThreads+why)
			assert.NotContains(t, output, "every one with")
		})
	}
	t.Run("real threads still find a race", func(t *testing.T) {
		output, _ := m.find(t, engineTest("/racy_goroutine"), "-rapid.checks=1000")
		assert.Contains(t, output, realThreads)
		assert.Contains(t, output, "two at once")
	})
	t.Run("the printed command replays a race, and passes only under the scheduler once that is fixed", func(t *testing.T) {
		testenv.Tool(t, "sh")
		output, trace := m.find(t, engineTest("/unguarded"))
		replay := regexp.MustCompile(`Reproduce: (go run .*failing.jsonl'?)`).FindStringSubmatch(output)
		require.NotNil(t, replay, output)
		output, passed := m.command("sh", "-c", strings.Replace(replay[1], " . ", " ./engines ", 1)) // the test ran at the module's root
		assert.False(t, passed)
		assert.Contains(t, output, "It failed under schedule 1.")

		output, _ = m.run(engineTest("/mutex"), "-props.trace="+trace)
		assert.Contains(t, output, "--- PASS: TestEngines/mutex")
		output, _ = m.run(engineTest("/file"), "-props.trace="+trace)
		assert.Contains(t, output, "--- SKIP: TestEngines/file")
	})
	t.Run("a bound that would check nothing is refused", func(t *testing.T) {
		output, passed := m.run(engineTest("/mutex"), "-props.preemptions=0")
		assert.False(t, passed)
		assert.Contains(t, output, "-props.preemptions must be at least 1")
	})
}

func engineTest(name string) string {
	if guard, ok := strings.CutPrefix(name, "/"); ok {
		return "TestEngines/^" + guard
	}
	return "Test" + name
}

func TestCgoFallsBack(t *testing.T) {
	testenv.Tool(t, "gcc")
	m := newModule(t, "cgo")
	m.build(t, "./cgo")
	output, passed := m.run("TestCgo", "-rapid.checks=10")
	assert.True(t, passed, output)
	assert.Contains(t, output, "real threads are used: the engine calls example.com/user/cgo.One at cgo_test.go:")
}

func TestBadArgumentsAreNamed(t *testing.T) {
	assert.ErrorContains(t, test(nil), "usage: ")
	assert.ErrorContains(t, test([]string{"-run", "X", "."}), "The packages come first")
	assert.ErrorContains(t, test([]string{".", "-overlay=mine.json"}), "-overlay=mine.json can't be used")
	assert.Equal(t, []string{"-tags", "a", "-race", "--mod=mod"}, pick([]string{"-v", "-tags", "a", "-race", "-run", "tags", "--mod=mod"}, "tags", "race", "mod"))
}
