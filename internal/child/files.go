package child

import (
	"os"
	"os/exec"
	"strings"
)

// Files lists the existing files that a command names: its program, its arguments, the values of
// those like --config=FILE, and the same of a command within it, as in sh -c 'python3 engine.py'.
func Files(command string) (files []string) {
	words, err := split(command)
	if err != nil {
		return nil
	}
	if program, err := exec.LookPath(words[0]); err == nil {
		files = append(files, program)
	}
	for _, word := range words {
		_, value, _ := strings.Cut(word, "=")
		for _, path := range []string{word, value} {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				files = append(files, path)
			}
		}
		if len(word) < len(command) && strings.ContainsAny(word, " \t\n") {
			files = append(files, Files(word)...)
		}
	}
	return files
}
