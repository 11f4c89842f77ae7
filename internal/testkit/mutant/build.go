package mutant

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/go-json-experiment/json"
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
	overlay, err := writeOverlay(dir, sources)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, "go", append([]string{subcommand, "-overlay", overlay}, args...)...)
	command.Dir = Root()
	output, err := command.CombinedOutput()
	if err != nil {
		return output, fmt.Errorf("go %s: %w\n%s", subcommand, err, output)
	}
	return output, nil
}

func writeOverlay(dir string, sources map[string][]byte) (string, error) {
	replace := map[string]string{}
	for name, text := range sources {
		path := filepath.Join(dir, fmt.Sprint(len(replace), ".go"))
		replace[filepath.Join(Root(), name)] = path
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return "", err
		}
	}
	index, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, index, 0o600)
}
