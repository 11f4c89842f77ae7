package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/testkit/mutant"
	"github.com/dealverify/dealverify/traces"
)

const (
	module     = "github.com/dealverify/dealverify/"
	here       = "internal/testkit/mutant/bench"
	mechanical = "mechanical"
)

// subject is a mutant that a program holds.
type subject struct {
	Name    string
	Witness *traces.Transcript // nil if it has none
	Breaks  []string           // the rules that a failure may rightly name
	// Mechanical is true of a mutant that may lie in code that only a dialect runs.
	Mechanical bool
	// Equivalent says why no transcript can tell it from the engine; it is "" for a real fault.
	Equivalent string
}

// program is a build of this command with mutants in it.
type program struct {
	path     string
	Subjects []subject

	sources        map[string][]byte
	imports, inits strings.Builder
}

func compile(ctx context.Context, groups []string, wanted *regexp.Regexp) (*program, error) {
	engine, err := engineSource()
	if err != nil {
		return nil, err
	}
	p := &program{sources: map[string][]byte{}}
	for _, group := range groups {
		if group == mechanical {
			err = p.addMechanical(engine, wanted)
		} else {
			err = p.addWritten(engine, group, wanted)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(p.Subjects) == 0 {
		return nil, errors.New("no mutant is selected")
	}
	p.sources[here+"/engines.go"] = fmt.Appendf(nil, "package main\nimport %q\n%sfunc init() {\n%s}\n", module+"protocol", &p.imports, &p.inits)
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return nil, err
	}
	p.path = filepath.Join(dir, "bench.exe")
	if _, err = mutant.Go(ctx, p.sources, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", p.path, "./"+here); err != nil {
		p.remove()
	}
	return p, err
}

func (p *program) remove() { _ = os.RemoveAll(filepath.Dir(p.path)) }

func engineSource() (map[string][]byte, error) {
	paths, err := filepath.Glob(filepath.Join(mutant.Root(), "impl", "*.go"))
	files := map[string][]byte{}
	for _, file := range paths {
		if err == nil && !strings.HasSuffix(file, "_test.go") {
			files["impl/"+filepath.Base(file)], err = os.ReadFile(file)
		}
	}
	return files, err
}

// addCopy adds a copy of the engine, as a package that exists only in the overlay.
func (p *program) addCopy(name string, engine, changed map[string][]byte) {
	files := maps.Clone(engine)
	maps.Copy(files, changed)
	for file, text := range files {
		p.sources[path.Join(here, "copies", name, path.Base(file))] = text
	}
	fmt.Fprintf(&p.imports, "import %s %q\n", name, module+path.Join(here, "copies", name))
}

func (p *program) addSubject(s subject, body string) {
	p.Subjects = append(p.Subjects, s)
	fmt.Fprintf(&p.inits, "engines[%q] = %s\n", s.Name, body)
}

func (p *program) addWritten(engine map[string][]byte, group string, wanted *regexp.Regexp) error {
	mutants, err := mutant.Load(group)
	for _, m := range mutants {
		if !wanted.MatchString(m.Name) {
			continue
		}
		s := subject{Name: m.Name, Breaks: strings.Fields(m.Header["breaks"])}
		for witness, err := range traces.Read(m.Name, bytes.NewReader(m.Witness), "") {
			if err != nil && m.Witness != nil {
				return err
			}
			s.Witness = &witness
		}
		p.addCopy("m_"+m.Name, engine, m.Sources)
		p.addSubject(s, fmt.Sprintf("func() newEngine { return func(w protocol.Init) protocol.Engine { return m_%s.New(w) } }", m.Name))
	}
	return err
}

func (p *program) addMechanical(engine map[string][]byte, wanted *regexp.Regexp) error {
	sources, names, err := mutant.Mechanical(engine, slices.Sorted(maps.Keys(engine)))
	if err != nil {
		return err
	}
	equivalent, err := readEquivalents(names)
	if err != nil || !slices.ContainsFunc(names, wanted.MatchString) {
		return err
	}
	p.addCopy("woven", engine, sources)
	p.inits.WriteString("switched := func(i int) func() newEngine { return func() newEngine {\n" +
		"woven.Mutation = i\nreturn func(w protocol.Init) protocol.Engine { return woven.New(w) } } }\n")
	for i, name := range names {
		if wanted.MatchString(name) {
			p.addSubject(subject{Name: name, Mechanical: true, Equivalent: equivalent[name]}, fmt.Sprintf("switched(%d)", i+1))
		}
	}
	return nil
}

// readEquivalents reads paragraphs that each have a reason, and then the mutants that it explains.
func readEquivalents(names []string) (map[string]string, error) {
	file := filepath.Join(mutant.Root(), "internal", "testkit", "mutant", "testdata", "equivalent.txt")
	text, err := os.ReadFile(file)
	reasons := map[string]string{}
	for paragraph := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
		lines := strings.Split(paragraph, "\n")
		for _, name := range lines[1:] {
			if name = strings.TrimSpace(name); !slices.Contains(names, name) {
				return nil, fmt.Errorf("%s explains %q, which is no mutant of the engine as it is now", file, name)
			}
			reasons[name] = lines[0]
		}
	}
	return reasons, err
}
