// Package mutant builds faulty copies of the project's code from small source replacements, so
// that no bug switch lives in the real thing.
//
// A mutant is a txtar file, testdata/GROUP/NAME.mutant:
//
//	kind: holds
//	breaks: hold.amount
//	A hold is accepted whatever its amount.
//	-- impl/perform.go --
//	 	if d.payer != payer {
//	-		return wrongPayer
//	+		return nil
//	@@
//	-another stretch of the same file
//	-- witness.jsonl --
//	{"type":"Tick"}
//
// The header has "key: value" lines and a description. Each Go file has hunks, separated by "@@",
// whose lines start with " " (kept), "-" (removed) or "+" (added). A hunk's old text must occur
// exactly once in the file, indentation aside. A file that does not exist is made of its "+" lines.
// "breaks" lists the rules that a report of the fault may rightly name.
// The optional witness is a shortest transcript that shows the fault.
package mutant

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// A Mutant is one planted fault.
type Mutant struct {
	Name        string
	Description string
	// Header holds the "key: value" lines, such as "kind".
	Header map[string]string
	// Witness is the text of a trace file, or nil.
	Witness []byte
	// Sources maps each changed file, by its path from the module's root, to its new text.
	Sources map[string][]byte
}

// Root is the folder of the module's source.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Load reads the mutants of one folder under testdata, in order of name.
func Load(group string) ([]Mutant, error) {
	paths, err := filepath.Glob(filepath.Join(Root(), "internal", "testkit", "mutant", "testdata", group, "*.mutant"))
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("there are no mutants in the group %q", group)
	}
	mutants := make([]Mutant, len(paths))
	for i, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if mutants[i], err = Parse(strings.TrimSuffix(filepath.Base(path), ".mutant"), text); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return mutants, nil
}

var headerLine = regexp.MustCompile(`^([a-z]+): (.+)$`)

// Parse reads one mutant and applies its hunks to the module's source as it stands.
func Parse(name string, text []byte) (Mutant, error) {
	archive := txtar.Parse(text)
	m := Mutant{Name: name, Header: map[string]string{}, Sources: map[string][]byte{}}
	for line := range strings.SplitSeq(string(archive.Comment), "\n") {
		if field := headerLine.FindStringSubmatch(line); field != nil {
			m.Header[field[1]] = field[2]
		} else {
			m.Description = strings.TrimSpace(m.Description + " " + line)
		}
	}
	for _, file := range archive.Files {
		if file.Name == "witness.jsonl" {
			m.Witness = file.Data
			continue
		}
		source, err := os.ReadFile(filepath.Join(Root(), file.Name))
		if err != nil && !os.IsNotExist(err) {
			return m, err
		}
		if m.Sources[file.Name], err = patch(source, file.Data); err != nil {
			return m, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	if len(m.Sources) == 0 {
		return m, fmt.Errorf("the mutant changes no file")
	}
	return m, nil
}
