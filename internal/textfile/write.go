package textfile

import (
	"bytes"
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

// Write replaces a file atomically, and creates its folder. A link stays, and the file that it leads to is replaced.
func Write(path string, data []byte) error {
	if IsStream(path) {
		return os.WriteFile(path, data, 0o644)
	}
	if err := CheckReplaceable(path); err != nil {
		return err
	}
	target, err := followLinks(path)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(target), 0o755)
	}
	if err == nil {
		err = maybe.WriteFile(target, data, 0o644)
	}
	if pathErr := new(os.PathError); errors.As(err, &pathErr) {
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err) // not the temporary file's name
	}
	return err
}

// CheckReplaceable refuses a file that is not text. We write nothing else, so it is no earlier output.
func CheckReplaceable(path string) error {
	if IsStream(path) {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil // there is none, or the write reports it
	}
	defer f.Close()
	const sniffed = 512
	start, _ := io.ReadAll(io.LimitReader(f, sniffed)) // whatever could be read decides
	isUTF16 := bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
	if bytes.IndexByte(start, 0) >= 0 && !isUTF16 {
		return fmt.Errorf("will not overwrite %s, which is not text and may be a store", path)
	}
	return nil
}

// IsStream reports whether the path must not be replaced: a device, a pipe, or a name such as
// /dev/stdout, which leads to a plain file once the output is redirected.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	target, _ := followLinks(path) // Stat has followed them
	return !info.Mode().IsRegular() || namesStream(target)
}

func namesStream(path string) bool {
	return slices.Contains([]string{"/dev", "/dev/fd", "/proc/self/fd"}, filepath.Dir(path))
}

// followLinks returns the path that a link leads to, which need not exist. It stops at the name of a stream.
func followLinks(path string) (string, error) {
	const mostLinks = 40 // as in Linux
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil || namesStream(path) {
			return path, nil
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(realFolder(path), target)
		}
		path = target
	}
	return path, &os.PathError{Op: "open", Path: path, Err: errors.New("too many levels of symbolic links")}
}

// Destination is the absolute path of the file that [Write] would replace or create.
func Destination(path string) string {
	path, _ = followLinks(path) // the write reports a loop
	return filepath.Join(realFolder(path), filepath.Base(path))
}

// realFolder is the absolute path of a file's folder, with the links followed in as much of it as exists.
func realFolder(path string) string {
	folder, _ := filepath.Abs(filepath.Dir(path)) // without a working directory, the write fails too
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		return resolved
	}
	if folder == filepath.Dir(folder) {
		return folder
	}
	return filepath.Join(realFolder(folder), filepath.Base(folder))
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
