package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"
)

// tree is the project's source at some commit, and the verify that was built from it.
type tree struct {
	source  string
	verify  string
	scratch string
}

func build(source, scratch string) (tree, error) {
	t := tree{source: source, verify: filepath.Join(scratch, "verify"), scratch: scratch}
	_, err := t.goTool("build", "-o", t.verify, "./cmd/verify")
	return t, err
}

func (t tree) goTool(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir = t.source
	return output(cmd, 0)
}

// call is a run of verify.
type call struct {
	args  string // as a shell takes them
	stdin string
	exit  int
}

// run returns what the call prints in the folder. Any other exit code than the call's is an error.
func (t tree) run(folder string, c call) (string, error) {
	args, err := shellquote.Split(c.args)
	if err != nil {
		return "", err
	}
	cmd := exec.Command(t.verify, args...)
	cmd.Args[0], cmd.Dir, cmd.Stdin = "verify", folder, strings.NewReader(c.stdin)
	return output(cmd, c.exit)
}

func output(cmd *exec.Cmd, exit int) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return "", err
	}
	if got := cmd.ProcessState.ExitCode(); got != exit {
		return "", fmt.Errorf("%s exits %d, not %d:\n%s%s", shellquote.Join(cmd.Args...), got, exit, &stdout, &stderr)
	}
	return stdout.String(), nil
}

// copyOf returns a scratch copy of a folder, for calls that write to it.
func (t tree) copyOf(folder string) (string, error) {
	copied, err := os.MkdirTemp(t.scratch, "")
	if err != nil {
		return "", err
	}
	return copied, os.CopyFS(copied, os.DirFS(folder))
}
