package simulation

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dealverify/dealverify/internal/textfile"
)

// Damage is something wrong with one file of a bundle.
type Damage struct {
	Path   string `json:"path"`
	Kind   string `json:"kind"` // missing, malformed or edited
	Detail string `json:"detail"`
}

const (
	missing   = "missing"
	malformed = "malformed"
	edited    = "edited"
)

// Bundles lists the bundles in a results folder, and any other that one of its battery reports gives as a receipt.
// Given a bundle, it returns just that.
func Bundles(results string) ([]string, error) {
	for _, file := range []string{metadataFile, transcriptFile} {
		if _, err := os.Stat(filepath.Join(results, file)); err == nil {
			return []string{results}, nil
		}
	}
	entries, err := os.ReadDir(filepath.Join(results, runsFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var bundles []string
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			bundles = append(bundles, filepath.Join(results, runsFolder, entry.Name()))
		}
	}
	for _, report := range analyses(results) {
		text, err := textfile.Read(report)
		if err != nil {
			return nil, err
		}
		bundles = append(bundles, receipts(results, string(text))...)
	}
	slices.Sort(bundles)
	return slices.Compact(bundles), nil
}

// Validate checks a bundle's files against their checksums. If they match, it plays the scenario
// again with the recorded replies and answers, which must give the same files. It starts nothing
// that the bundle names. It returns the replay if the bundle is sound, and otherwise the damage.
func Validate(folder string) (*Result, []Damage) {
	b := bundle{folder: folder, files: map[string][]byte{}}
	m, ok := b.read()
	if !ok {
		return nil, b.damage
	}
	if b.checkFiles(m); b.damage != nil {
		return nil, b.damage
	}
	r := b.replay(m)
	if r == nil {
		return nil, b.damage
	}
	if b.compare(r.files()); b.damage != nil {
		return nil, b.damage
	}
	r.Receipt = folder
	return r, nil
}

// bundle is a bundle that is being validated.
type bundle struct {
	folder string
	files  map[string][]byte
	damage []Damage
}

func (b *bundle) report(file, kind string, detail any) {
	b.damage = append(b.damage, Damage{filepath.Join(b.folder, file), kind, fmt.Sprint(detail)})
}

// read loads the JSON files, the prompt and the logs. Others, such as a reader's notes, are no part of the bundle.
func (b *bundle) read() (m metadata, ok bool) {
	if _, err := os.Stat(filepath.Join(b.folder, metadataFile)); err != nil {
		if _, err := os.Stat(b.folder); err != nil {
			b.report("", missing, "there is no such bundle")
		} else {
			b.report(metadataFile, missing, "every bundle has one")
		}
		return m, false
	}
	err := fs.WalkDir(os.DirFS(b.folder), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && (isJSON(file) || isText(file)) && entry.Name()[0] != '.' {
			b.files[file], err = textfile.ReadOutput(filepath.Join(b.folder, file))
		}
		return err
	})
	if err != nil {
		b.report("", malformed, err)
		return m, false
	}
	text := b.files[metadataFile]
	if err = checkFormat(text); err == nil {
		err = json.Unmarshal(text, &m)
	}
	if err != nil {
		b.report(metadataFile, malformed, err)
	} else if !bytes.Equal(m.sealed(), text) {
		b.report(metadataFile, edited, "it does not match its own checksum")
	}
	return m, err == nil
}

func (b *bundle) checkFiles(m metadata) {
	for _, file := range names(m.Files) {
		switch data, exists := b.files[file]; {
		case !exists:
			b.report(file, missing, metadataFile+" lists it")
		case digest(data) == m.Files[file]:
		case isJSON(file) && !wellFormed(file, data):
			b.report(file, malformed, "it is cut off, or is not JSON")
		default:
			b.report(file, edited, "it does not match its checksum in "+metadataFile)
		}
	}
	for _, file := range names(b.files) {
		if _, listed := m.Files[file]; !listed && file != metadataFile {
			b.report(file, edited, "it was added: "+metadataFile+" does not list it")
		}
	}
}

func isJSON(file string) bool { return strings.HasPrefix(path.Ext(file), ".json") }

func isText(file string) bool {
	return file == promptFile || file == templateFile || path.Base(file) == logFile
}

func wellFormed(file string, data []byte) bool {
	values := [][]byte{data}
	if path.Ext(file) == ".jsonl" {
		values = bytes.Split(bytes.TrimSpace(data), []byte("\n"))
	}
	return !slices.ContainsFunc(values, func(v []byte) bool { return !jsontext.Value(v).IsValid() })
}

// compare sets the files beside those of the replay.
func (b *bundle) compare(replayed map[string][]byte) {
	for _, file := range names(b.files) {
		if _, exists := replayed[file]; !exists {
			b.report(file, edited, "the replay gives no such file")
		}
	}
	check := func(file string) {
		if data, exists := b.files[file]; !exists {
			b.report(file, missing, "the replay gives one")
		} else if !bytes.Equal(data, replayed[file]) {
			b.report(file, edited, fmt.Sprint("the replay differs from line ", firstDifferentLine(data, replayed[file])))
		}
	}
	for _, file := range names(replayed) {
		if file != metadataFile {
			check(file)
		}
	}
	if b.damage == nil { // otherwise its checksums differ too, which says nothing new
		check(metadataFile)
	}
}

func firstDifferentLine(a, b []byte) int {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return 1 + bytes.Count(a[:same], []byte("\n"))
}
