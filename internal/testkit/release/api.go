package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	module = "github.com/dealverify/dealverify"
	// apidiff is pinned here and not in go.mod, so that it stays out of users' module graphs.
	apidiff = "golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f"

	apiFile = "api.export"
	// harmlessFile lists the lines of apidiff that break no program.
	harmlessFile = "harmless.txt"
)

func recordAPI(t tree, folder string) error {
	_, err := t.goTool("run", apidiff, "-m", "-w", filepath.Join(folder, apiFile), module)
	return err
}

func checkAPI(t tree, folder string) error {
	harmless, err := os.ReadFile(filepath.Join(folder, harmlessFile))
	if err != nil {
		return err
	}
	changes, err := t.goTool("run", apidiff, "-m", "-incompatible", filepath.Join(folder, apiFile), module)
	if err != nil {
		return err
	}
	return unmatched("the Go API has changed", changes, lines(string(harmless)))
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// unmatched returns an error with the lines of the text that are not among the others, if there is one.
func unmatched(problem, text string, others []string) error {
	left := slices.DeleteFunc(lines(text), func(line string) bool { return slices.Contains(others, line) })
	if len(left) == 0 {
		return nil
	}
	return fmt.Errorf("%s:\n  %s", problem, strings.Join(left, "\n  "))
}
