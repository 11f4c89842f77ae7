package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// It imports only the standard library, so that go run works in any module that requires the toolkit.

const toolkit = "github.com/dealverify/dealverify"

// listed is a package, as go list describes it.
type listed struct {
	ImportPath, Dir, Export    string
	GoFiles, CgoFiles, Imports []string
	ImportMap                  map[string]string
	Standard                   bool
	Module                     struct {
		Path string
		Main bool
	}
}

// path is the same for a package and for its variants in tests.
func (p *listed) path() string {
	path, _, _ := strings.Cut(p.ImportPath, " ")
	return path
}

// isChecker reports whether the package is the toolkit's own, and no engine.
func (p *listed) isChecker() bool { return p.Module.Path == toolkit && p.path() != toolkit+"/impl" }

// program is what the rewriting of one package needs to know of the others.
type program struct {
	exports   map[string]string
	rewritten map[string]bool
	outside   map[string]bool // packages whose calls the scheduler can't control
}

// rewriteAll returns the new text of each file of the main module that the packages' tests are built from.
func rewriteAll(patterns, flags []string) (map[string]string, error) {
	packages, err := list(patterns, flags)
	if err != nil {
		return nil, err
	}
	all := program{map[string]string{}, map[string]bool{}, map[string]bool{}}
	for _, p := range packages { // each comes after those that it imports
		all.exports[p.ImportPath] = p.Export
		all.rewritten[p.path()] = p.Module.Main && !p.isChecker() && len(p.CgoFiles) == 0 && !strings.HasSuffix(p.ImportPath, ".test")
		all.outside[p.path()] = !all.rewritten[p.path()] && all.isOutside(p)
	}
	sources := map[string]string{}
	for _, p := range slices.Backward(packages) { // a test's variant has the package's files too
		if !all.rewritten[p.path()] || !slices.ContainsFunc(p.GoFiles, func(name string) bool { return sources[filepath.Join(p.Dir, name)] == "" }) {
			continue
		}
		if err := all.rewrite(p, sources); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

func list(patterns, flags []string) (packages []*listed, err error) {
	const fields = "-json=ImportPath,Dir,Export,GoFiles,CgoFiles,Imports,ImportMap,Standard,Module"
	command := exec.Command("go", slices.Concat([]string{"list", "-deps", "-test", "-export", fields}, flags, patterns)...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	for decoder := json.NewDecoder(bytes.NewReader(output)); err == nil && decoder.More(); {
		packages = append(packages, &listed{})
		err = decoder.Decode(packages[len(packages)-1])
	}
	return packages, err
}

var (
	doesIO          = regexp.MustCompile(`^(os|os/exec|os/signal|io/ioutil|net|net/http|net/rpc|net/smtp|syscall|database/sql|plugin)$`)
	startsGoroutine = regexp.MustCompile(`(?m)^\s*go [\w.]+\(`)
)

// isOutside reports whether a package that is not rewritten uses I/O, cgo or goroutines.
func (all program) isOutside(p *listed) bool {
	if p.Standard || p.isChecker() {
		return doesIO.MatchString(p.ImportPath)
	}
	return len(p.CgoFiles) > 0 || slices.ContainsFunc(p.Imports, func(path string) bool { return all.outside[path] }) ||
		slices.ContainsFunc(p.GoFiles, func(name string) bool {
			source, err := os.ReadFile(filepath.Join(p.Dir, name))
			return err != nil || startsGoroutine.Match(source)
		})
}

func (all program) rewrite(p *listed, sources map[string]string) error {
	positions := token.NewFileSet()
	files := make([]*ast.File, len(p.GoFiles))
	texts := make([]string, len(p.GoFiles))
	for i, name := range p.GoFiles {
		source, err := os.ReadFile(filepath.Join(p.Dir, name))
		if err != nil {
			return err
		}
		texts[i] = string(source)
		files[i], err = parser.ParseFile(positions, filepath.Join(p.Dir, name), source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
	}
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	config := types.Config{Importer: importer.ForCompiler(positions, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(all.exports[cmp.Or(p.ImportMap[path], path)])
	})}
	if _, err := config.Check(p.path(), positions, files, info); err != nil {
		return fmt.Errorf("reading %s: %w", p.path(), err)
	}
	for i, file := range files {
		w := rewriter{program: all, Info: info, file: positions.File(file.Pos()), source: texts[i]}
		sources[w.file.Name()] = w.rewrite(file, p.path())
	}
	return nil
}
