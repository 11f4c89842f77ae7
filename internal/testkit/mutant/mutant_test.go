package mutant

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPatch(t *testing.T) {
	const source = "a\n\tb  c\nd\nd\n"
	got, err := patch([]byte(source), []byte(" a\n-b c\n+B\n@@\n d\n-d\n"))
	require.NoError(t, err)
	assert.Equal(t, "a\nB\nd\n", string(got))

	for hunk, cause := range map[string]string{"-d": "2 times", "-e": "0 times", "a": "starts with none"} {
		_, err := patch([]byte(source), []byte(hunk))
		assert.ErrorContains(t, err, cause)
	}
}

func TestEveryMutantStillApplies(t *testing.T) {
	groups, err := os.ReadDir("testdata")
	require.NoError(t, err)
	require.NotEmpty(t, groups)
	for _, group := range groups {
		if !group.IsDir() {
			continue
		}
		mutants, err := Load(group.Name())
		require.NoError(t, err)
		for _, m := range mutants {
			assert.NotEmpty(t, m.Description, m.Name)
		}
	}
}

func TestMechanicalNamesEachFault(t *testing.T) {
	const source = "package p\nfunc f(n int) int {\n\tmu.Lock()\n\tif n < 2 {\n\t\tn = n + 1\n\t}\n\treturn n\n}\n"
	_, names, err := Mechanical(map[string][]byte{"p/f.go": []byte(source)}, []string{"p/f.go"})
	require.NoError(t, err)
	assert.Equal(t, []string{
		"f.go f: n [< to <=] 2", "f.go f: n [< to >=] 2", "f.go f: [never] if n < 2", "f.go f: n [drop + 1]", "f.go f: [drop] n = n + 1",
	}, names)
}
