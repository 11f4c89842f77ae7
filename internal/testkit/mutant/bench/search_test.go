package main

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/testenv"
)

func build(t *testing.T, group, pattern string) *program {
	t.Helper()
	if testing.Short() {
		t.Skip("it compiles mutants")
	}
	p, err := compile(t.Context(), []string{group}, regexp.MustCompile(pattern))
	require.NoError(t, err)
	t.Cleanup(p.remove)
	return p
}

func meets(t *testing.T, measure mode, p *program, s settings) (bool, string) {
	t.Helper()
	var out strings.Builder
	met, err := measure(t.Context(), p, s, &out)
	require.NoError(t, err)
	return met, out.String()
}

// These are among the hardest to find, so a weakened generator or shrinker shows here first.
const quick = "signatures_shared|duplicate_checks_previous|rejected_duplicate|partial_settle|stage_amounts_are_not|" +
	"text_matches_across|successor_inherits|accept_follows|inconclusives_carry|agent_may_be_in_pool"

func TestHardMutantsAreFoundAndShrunk(t *testing.T) {
	p := build(t, "engine", quick)
	require.Len(t, p.Subjects, 10)
	met, table := meets(t, checkWitnesses, p, settings{})
	assert.True(t, met, table)
	met, table = meets(t, measureSearch, p, settings{Seeds: 3})
	assert.True(t, met, table)

	p.Subjects = p.Subjects[:1]
	_, table = meets(t, measureBaseline, p, settings{Seeds: 1, Limit: 50 * time.Millisecond})
	assert.Contains(t, table, "search   found 1 of 1")

	witness := p.Subjects[0].Witness
	witness.Steps = witness.Steps[:len(witness.Steps)-1]
	for _, measure := range []mode{checkWitnesses, measureSearch} {
		met, table = meets(t, measure, p, settings{Seeds: 1})
		assert.False(t, met, "a witness that is too short goes unnoticed:\n%s", table)
	}
}

func TestMechanicalMutantsOfTheRulesAreFound(t *testing.T) {
	testenv.Long(t)
	p := build(t, mechanical, `^(perform|offer|query)\.go .*\[(never|drop)\]`)
	met, table := meets(t, measureSearch, p, settings{Seeds: 1})
	assert.True(t, met, table)
}

func TestASurvivorMissesTheMark(t *testing.T) {
	p := build(t, mechanical, `ledger.go snapshot: \[never\]`)
	p.Subjects[0].Equivalent = ""
	met, table := meets(t, measureSearch, p, settings{Seeds: 1})
	assert.False(t, met)
	assert.Contains(t, table, "found 0 of 1")
}
