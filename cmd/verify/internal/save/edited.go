package save

import (
	"bytes"

	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/textfile"
)

// EditableJSON is [Editable] for a value.
func EditableJSON(r *report.Report, path string, value any) error {
	var text bytes.Buffer
	if err := report.WriteJSON(&text, value); err != nil {
		return err
	}
	return Editable(r, path, text.Bytes())
}

// Editable writes a file that people edit, and so keeps what it held if that was something else.
func Editable(r *report.Report, path string, text []byte) error {
	if !textfile.IsStream(path) {
		if old, err := textfile.Read(path); err == nil && len(old) > 0 && !bytes.Equal(old, text) {
			backup, err := textfile.BackUp(path, path+".orig", "")
			if err != nil {
				return err
			}
			r.Notes = append(r.Notes, path+" is replaced; the file as it was is in "+backup)
		}
	}
	return textfile.Write(path, text)
}
