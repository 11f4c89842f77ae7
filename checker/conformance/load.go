package conformance

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

//go:generate go run ./internal/generate

//go:embed cases
var embedded embed.FS

// The suites, which are counted apart.
const (
	SuitePublished = "published"
	SuiteExtended  = "extended"
	SuiteOwn       = "own"
)

// Published returns the eleven cases that the suite of v0.3 lists.
func Published() []Case {
	categories := []string{"State Machine", "Message Validation", "Breach Detection", "Multi-Party Coordination"}
	cases := builtIn(SuitePublished, "cases/published")
	slices.SortStableFunc(cases, func(a, b Case) int {
		return slices.Index(categories, a.Category) - slices.Index(categories, b.Category)
	})
	return cases
}

// superseded are published cases with the messages that an earlier release sent, so that its results still stand.
var superseded = sync.OnceValue(func() []Case { return builtIn(SuitePublished, "cases/superseded") })

// Extended returns a case for each rule of the given versions, or of both given none. Many rules of
// v0.3 have two more, in a pool and in a later stage.
func Extended(versions ...protocol.Version) []Case {
	if len(versions) == 0 {
		versions = protocol.Versions()
	}
	var all []Case
	for _, version := range versions {
		cases := builtIn(SuiteExtended, "cases/"+string(version))
		slices.SortFunc(cases, func(a, b Case) int {
			return cmp.Or(model.Lookup(a.Rule).Index()-model.Lookup(b.Rule).Index(), cmp.Compare(a.ID, b.ID))
		})
		all = append(all, cases...)
	}
	return all
}

func builtIn(suite, folder string) []Case {
	files, _ := embedded.ReadDir(folder) // a version that doesn't exist has no cases
	cases := make([]Case, len(files))
	for i, file := range files {
		text, _ := embedded.ReadFile(path.Join(folder, file.Name())) // just listed
		c, err := parse(text)
		if err != nil {
			panic(fmt.Sprintf("the embedded case %s is broken: %v", file.Name(), err))
		}
		c.suite = suite
		cases[i] = c
	}
	return cases
}

// Load reads one case file, or every .json, .yaml and .yml file under a folder but the hidden ones.
// A broken file is no error: it gives a case whose result is an ERROR that says what is wrong.
func Load(root string) ([]Case, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []Case{loadFile(root)}, nil
	}
	var cases []Case
	owners := map[string]string{}
	// The separator makes the walk enter a root that is a link.
	err = filepath.WalkDir(root+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		switch hidden := err == nil && strings.HasPrefix(entry.Name(), ".") && filepath.Clean(file) != filepath.Clean(root); {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return filepath.SkipDir
		case !hidden && entry.Type() == fs.ModeSymlink && isFolder(file): // its cases must not go unrun without a word
			cases = append(cases, Case{ID: entry.Name(), path: file, broken: errors.New("a link to a folder is not followed; link its files, or run it by itself")})
			return nil
		case hidden || entry.IsDir() || !slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(file))):
			return nil
		}
		c := loadFile(file)
		if owner, taken := owners[c.ID]; taken && c.broken == nil {
			c = Case{ID: c.ID, path: file, broken: fmt.Errorf("test_id: %s has it too", owner)}
		}
		owners[c.ID] = cmp.Or(owners[c.ID], file)
		cases = append(cases, c)
		return nil
	})
	return cases, err
}

// Path is the file that [Load] read the case from, or "".
func (c Case) Path() string { return c.path }

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func loadFile(file string) Case {
	var c Case
	text, err := textfile.Read(file)
	if err == nil {
		c, err = parse(text)
	}
	c.ID, c.path, c.broken = cmp.Or(strings.TrimSpace(c.ID), filepath.Base(file)), file, err
	return c
}

// Select returns the cases of the version whose ids match the pattern. "" and nil select all.
// A broken file has no version to go by, so only the pattern leaves it out.
func Select(cases []Case, version protocol.Version, pattern *regexp.Regexp) []Case {
	return slices.DeleteFunc(slices.Clone(cases), func(c Case) bool {
		return version != "" && c.broken == nil && c.Version != version || pattern != nil && !pattern.MatchString(c.ID)
	})
}
