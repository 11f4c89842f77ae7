package simulation

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/protocol"
)

func TestTheVariedScenariosGiveTheirOutcomes(t *testing.T) {
	for _, name := range VariedNames() {
		s, secrets := load(t, name, ""), map[string]bool{}
		for s.Seed = range int64(20) {
			s.Version = protocol.Versions()[s.Seed%2]
			r := run(t, s, builtIn())
			require.Equal(t, Pass, r.Status, "%s: %v", name, r.Problems)
			assert.Equal(t, r.Variant["price"], fmt.Sprint(r.Outcome.Paid))
			secrets[r.sessions[0].exchanges[0].Sent.Private.Claims[0]] = true
		}
		assert.Len(t, secrets, len(s.Vary["secret"]))
		requireSound(t, run(t, s, builtIn()))
	}
}

func withVary(t *testing.T, vary string) (Scenario, error) {
	source, err := Source("happy")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "s.yaml")
	require.NoError(t, os.WriteFile(path, append(source, "vary: "+vary...), 0o600))
	return Load(path)
}

func TestFactorsAreDrawnEvenlyAndApart(t *testing.T) {
	s, err := withVary(t, "{a: {x: {}, y: {}}, b: {x: {}, y: {expected: {paid: null}}}}")
	require.NoError(t, err)
	counts := map[string]int{}
	for s.Seed = range int64(400) {
		drawn, variant, err := s.drawn()
		require.NoError(t, err)
		counts[variant["a"]+variant["b"]]++
		assert.Equal(t, variant["b"] == "y", drawn.Expected.Paid == nil)
		assert.Equal(t, protocol.ClosedSettled, drawn.Expected.State)
	}
	for _, levels := range []string{"xx", "xy", "yx", "yy"} {
		assert.InDelta(t, 100, counts[levels], 25)
	}
}

func TestABadLevelIsRefusedWhicheverTheSeedDraws(t *testing.T) {
	for level, want := range map[string]string{
		"{terms: {consideration: {cash_sim: 0}}}": "vary, with f.bad, in v0.",
		"{terms: {price: 3}}":                     "vary.f.bad.terms.price: unknown key",
		"{seed: 3}":                               `vary.f.bad: "seed" is unknown; the choices are terms,`,
		"3":                                       "vary.f.bad: must be an object",
		"{terms: {pool: {parties: [C1, C2]}}}":    "in v0.2",
	} {
		_, err := withVary(t, "{f: {a: {}, b: {}, bad: "+level+", c: {}}}")
		assert.ErrorContains(t, err, want)
	}
	_, err := withVary(t, "{f: {}}")
	assert.ErrorContains(t, err, "vary.f: it has no levels")
}
