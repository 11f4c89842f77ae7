package save

import (
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

var unsafeInFileName = regexp.MustCompile(`[^a-zA-Z0-9_]+`)

// Examples writes the runs that the report shows and that fail nothing to a folder, unless that is "".
func (s *Saver) Examples(r *report.Report, dir string) {
	if dir == "" {
		return
	}
	for i := range r.Examples {
		e := &r.Examples[i]
		if err := s.example(&e.Failure, dir, fmt.Sprint(fileName(e.Property, i), "-", e.Version)); err != nil {
			r.Notes = append(r.Notes, err.Error())
		}
	}
}

// fileName is the name of the property with the index, made safe for a file.
func fileName(property string, index int) string {
	name := unsafeInFileName.ReplaceAllString(property, "_")
	if name != property || len(name) > 100 {
		return fmt.Sprintf("%.100s-%d", name, index+1) // two names must not become one
	}
	return name
}

func (s *Saver) example(run *report.Failure, dir, name string) error {
	path := filepath.Join(dir, name+".jsonl")
	if err := traces.Save(path, run.Transcript); err != nil {
		return err
	}
	run.Trace, run.Reproduce = path, []string{s.Reproduce(path)}
	return nil
}
