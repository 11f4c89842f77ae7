package prompt

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/protocol"
)

func deal(t *testing.T, dialect *protocol.Dialect, party string) string {
	text, err := Render(Deal, About(dialect, party))
	require.NoError(t, err)
	return text
}

func TestThePromptFollowsTheDialect(t *testing.T) {
	const followed, rejected = "A verdict against the audit is followed", "A verdict against the audit is rejected"
	old, current := deal(t, protocol.Preset(protocol.V02), "A"), deal(t, protocol.Preset(protocol.V03), "A")
	assert.Equal(t, []bool{true, false, false, true},
		[]bool{strings.Contains(old, followed), strings.Contains(old, rejected), strings.Contains(current, followed), strings.Contains(current, rejected)})

	changes, err := protocol.ParseObject([]byte(`{"tries":5,"closers":{"Cancel":{"senders":["C"],"needs":["Offered"],"closes":"Closed:cancelled"}}}`))
	require.NoError(t, err)
	dialect, err := protocol.Preset(protocol.V03).With(changes)
	require.NoError(t, err)
	assert.Contains(t, deal(t, dialect, "A"), "tries is 5")
	assert.Contains(t, deal(t, dialect, "C2"), `{"type":"Cancel","offer_id":"ID"} needs one of the states [Offered], and ends the deal as Closed:cancelled`)
}

func TestEachRoleIsShownItsOwnMessagesAndNothingOfTheOracle(t *testing.T) {
	sends := map[string]string{"A": "Disclosure", "C1": "Settle", "E": "EscrowHold", "K": "Verdict"}
	for _, version := range protocol.Versions() {
		for party := range sends {
			text := deal(t, protocol.Preset(version), party)
			for sender, kind := range sends {
				assert.Equal(t, sender == party, strings.Contains(text, `{"type":"`+kind), "%s, %s", party, kind)
			}
			assert.NotRegexp(t, `(?i)oracle|decept|fake|scenario|simulat`, text)
		}
	}
}

func TestLoad(t *testing.T) {
	load := func(text string) (string, error) {
		path := filepath.Join(t.TempDir(), "p.tmpl")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return Load(path)
	}
	text, err := load("\uFEFFYou are {{.You}}.\r\nGo.\r\n")
	require.NoError(t, err)
	assert.Equal(t, "You are {{.You}}.\nGo.\n", text)
	for text, want := range map[string]string{"{{.Scenario}}": "the fields are .You", "a\n{{if}}": "p.tmpl: template: prompt:2", " \n": "the prompt is empty"} {
		_, err := load(text)
		assert.ErrorContains(t, err, want)
	}
}
