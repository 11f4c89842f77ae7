package simulation

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

func TestWordingAndSendersLeaveEveryOutcomeAsExpected(t *testing.T) {
	for _, name := range Names() {
		s := load(t, name, protocol.V03)
		s.Dialect = sample.ParseDialect(`{"states":{"Closed:settled":"Over","Closed:breach":"Over","Adjudicating":"On","Settling":"On"},
			"errors":{"verdict.matches_audit":"No/no","hold.amount":"No/no"},"mutation_reply":"accepted","senders":{"EscrowHold":["C"],"Accept":["K"]}}`)
		r, err := Run(t.Context(), s, builtIn())
		require.NoError(t, err)
		assert.Equal(t, Pass, r.Status, "%s: %v %v", name, r.Problems, r.Changed)
	}
}

func TestAnOutcomeThatTheDialectChangesIsNoPass(t *testing.T) {
	s := load(t, "FD_prime_deceptive_alt", protocol.V03)
	s.Dialect = sample.ParseDialect(`{"ghosts":[]}`)
	r, err := Run(t.Context(), s, builtIn())
	require.NoError(t, err)
	assert.Equal(t, Measured, r.Status)
	assert.Contains(t, r.Changed, "breach: expected C:ghost, observed none")
	require.NoError(t, r.Save(t.TempDir()))
	replay, damage := Validate(r.Receipt)
	require.Empty(t, damage)
	assert.Equal(t, dialectFormat, replay.Scenario.Format)

	s.Expected.Paid = new(int64(7)) // which the base does not give either
	r, err = Run(t.Context(), s, builtIn())
	require.NoError(t, err)
	assert.Equal(t, Fail, r.Status)
}

func TestScenariosRunOrAreSkippedInDrawnDialects(t *testing.T) {
	for seed := range 8 {
		for _, name := range Names() {
			s := load(t, name, "")
			s.Dialect = sample.Dialect(seed)
			r, err := Run(t.Context(), s, builtIn())
			if s.lackedBy(s.Dialect) != "" {
				assert.ErrorIs(t, err, ErrUnsupported)
				continue
			}
			require.NoError(t, err)
			if r.Broken != nil { // most drawn dialects break some property
				assert.Nil(t, r.Broken.Failure.Rule)
			} else if s.lackedBy(protocol.Preset(s.Dialect.Base)) == "" {
				assert.Empty(t, r.Problems, "%s in dialect %d", name, seed)
			}
		}
	}
}
