// Package guard refuses an output file that would destroy something, before the run starts.
package guard

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/internal/child"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/simulation/batch"
)

// The flags that name a file. --baseline is none of them, since a batch may replace its own.
var (
	readFlags    = []string{"trace", "dialect", "known", "properties", "signature", "policy", "state", "prompt", "judge-prompt"}
	commandFlags = []string{"target", "reference", "agent", "server", "judge"}
	writtenFlags = []string{"out", "output", "write-known", "junit", "csv", "html"}
)

// usedFile is a file that a run must not lose.
type usedFile struct {
	path string
	flag string // that names it, if one does
	role string // as an error puts it
}

func flagFiles(flags *pflag.FlagSet, names ...string) (files []usedFile) {
	for _, name := range names {
		for _, path := range values(flags.Lookup(name)) {
			files = append(files, usedFile{path, name, "the file of --" + name})
		}
	}
	return files
}

// values returns what a flag was given, each time if it may be repeated. The flag may be nil.
func values(flag *pflag.Flag) []string {
	if flag == nil {
		return nil
	}
	if repeated, is := flag.Value.(pflag.SliceValue); is {
		return repeated.GetSlice()
	}
	return []string{flag.Value.String()}
}

// Outputs refuses, before a long run, an output that would replace an input or another output.
func Outputs(flags *pflag.FlagSet, args []string) error {
	used := inputs(flags, args)
	for _, output := range flagFiles(flags, writtenFlags...) {
		paths, others := []string{output.path}, used
		if output.flag == "out" { // it starts a series, and a trace that it replaces is backed up
			paths = append(paths, textfile.NumberedAfter(output.path)...)
			others = slices.DeleteFunc(slices.Clone(used), func(f usedFile) bool { return f.flag == "trace" })
		}
		for _, path := range paths {
			if err := spare(others, "--"+output.flag, path); err != nil {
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
func inputs(flags *pflag.FlagSet, args []string) (files []usedFile) {
	for _, file := range flagFiles(flags, readFlags...) {
		if file.flag == "trace" && file.path == "-" {
			file.path = "/dev/stdin"
		}
		files = append(files, file)
	}
	for _, name := range commandFlags {
		for _, command := range values(flags.Lookup(name)) {
			for _, path := range child.Files(command) {
				files = append(files, usedFile{path, name, "which the command of --" + name + " uses"})
			}
		}
	}
	for _, dir := range values(flags.Lookup("dir")) {
		if dir == "" {
			continue
		}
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

// Batch covers what a batch writes and [Outputs] can't see: an output that no flag names, and the state.
func Batch(flags *pflag.FlagSet, questions string, config batch.Config) error {
	read := inputs(flags, []string{questions})
	if err := spare(read, "the output", config.Output); err != nil {
		return fmt.Errorf("%w; give another --output", err)
	}
	// A command may well be told where the state is.
	read = slices.DeleteFunc(read, func(f usedFile) bool { return f.flag == "state" || slices.Contains(commandFlags, f.flag) })
	return spare(read, "--state", config.StateFile)
}

// BatchOutputFile keeps a batch, which may come from anyone, from writing where it likes.
func BatchOutputFile(path string) error {
	inside, err := filepath.Rel(textfile.Destination("."), textfile.Destination(path))
	climbs := !filepath.IsAbs(path) && !filepath.IsLocal(path)
	if err != nil || climbs || !filepath.IsLocal(inside) {
		return fmt.Errorf("%s is outside the working directory", path)
	}
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		if _, err := batch.LoadOutput(path); err != nil {
			return fmt.Errorf("%s exists, and is not the output of a batch", path)
		}
	}
	return nil
}

// Page refuses a hopeless or harmful path for --html before a long run, not after it.
func Page(path string) error {
	if path == "" {
		return nil
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return fmt.Errorf("--html: %s is a folder; give a file's name", path)
	}
	if err == nil && slices.Contains([]string{".json", ".jsonl", ".yaml", ".yml"}, filepath.Ext(path)) { // as in: battery --html a.yaml b.yaml
		return fmt.Errorf("--html would overwrite %s, which looks like an input; give a name such as report.html", path)
	}
	return nil
}
