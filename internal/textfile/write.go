package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2/maybe"
)

// Write replaces a file atomically, and creates its folder.
func Write(path string, data []byte) error {
	if isStream(path) {
		return os.WriteFile(path, data, 0o644)
	}
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = maybe.WriteFile(path, data, 0o644)
	}
	if pathErr := new(os.PathError); errors.As(err, &pathErr) {
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err) // not the temporary file's name
	}
	return err
}

// isStream reports whether the path must not be replaced: a device, a pipe, or a name such as
// /dev/stdout, which leads to a plain file once the output is redirected.
func isStream(path string) bool {
	info, err := os.Stat(path)
	dir := filepath.Dir(path)
	return err == nil && (!info.Mode().IsRegular() || dir == "/dev" || dir == "/dev/fd")
}

// Numbered is the n-th of a series of files, from 1: failing.jsonl, failing-2.jsonl and so on.
func Numbered(path string, n int) string {
	if n == 1 {
		return path
	}
	extension := filepath.Ext(path)
	return fmt.Sprint(strings.TrimSuffix(path, extension), "-", n, extension)
}

// NumberedAfter lists, in order, the files that exist of the series that starts with the path, from the second on.
func NumberedAfter(path string) (files []string) {
	if path == "" {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Dir(path)) // a folder that is yet to be made has none
	var numbers []int
	for _, entry := range entries {
		stem := strings.TrimSuffix(entry.Name(), filepath.Ext(path))
		n, err := strconv.Atoi(stem[strings.LastIndexByte(stem, '-')+1:])
		if err == nil && n > 1 && entry.Name() == filepath.Base(Numbered(path, n)) {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	for _, n := range numbers {
		files = append(files, Numbered(path, n))
	}
	return files
}

// Claim creates the first of stem, stem-2, stem-3 and so on, with the extension, that is free. create must fail on a path that exists.
func Claim(stem, extension string, create func(path string) error) (string, error) {
	if err := os.MkdirAll(filepath.Dir(stem), 0o755); err != nil {
		return "", err
	}
	for n, path := 2, stem+extension; ; n, path = n+1, fmt.Sprint(stem, "-", n, extension) {
		if err := create(path); !errors.Is(err, os.ErrExist) {
			return path, err
		}
	}
}

// BackUp copies a file, with its permissions, to the name that [Claim] finds, so it never replaces an earlier copy.
func BackUp(path, stem, extension string) (string, error) {
	original, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return "", err
	}
	return Claim(stem, extension, func(backup string) error {
		f, err := os.OpenFile(backup, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
		if err != nil {
			return err
		}
		_, err = io.Copy(f, original)
		return errors.Join(err, f.Sync(), f.Close())
	})
}
