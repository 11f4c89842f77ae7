package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/internal/child"
	"github.com/dealverify/dealverify/internal/textfile"
)

// The flags that name a file. --baseline is none of them, since a batch may replace its own.
var (
	readFlags    = []string{"trace", "dialect", "known", "properties", "signature", "policy", "state"}
	commandFlags = []string{"target", "agent", "server", "judge"}
	writtenFlags = []string{"out", "output", "write-known", "junit", "csv", "html"}
)

// usedFile is a file that a run must not lose.
type usedFile struct {
	path string
	flag string // that names it, if one does
	role string // as an error puts it
}

func flagFile(cmd *cobra.Command, name string) usedFile {
	file := usedFile{flag: name, role: "the file of --" + name}
	if flag := cmd.Flags().Lookup(name); flag != nil {
		file.path = flag.Value.String()
	}
	return file
}

// protectFiles refuses, before a long run, an output that would replace an input or another output.
func protectFiles(cmd *cobra.Command, args []string) error {
	used := inputs(cmd, args)
	for _, name := range writtenFlags {
		output := flagFile(cmd, name)
		paths, others := []string{output.path}, used
		if name == "out" { // it starts a series, and a trace that it replaces is backed up
			paths = append(paths, textfile.NumberedAfter(output.path)...)
			others = slices.DeleteFunc(slices.Clone(used), func(f usedFile) bool { return f.flag == "trace" })
		}
		for _, path := range paths {
			if err := spare(others, "--"+name, path); err != nil {
				return err
			}
		}
		used = append(used, output)
	}
	return nil
}

// spare returns an error if the writer would replace one of the files, or a store, by writing to the path.
func spare(files []usedFile, writer, path string) error {
	for _, file := range files {
		if replaces(path, file.path) {
			return fmt.Errorf("%s would overwrite %s, %s", writer, file.path, file.role)
		}
	}
	if err := textfile.CheckReplaceable(path); err != nil {
		return fmt.Errorf("%s %w", writer, err)
	}
	return nil
}

// inputs lists the files that the command line shows a run to read.
func inputs(cmd *cobra.Command, args []string) (files []usedFile) {
	for _, name := range readFlags {
		file := flagFile(cmd, name)
		if name == "trace" && file.path == "-" {
			file.path = "/dev/stdin"
		}
		files = append(files, file)
	}
	for _, name := range commandFlags {
		for _, path := range child.Files(flagFile(cmd, name).path) {
			files = append(files, usedFile{path, name, "which the command of --" + name + " uses"})
		}
	}
	if dir := flagFile(cmd, "dir").path; dir != "" {
		cases, _ := conformance.Load(dir) // the run reports it
		for _, c := range cases {
			files = append(files, usedFile{c.Path(), "dir", "a case of --dir"})
		}
	}
	for _, arg := range args {
		if _, err := os.Stat(arg); err == nil { // a scenario's name is no file
			files = append(files, usedFile{path: arg, role: "which this run reads"})
		}
	}
	return files
}

// replaces reports whether writing to one path loses what is at the other, or is to be written there.
func replaces(output, other string) bool {
	if output == "" || other == "" {
		return false
	}
	written, err := os.Stat(output)
	if err != nil {
		return textfile.Destination(output) == textfile.Destination(other)
	}
	existing, err := os.Stat(other)
	return err == nil && written.Mode().IsRegular() && os.SameFile(written, existing)
}

// writeOrPrint writes a document to the file or, given "", to standard output.
func writeOrPrint(cmd *cobra.Command, path string, text []byte) error {
	if path != "" {
		return textfile.Write(path, text)
	}
	_, err := cmd.OutOrStdout().Write(text)
	return err
}
