package explore_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/testkit/mutant"
)

func TestEveryCheckFailsOnAMutantOfTheModel(t *testing.T) {
	mutants, err := mutant.Load("model")
	require.NoError(t, err)
	for _, p := range monitor.Properties() {
		assert.True(t, slices.ContainsFunc(mutants, func(m mutant.Mutant) bool { return m.Header["property"] == p.Name }), "no mutant breaks %s", p.Name)
	}
	if testing.Short() {
		t.Skip("the rest takes a build")
	}
	program, err := weave(t, mutants).Build(t.Context(), "./checker/explore/testdata/findings", t.TempDir())
	require.NoError(t, err)
	findings := func(t *testing.T, name string, args ...string) string {
		command := exec.CommandContext(t.Context(), program, args...)
		command.Env = append(os.Environ(), "MUTANT="+name)
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	assert.Empty(t, findings(t, "", "2 deals, 1 party, 1 stage"))
	for _, m := range mutants {
		t.Run(m.Name, func(t *testing.T) {
			want := fmt.Sprintf("%s failed in %s messages, shown: true\n", m.Header["property"], m.Header["messages"])
			assert.Contains(t, findings(t, m.Name, m.Header["bounds"]), want)
			if property := m.Header["property"]; property == "performer_is_paid" {
				assert.Contains(t, findings(t, m.Name, m.Header["bounds"], property), property+" waived in")
			}
		})
	}
}

// weave puts all the mutants into one, so that they cost one build. Each function that a mutant
// changes starts with the mutant's body, which runs if $MUTANT names it.
func weave(t *testing.T, mutants []mutant.Mutant) mutant.Mutant {
	woven := mutant.Mutant{Name: "woven", Sources: map[string][]byte{
		"model/woven.go": []byte("package model\nimport \"os\"\nvar mutant = os.Getenv(\"MUTANT\")\n"),
	}}
	for _, m := range mutants {
		for path, changed := range m.Sources {
			original, err := os.ReadFile(filepath.Join(mutant.Root(), path))
			require.NoError(t, err)
			if woven.Sources[path] == nil {
				woven.Sources[path] = original
			}
			before, after, sofar := functions(t, original), functions(t, changed), functions(t, woven.Sources[path])
			require.Len(t, after, len(before), "%s must only change the bodies of functions", m.Name)
			for i, f := range slices.Backward(after) {
				if f.body != before[i].body {
					branch := fmt.Sprintf("if mutant == %q {%s\n%s}\n", m.Name, f.body, f.exit)
					woven.Sources[path] = slices.Insert(woven.Sources[path], sofar[i].start, []byte(branch)...)
				}
			}
		}
	}
	return woven
}

type function struct {
	start      int // of the body, after its brace
	body, exit string
}

func functions(t *testing.T, source []byte) (all []function) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	require.NoError(t, err)
	for _, declaration := range file.Decls {
		if d, ok := declaration.(*ast.FuncDecl); ok {
			f := function{start: int(d.Body.Lbrace-file.FileStart) + 1}
			if f.body = string(source[f.start : d.Body.Rbrace-file.FileStart]); d.Type.Results == nil {
				f.exit = "return"
			}
			all = append(all, f)
		}
	}
	return all
}
