package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/internal/textfile"
)

// The flags that name a file. --baseline is none of them, since a batch may replace its own.
var (
	readFlags    = []string{"trace", "known", "properties", "signature", "policy", "state"}
	writtenFlags = []string{"out", "output", "junit", "csv", "html"}
)

// protectFiles refuses, before a long run, an output that would replace an input or another output.
func protectFiles(cmd *cobra.Command, args []string) error {
	path := func(name string) string {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			return flag.Value.String()
		}
		return ""
	}
	for i, written := range writtenFlags {
		for _, other := range slices.Concat(readFlags, writtenFlags[:i]) {
			backedUp := written == "out" && other == "trace"
			if !backedUp && replaces(path(written), path(other)) {
				return fmt.Errorf("--%s would overwrite %s, the file of --%s", written, path(other), other)
			}
		}
		for _, arg := range args {
			if _, err := os.Stat(arg); err == nil && replaces(path(written), arg) { // a scenario's name is no file
				return fmt.Errorf("--%s would overwrite %s, which this run reads", written, arg)
			}
		}
	}
	return nil
}

// replaces reports whether writing to one path loses what is at the other, or is to be written there.
func replaces(output, other string) bool {
	if output == "" || other == "" {
		return false
	}
	written, err := os.Stat(output)
	if err != nil {
		return realPath(output) == realPath(other)
	}
	existing, err := os.Stat(other)
	return err == nil && written.Mode().IsRegular() && os.SameFile(written, existing)
}

// realPath is absolute, and follows the links in as much of the path as exists.
func realPath(path string) string {
	path, _ = filepath.Abs(path) // without a working directory, the write fails too
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// writeOrPrint writes a document to the file or, given "", to standard output.
func writeOrPrint(cmd *cobra.Command, path string, text []byte) error {
	if path != "" {
		return textfile.Write(path, text)
	}
	_, err := cmd.OutOrStdout().Write(text)
	return err
}
