package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// verifyCall matches a call of verify in a line of shell, up to a pipe, a redirection or a comment.
var verifyCall = regexp.MustCompile(`(?m)(?:^\s*|[|&:] )verify((?: +(?:'[^'\n]*'|"[^"\n]*"|[^\s'"|<>&#;\\]+)+)+)`)

// assertCallsParse checks that each call in the text names a command, and flags and words that it takes.
func assertCallsParse(t *testing.T, text string) {
	calls := verifyCall.FindAllStringSubmatch(text, -1)
	assert.NotEmpty(t, calls)
	for _, call := range calls {
		words, err := shellquote.Split(call[1])
		require.NoError(t, err)
		cmd, words, err := newRoot().Find(words)
		require.NoError(t, err, call[0])
		cmd.InitDefaultHelpFlag()
		cmd.InitDefaultVersionFlag()
		if assert.NoError(t, cmd.ParseFlags(words), call[0]) {
			assert.NoError(t, cmd.ValidateArgs(cmd.Flags().Args()), call[0])
		}
	}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	root := newRoot()
	for _, cmd := range append(root.Commands(), root) {
		t.Run(cmd.Name(), func(t *testing.T) {
			assert.True(t, strings.Contains(cmd.Example, cmd.CommandPath()), "no example")
			assertCallsParse(t, cmd.Example)
		})
	}
}
