package page

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"

	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

// In bytes.
const (
	largestPlainTrace = 256 << 10
	largestTrace      = 1 << 20 // gzipped; a browser may refuse a link of over 2 MB
)

// reproduction is a trace that the page carries, and the commands that show a failure again.
type reproduction struct {
	Name     string
	URL      template.URL // "" if it carries none
	TooLarge bool
	Commands []string
	Needed   bool // the commands read it
}

// reproduce makes the commands read the page's own copy of the trace, since a later run replaces the saved one.
// The copy is named after its content, so that those of two pages can lie side by side.
func reproduce(f report.Failure) (reproduction, error) {
	r := reproduction{Commands: f.Reproduce}
	content, extension, err := traceFile(f)
	if r.TooLarge = len(content) > largestTrace; r.TooLarge || err != nil {
		return r, err
	}
	r.Name = fmt.Sprintf("%.60s-%.4x%s", Anchor(cmp.Or(f.Rule, f.Property)), sha256.Sum256(content), extension)
	r.Name = strings.TrimLeft(r.Name, "-.") // or it would be a flag, or hidden
	r.URL = template.URL("data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString(content))
	r.Commands = nil
	for _, command := range f.Reproduce {
		if flags, reads := strings.CutPrefix(command, report.Command("verify", "--trace", f.Trace)); reads {
			command, r.Needed = report.Command("verify", "--trace", r.Name)+flags, true
		}
		r.Commands = append(r.Commands, command)
	}
	return r, nil
}

func traceFile(f report.Failure) (content []byte, extension string, err error) {
	transcripts := f.Saved
	if transcripts == nil {
		transcripts = []traces.Transcript{f.Transcript}
	}
	var plain, packed bytes.Buffer
	if err := traces.Write(&plain, transcripts...); err != nil || plain.Len() <= largestPlainTrace {
		return plain.Bytes(), ".jsonl", err
	}
	packer := gzip.NewWriter(&packed)
	_, err = plain.WriteTo(packer)
	err = cmp.Or(err, packer.Close())
	return packed.Bytes(), ".jsonl.gz", err
}
