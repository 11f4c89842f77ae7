package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// verifyCall matches a call of verify in a line of shell or a span of code, up to a pipe, a redirection or a comment.
var verifyCall = regexp.MustCompile(`(?m)(?:^\s*|[|&:$] |\x60|go run \S+/)verify(?:@\w+)?((?: +(?:'[^'\n]*'|"[^"\n]*"|[^\s'"|<>&#;\\\x60]+)+)+)`)

// continuation matches the break in a command of several lines.
var continuation = regexp.MustCompile(`\\\n\s*`)

// variable matches a variable of the shell. A number stands in for it.
var variable = regexp.MustCompile(`\$\w+`)

// callsIn returns the arguments of each call in the text.
func callsIn(text string) (calls []string) {
	for _, match := range verifyCall.FindAllStringSubmatch(continuation.ReplaceAllString(text, " "), -1) {
		calls = append(calls, variable.ReplaceAllString(match[1], "1"))
	}
	return calls
}

// parseCall checks that a call names a command, and flags and words that it takes. So must one that a flag's value holds.
func parseCall(call string) error {
	words, err := shellquote.Split(call)
	if err != nil {
		return err
	}
	cmd, words, err := newRoot().Find(words)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	flags := cmd.Flags()
	if len(words) == 1 && strings.HasPrefix(words[0], "--") && flags.Lookup(words[0][2:]) != nil {
		return nil // prose names a flag without its value
	}
	err = flags.ParseAll(words, func(flag *pflag.Flag, value string) error {
		if inner, isCall := strings.CutPrefix(value, "verify "); isCall {
			return parseCall(inner)
		}
		if flag.Name == "dialect" { // it would read the file
			return nil
		}
		return flags.Set(flag.Name, value)
	})
	if err != nil || len(words) == 0 { // prose names a command without its arguments
		return err
	}
	return cmd.ValidateArgs(flags.Args())
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	root := newRoot()
	for _, cmd := range append(root.Commands(), root) {
		assert.Contains(t, cmd.Example, cmd.CommandPath(), "no example")
		calls := callsIn(cmd.Example)
		assert.NotEmpty(t, calls, cmd.Name())
		for _, call := range calls {
			assert.NoError(t, parseCall(call), "verify%s", call)
		}
	}
}

func TestTheHelpListsEveryCommandUnderAJob(t *testing.T) {
	root := newRoot()
	for _, cmd := range root.Commands() {
		assert.True(t, cmd.GroupID != "" || cmd.Name() == "completion", "%s is in no group", cmd.Name())
	}
	assert.Regexp(t, `To test an implementation:\n  demo .*\n  learn `, root.UsageString())
}

func TestEveryCallInEveryPageParses(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	count := 0
	for _, page := range append(pages, "../../README.md", "../../testdata/vectors/README.md") {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, call := range callsIn(string(text)) {
			count++
			assert.NoError(t, parseCall(call), "%s: verify%s", page, call)
		}
	}
	t.Log(count, "calls")
	assert.Greater(t, count, len(pages))
}

func TestAWrongCallInAPageIsCaught(t *testing.T) {
	for _, page := range []string{
		"    verify fuzz --sed 1",
		"Run `verify fuz` first.",
		"Prose names `verify --trce`.",
		"| `verify fuzz --checks many` | does |",
		"go run ./cmd/verify demo now",
		"    verify fuzz \\\n      --sed 1",
		"    verify fuzz --target 'verify serve --stdin'",
		"      - run: verify fuzz now",
	} {
		calls := callsIn(page)
		require.Len(t, calls, 1, page)
		assert.Error(t, parseCall(calls[0]), page)
	}
}
