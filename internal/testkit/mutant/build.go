package mutant

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/dealverify/dealverify/internal/overlay"
)

// Build compiles a main package, such as "./cmd/verify", with the fault in it. It returns the path
// of the program, which it puts in dir.
func (m Mutant) Build(ctx context.Context, pkg, dir string) (string, error) {
	program := filepath.Join(dir, m.Name+".exe")
	_, err := Go(ctx, m.Sources, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, pkg)
	return program, err
}

// Go runs a subcommand of the go tool at the module's root, as if the files in sources had that
// text, and returns what it printed.
func Go(ctx context.Context, sources map[string][]byte, subcommand string, args ...string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "mutant")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	byPath := map[string][]byte{}
	for name, text := range sources {
		byPath[filepath.Join(Root(), name)] = text
	}
	index, err := overlay.Write(dir, byPath)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, "go", append([]string{subcommand, "-overlay", index}, args...)...)
	command.Dir = Root()
	output, err := command.CombinedOutput()
	if err != nil {
		return output, fmt.Errorf("go %s: %w\n%s", subcommand, err, output)
	}
	return output, nil
}
