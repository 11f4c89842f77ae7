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
		name := unsafeInFileName.ReplaceAllString(e.Property, "_")
		if name != e.Property || len(name) > 100 {
			name = fmt.Sprintf("%.100s-%d", name, i+1) // two names must not become one
		}
		path := filepath.Join(dir, fmt.Sprint(name, "-", e.Version, ".jsonl"))
		if err := traces.Save(path, e.Transcript); err != nil {
			r.Notes = append(r.Notes, err.Error())
			continue
		}
		e.Trace, e.Reproduce = path, []string{s.Reproduce(path)}
	}
}
