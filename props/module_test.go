package props_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/testenv"
	"github.com/dealverify/dealverify/traces"
)

// otherModule is a user's module. Its engine is the model, with a bug for as long as $BUG says so.
type otherModule struct{ dir string }

func newOtherModule(t *testing.T) otherModule {
	t.Helper()
	testenv.Tool(t, "sh")
	m := otherModule{filepath.Join(t.TempDir(), "a user's module")}
	require.NoError(t, os.CopyFS(filepath.Join(m.dir, "engine"), os.DirFS("testdata/engine")))
	testenv.OtherModule(t, m.dir)
	return m
}

func (m otherModule) sh(bug, command string) (output string, passed bool) {
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env = m.dir, append(os.Environ(), "BUG="+bug, "RAPID_SEED=1", "RAPID_CHECKS=100")
	text, err := cmd.CombinedOutput()
	return string(text), err == nil
}

func TestFromAnotherModule(t *testing.T) {
	m := newOtherModule(t)
	output, passed := m.sh("", "go list -deps -test ./engine && go test -c -o engine.test ./engine")
	require.True(t, passed, output)
	assert.NotContains(t, output, "dealverify/impl")
	assert.NotContains(t, output, "bbolt")
	run := func(bug, flags string) (string, bool) { return m.sh(bug, "cd engine && ../engine.test "+flags) }
	saved := filepath.Join(m.dir, "failing.jsonl")

	t.Run("a pass runs every check of both versions", func(t *testing.T) {
		output, passed := run("", "-test.v -test.run TestEngine -rapid.checks=137")
		assert.True(t, passed, output)
		assert.Equal(t, 2, strings.Count(output, "PASS  137 transcripts"), output)
		assert.NoFileExists(t, saved)
	})
	t.Run("the detail of a pass is behind a flag", func(t *testing.T) {
		output, _ := run("", "-test.v -test.run TestEngine -rapid.checks=4")
		assert.Contains(t, output, "-props.verbose names the others")
		output, _ = run("", "-test.v -test.run TestEngine -rapid.checks=4 -props.verbose")
		assert.Contains(t, output, "; unchecked: ")
	})
	t.Run("no check is no pass", func(t *testing.T) {
		output, passed := run("", "-test.run TestEngine -rapid.checks=0")
		assert.False(t, passed)
		assert.Contains(t, output, "0 checks ran")
	})
	t.Run("a short run has at least a few checks", func(t *testing.T) {
		for checks, ran := range map[string]string{"4": "4", "50": "20", "200": "40"} {
			output, passed := run("", "-test.v -test.run TestEngine -test.short -rapid.checks="+checks)
			assert.True(t, passed, output)
			assert.Equal(t, 2, strings.Count(output, "PASS  "+ran+" transcripts"), output)
		}
	})
	t.Run("a fail file that can't be read is no pass", func(t *testing.T) {
		for _, flags := range []string{"TestEngine -rapid.failfile=missing", "FuzzEngine -rapid.failfile=missing", "TestEngine -rapid.failfile=../go.mod"} {
			output, passed := run("", "-test.run "+flags)
			assert.False(t, passed, flags)
			assert.Contains(t, output, "props: -rapid.failfile: ", flags)
		}
	})
	t.Run("a panic is shrunk, and the printed command replays it", func(t *testing.T) {
		output, passed := run("panic", "-test.run TestEngine")
		require.False(t, passed)
		assert.Contains(t, output, "the engine panicked: no refusals")
		assert.Contains(t, output, "Reproduce: verify --trace ")
		trace, err := os.ReadFile(saved)
		require.NoError(t, err)
		assert.Equal(t, 3, strings.Count(string(trace), "\n"), "Init, Offer and Refuse")

		replay := "cd / && " + regexp.MustCompile(`Reproduce: (go test .*)`).FindStringSubmatch(output)[1]
		output, passed = m.sh("panic", replay)
		assert.False(t, passed)
		assert.Contains(t, output, "no refusals")
		output, passed = m.sh("", replay)
		assert.True(t, passed, output)
	})
	t.Run("a trace that is dropped into the corpus is replayed", func(t *testing.T) {
		output, passed := run("", "-test.run TestCorpus")
		assert.False(t, passed)
		assert.Contains(t, output, "has no .jsonl file")
		require.NoError(t, os.Rename(saved, filepath.Join(m.dir, "engine", "refusal.jsonl")))
		output, passed = run("panic", "-test.run TestCorpus")
		assert.False(t, passed)
		assert.Contains(t, output, "FAIL: TestCorpus/refusal.jsonl")
	})
	t.Run("a trace that would check nothing is no pass", func(t *testing.T) {
		for cause, trace := range map[string]string{
			"no messages to judge":          `{"type":"Init"}`,
			`saved for the property "mine"`: `{"type":"Init","meta":{"property":"mine"}}` + "\n" + `{"type":"Tick"}`,
		} {
			require.NoError(t, os.WriteFile(filepath.Join(m.dir, "engine", "refusal.jsonl"), []byte(trace), 0o600))
			output, passed := run("", "-test.run TestCorpus")
			assert.False(t, passed)
			assert.Contains(t, output, cause)
		}
	})
	t.Run("a fuzz crasher is shrunk and saved", func(t *testing.T) {
		output, passed := run("to", "-test.run FuzzEngine")
		assert.False(t, passed)
		assert.Contains(t, output, "Found by fuzzing")
		output, _ = run("to", "-test.run FuzzEngine -props.trace=../failing.jsonl")
		assert.Equal(t, 1, strings.Count(output, "FAIL  to.participants"), output)
		assert.Contains(t, output, "props.KnownFile")
	})
	steps := func(t *testing.T, name string) int {
		trace, err := traces.Load(filepath.Join(m.dir, name), "")
		require.NoError(t, err)
		return len(trace[0].Steps)
	}
	t.Run("an earlier trace is kept", func(t *testing.T) {
		before := steps(t, "failing.jsonl")
		output, _ := run("panic", "-test.run TestEngine")
		assert.Contains(t, output, "the trace as it was is in "+saved+".orig")
		assert.Equal(t, before, steps(t, "failing.jsonl.orig"))
	})
	t.Run("each subtest and each process has its own file", func(t *testing.T) {
		run("to", "-test.run TestTwice -props.out=../twice.jsonl")
		assert.Equal(t, 2, steps(t, "twice-2.jsonl"))
		assert.Equal(t, 2, steps(t, "twice-3.jsonl"))
		assert.NoFileExists(t, filepath.Join(m.dir, "twice.jsonl.orig"))
	})
	t.Run("a failure outlives a process that dies while shrinking it", func(t *testing.T) {
		for _, test := range []string{"TestEngine", "FuzzEngine"} {
			output, _ := run("exit", "-test.run "+test+" -props.out=../"+test+".jsonl")
			assert.NotContains(t, output, "FAIL")
			assert.Positive(t, steps(t, test+".jsonl"))
		}
	})
	for name, flags := range map[string]string{
		"go test's":    "-test.run TestEngine -test.timeout 10s -props.out=../slow.jsonl",
		"the fuzzer's": "-test.run None -test.fuzz FuzzEngine -test.fuzzcachedir ../cache -test.parallel 1 -props.out=../slow_fuzz.jsonl",
	} {
		t.Run("shrinking ends before "+name+" time limit", func(t *testing.T) {
			t.Parallel()
			output, _ := run("slow", flags)
			assert.Contains(t, output, "Go's time limit was near")
			assert.Contains(t, output, "Reproduce: verify --trace ")
		})
	}
	t.Run("options narrow the check", func(t *testing.T) {
		output, passed := run("to", "-test.v -test.run TestNarrow")
		assert.True(t, passed, output)
		assert.Contains(t, output, "waived      to.participants×")
		assert.Contains(t, output, "the reply fields to")
	})
	t.Run("no entry point passes a useless check", func(t *testing.T) {
		for _, bug := range []string{"waived", "silent", "properties", "coverage"} {
			output, _ := run(bug, "-test.v -test.run Strength")
			assert.NotContains(t, output, "--- PASS", bug)
			assert.Equal(t, strings.Count(output, "=== RUN")-2, strings.Count(output, "too weak"), output) // TestStrength and Replay only hold subtests
		}
		output, passed := run("", "-test.run Strength")
		assert.True(t, passed, output)
	})
	t.Run("every entry point checks by the dialect", func(t *testing.T) {
		const tests = "-test.v -test.run '(Test|Fuzz)Dialect' -props.out=../dialect.jsonl"
		output, passed := run("", tests)
		assert.True(t, passed, output)
		output, _ = run("base", tests)
		for _, test := range []string{"TestDialect/Check", "TestDialect/File", "TestDialect/Judge", "TestDialect/Replay", "TestDialect/Concurrent", "FuzzDialect"} {
			assert.Contains(t, output, "--- FAIL: "+test)
		}
		trace, err := traces.Load(filepath.Join(m.dir, "dialect.jsonl"), "")
		require.NoError(t, err)
		assert.NotNil(t, trace[0].Init.Dialect)

		output, _ = run("", "-test.run TestBadDialect")
		for _, cause := range []string{"the dialect is nil", `"shrug"`, "missing.yaml", "v0.2 can't be checked"} {
			assert.Contains(t, output, cause)
		}
	})
	t.Run("a bad option is named", func(t *testing.T) {
		output, passed := run("", "-test.run TestMisspelled")
		assert.False(t, passed)
		for _, cause := range []string{`no rule "to.all"`, `"pools"`, `"v3"`, `"performer_paid"`} {
			assert.Contains(t, output, cause)
		}
	})
}
