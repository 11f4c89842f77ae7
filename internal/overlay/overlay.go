// Package overlay has the go tool build from other text than the source files hold.
package overlay

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// Write puts each text, keyed by the absolute path of the file that it stands in for, in the folder. It returns the value for -overlay.
func Write[Text string | []byte](dir string, sources map[string]Text) (string, error) {
	replace := map[string]string{}
	for original, text := range sources {
		replace[original] = filepath.Join(dir, fmt.Sprint(len(replace), ".go"))
		if err := os.WriteFile(replace[original], []byte(text), 0o600); err != nil {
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
