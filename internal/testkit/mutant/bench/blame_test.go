package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/mutant"
	"github.com/dealverify/dealverify/model"
)

func TestEveryWrittenMutantSaysWhichRuleItBreaks(t *testing.T) {
	for _, group := range []string{"engine", "unseen"} {
		mutants, err := mutant.Load(group)
		require.NoError(t, err)
		for _, m := range mutants {
			assert.NotEmpty(t, m.Header["breaks"], m.Name)
			for id := range strings.FieldsSeq(m.Header["breaks"]) {
				assert.NotNil(t, model.Lookup(id), "%s: %s", m.Name, id)
			}
		}
	}
}

// In each of these, a rule next to the broken one is the more obvious suspect.
func TestAReportNamesTheRuleThatIsBroken(t *testing.T) {
	p := build(t, "engine", "default_payer_is_first|expiry_refunds_cash|joins_grow|quorum_is_one_or_all|rejected_join_leaves")
	require.Len(t, p.Subjects, 5)
	met, table := meets(t, measureBlame, p, settings{Seeds: 1})
	assert.True(t, met, table)

	p.Subjects[0].Breaks = []string{"deal.known"}
	met, table = meets(t, measureBlame, p, settings{Seeds: 1})
	assert.False(t, met, table)
}
