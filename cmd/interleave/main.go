// Command interleave is go test for a Go engine whose races are to be found by controlling the schedule:
//
//	go run github.com/dealverify/dealverify/cmd/interleave ./... -run TestConcurrent
//
// It builds the tests with an overlay, in which the locks, channel operations and accesses to memory of
// the main module are switch points for props.Concurrent. No source file changes.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/overlay"
)

const usage = `this is go test with the main module rewritten, so that props.Concurrent controls the schedule.
The packages come first.

usage: interleave PACKAGE... [flags of go test]`

const exitUsage = 2

func main() {
	err := test(os.Args[1:])
	var exit *exec.ExitError
	switch {
	case errors.As(err, &exit):
		os.Exit(max(1, exit.ExitCode()))
	case err != nil:
		fmt.Fprintln(os.Stderr, "interleave:", err)
		os.Exit(exitUsage)
	}
}

func test(args []string) error {
	firstFlag := slices.IndexFunc(append(args, "-"), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	patterns, flags := args[:firstFlag], args[firstFlag:]
	if len(patterns) == 0 {
		return errors.New(usage)
	}
	if given := pick(flags, "overlay", "C", "cover", "coverprofile", "coverpkg"); given != nil {
		return fmt.Errorf("%s can't be used with the rewritten code", given[0])
	}
	sources, err := rewriteAll(patterns, pick(flags, "tags", "mod", "modfile", "race"))
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "interleave")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	index, err := overlay.Write(dir, sources)
	if err != nil {
		return err
	}
	command := exec.Command("go", slices.Concat([]string{"test", "-vet=off", "-overlay", index}, patterns, flags)...)
	command.Env = append(os.Environ(), "DEALVERIFY_INTERLEAVE=1")
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // go test gets it too, and the overlay is then removed
	return command.Run()
}

// pick returns the flags that have one of the names, each with its value.
func pick(flags []string, names ...string) (picked []string) {
	for i, flag := range flags {
		name, _, hasValue := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		if !strings.HasPrefix(flag, "-") || !slices.Contains(names, name) {
			continue
		}
		picked = append(picked, flag)
		if !hasValue && name != "race" && i+1 < len(flags) {
			picked = append(picked, flags[i+1])
		}
	}
	return picked
}
