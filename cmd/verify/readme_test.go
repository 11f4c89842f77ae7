package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/testenv"
)

func fenced(t *testing.T, language string) (lines []string) {
	t.Helper()
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)\n```").FindAllStringSubmatch(string(readme), -1) {
		lines = append(lines, strings.Split(block[1], "\n")...)
	}
	require.NotEmpty(t, lines)
	return lines
}

// TestReadme installs verify as the README says, and runs its commands in a folder outside the checkout.
func TestReadme(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("it builds the command, and pastes commands into sh")
	}
	testenv.Tool(t, "python3")
	t.Parallel()
	bin, elsewhere := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(elsewhere, "examples"), os.DirFS("../../examples")))
	sh := func(dir, line string) (string, int) {
		cmd := exec.Command("sh", "-c", line)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOBIN="+bin, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
		output, _ := cmd.CombinedOutput()
		return string(output), cmd.ProcessState.ExitCode()
	}
	lines := fenced(t, "sh")
	const install = "go install ./cmd/verify"
	require.Contains(t, strings.Join(lines, "\n"), "\n"+install+" ")
	output, code := sh("../..", install)
	require.Zero(t, code, output)

	for _, line := range lines {
		switch line = strings.Replace(line, "go run ./cmd/verify", "verify", 1); {
		case strings.HasPrefix(line, install):
		case strings.HasPrefix(line, "go test"):
			ci, err := os.ReadFile("../../.ci/run")
			require.NoError(t, err)
			command, _, _ := strings.Cut(line, "#")
			assert.Contains(t, string(ci), strings.TrimSpace(command)+"\n", "CI runs the README's test command")
		default:
			output, code := sh(elsewhere, strings.Replace(line, "verify demo", "verify demo --seed 1", 1))
			assert.Equal(t, strings.Count(line, "# exits 1"), code, "%s\n%s", line, output)
			if strings.HasPrefix(line, "verify demo") {
				assert.Contains(t, output, strings.Join(fenced(t, "text"), "\n"))
			}
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(string(text), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); assert.NoError(t, err, page) && link[2] != "" {
				assert.Contains(t, anchors(t, target), link[2], page)
			}
		}
	}
}

func anchors(t *testing.T, page string) (names []string) {
	t.Helper()
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(strings.ToLower(string(text)), -1) {
		names = append(names, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(heading[1], ""), " ", "-"))
	}
	return names
}
