package traces_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/traces"
)

func readOne(text string) (traces.Transcript, error) {
	for transcript, err := range traces.Read("t", strings.NewReader(text), "") {
		return transcript, err
	}
	return traces.Transcript{}, nil
}

const answeredTick = `{"message":{"type":"Tick"},"reply":{"ok":true},`

func TestAScheduleIsKeptInAFormatOfItsOwn(t *testing.T) {
	records := answeredTick + `"client":0,"call":1,"return":2}` + "\n" +
		answeredTick + `"client":0,"call":3,"return":7,"stops":[{"at":"a.go:1","visit":2,"until":6}]}` + "\n" +
		answeredTick + `"client":1,"call":4,"return":5}` + "\n"
	history, err := readOne(records)
	require.NoError(t, err)
	assert.Equal(t, []traces.Turn{{Step: 1, Began: 3, Stop: traces.Stop{At: "a.go:1", Visit: 2, Until: 6}}, {Step: 2, Began: 4}, {Step: 1, Began: 6}}, history.Turns())

	var written strings.Builder
	require.NoError(t, traces.Write(&written, history))
	assert.Contains(t, written.String(), `"format":5`)
	assert.Contains(t, written.String(), `"stops":[{"at":"a.go:1","visit":2,"until":6}]`)
}

func TestBadStopsAreRefused(t *testing.T) {
	for _, stops := range []string{`1`, `[1]`, `[{"at":"a","visit":0}]`, `[{"at":"a","until":3}]`, `[{"at":"a"},{"at":"b"}]`} {
		_, err := readOne(answeredTick + `"client":0,"call":3,"return":9,"stops":` + stops + "}\n")
		assert.ErrorContains(t, err, "t:1: stops is a list", stops)
	}
}
