package main

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// JSON keys are listed in three ways, since each misses some: a tag doesn't say where its key stands,
// an output leaves out what is empty, and only the schemas have the keys that are written without a tag.

// addTags adds the keys in struct tags, and returns them. Those of an exported type are also listed under it.
func (n names) addTags(source string) (keys map[string]bool, err error) {
	keys = map[string]bool{}
	err = fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && !ships(entry.Name()):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(source, name), nil, 0)
		if err == nil {
			n.addTagsOf(file, path.Dir(name), keys)
		}
		return err
	})
	return keys, err
}

func ships(folder string) bool {
	return !strings.HasPrefix(folder, ".") && folder != "testdata" && folder != "testkit" && folder != "mutant"
}

func (n names) addTagsOf(file *ast.File, pkg string, keys map[string]bool) {
	for _, key := range tagsIn(file) {
		keys[key] = true
		n.add("tag", key)
	}
	if file.Name.Name == "main" || strings.Contains(pkg, "internal") {
		return
	}
	for node := range ast.Preorder(file) {
		if spec, isType := node.(*ast.TypeSpec); isType && spec.Name.IsExported() {
			for _, key := range tagsIn(spec) {
				n.add("tag", pkg+"."+spec.Name.Name, key)
			}
		}
	}
}

func tagsIn(root ast.Node) (keys []string) {
	for node := range ast.Preorder(root) {
		field, isField := node.(*ast.Field)
		if !isField || field.Tag == nil {
			continue
		}
		tag := reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
		if key, _, _ := strings.Cut(tag.Get("json"), ","); key != "" && key != "-" {
			keys = append(keys, key)
		}
	}
	return keys
}

// addSchemas adds the keys that each JSON Schema describes.
func (n names) addSchemas(t tree) error {
	var schemas map[string]any
	err := t.decode(t.scratch, call{args: "schema"}, &schemas)
	for name, schema := range schemas {
		visitKeys(schema, nil, func(keys []string) {
			if last := len(keys) - 1; last > 0 && keys[last-1] == "properties" {
				n.add("schema", name, keys[last])
			}
		})
	}
	return err
}

// outputs are calls whose --json has the same keys whatever a search draws. They run among the stored files.
var outputs = []call{
	{args: "--trace trace.jsonl", exit: 1},
	{args: "--trace history.jsonl", exit: 1},
	{args: "fuzz --seed 1 --checks 300 --jobs 1"},
	{args: "explore --deals 1"},
	{args: "diagram"},
	{args: "rules"},
	{args: "run-test-suite"},
	{args: "battery --results new"},
	{args: "validate-results bundles"},
	{args: "batch questions.json --agent cat --output new.json", exit: 1},
}

// addOutputKeys adds the path of each key of the outputs, down to where the keys are data.
func (n names) addOutputKeys(t tree, folder string, tags map[string]bool) error {
	releases, err := storedFolders(folder)
	if err != nil {
		return err
	}
	copied, err := t.copyOf(releases[0])
	if err != nil {
		return err
	}
	isData := func(key string) bool { return !tags[key] }
	var failures []error
	for _, c := range outputs {
		var printed any
		c.args += " --json"
		failures = append(failures, t.decode(copied, c, &printed))
		command, _, _ := strings.Cut(c.args, " ")
		visitKeys(printed, nil, func(keys []string) {
			if !slices.ContainsFunc(keys, isData) && !slices.Contains(keys[:len(keys)-1], "moves") { // a move's name may be a tag by chance
				n.add("key", command, strings.Join(keys, "."))
			}
		})
	}
	return errors.Join(failures...)
}

// visitKeys calls visit with the keys that lead to each member of an object within the value.
func visitKeys(value any, keys []string, visit func([]string)) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			visitKeys(element, keys, visit)
		}
	case map[string]any:
		for key, member := range value {
			visit(append(keys, key))
			visitKeys(member, append(keys, key), visit)
		}
	}
}
