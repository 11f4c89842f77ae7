package traces_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/traces"
)

func TestASpellingSurvivesEachTripThroughAFile(t *testing.T) {
	const message = "{\"type\" :\t\"Qu\\u0065ry\",\"offer_id\":\"a\u2028b\"}"
	for _, text := range []string{message, `{"reply": {"ok": true}, "message": ` + message + ` }`} {
		for range 2 {
			var again strings.Builder
			for transcript, err := range traces.Read("t.jsonl", strings.NewReader(text), "") {
				require.NoError(t, err)
				assert.Equal(t, message, string(transcript.Steps[0].Message.AppendJSON(nil)))
				require.NoError(t, traces.Write(&again, transcript))
			}
			text = again.String()
			require.Contains(t, text, message)
		}
	}
}
