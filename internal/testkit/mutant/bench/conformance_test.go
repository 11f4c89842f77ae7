package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/internal/testkit/mutant"
)

func TestEachPublishedCaseFailsOnItsMutant(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles mutants")
	}
	mutants, err := mutant.Load("conformance")
	require.NoError(t, err)
	p, err := compile(t.Context(), []string{"conformance"}, regexp.MustCompile(""))
	require.NoError(t, err)
	defer p.remove()

	shown := map[string]bool{}
	for _, m := range mutants {
		failing, err := failingCases(t.Context(), p, subject{Name: m.Name}, conformance.SuitePublished)
		require.NoError(t, err)
		shown[m.Header["case"]] = assert.Contains(t, failing, m.Header["case"], m.Name)
	}
	for _, c := range conformance.Published() {
		assert.True(t, shown[c.ID], "no mutant shows that %s can fail", c.ID)
	}

	var out strings.Builder
	p.Subjects = p.Subjects[:1]
	met, err := measureConformance(t.Context(), p, settings{}, &out)
	require.NoError(t, err)
	assert.False(t, met, "one mutant can't fail all eleven")
	assert.Contains(t, out.String(), "1 mutants: the published cases catch 1,")
}
