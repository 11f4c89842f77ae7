package props_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/props"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func FuzzEngine(f *testing.F) { props.Fuzz(f, impl.New) }

// FuzzMessage holds that whatever the decoder takes survives being written, and that the engine and
// the model agree on it in each state of a deal.
func FuzzMessage(f *testing.F) {
	deal := generators.Generate(generators.Bytes(nil), generators.Config{Version: protocol.V03})
	for _, m := range generators.Generate(generators.Seeded(1), generators.Config{Version: protocol.V03}).Messages {
		f.Add(m.AppendJSON(nil))
	}
	f.Add([]byte(`{"type":"Tick","steps":1e999,"a":[[{"\ud83d\ude00":-0.0}]]}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		m, err := protocol.ParseObject(line)
		if err != nil {
			require.NotEmpty(t, err.Error())
			return
		}
		again, err := protocol.ParseObject(m.AppendJSON(nil))
		require.NoError(t, err)
		require.True(t, m.Equal(again), "%s became %s", m, again)
		if m.Type() == protocol.TypeInit {
			return
		}
		var messages []protocol.Message
		for _, next := range deal.Messages[:6] {
			messages = append(messages, m, next)
		}
		props.Judge(t, impl.New, traces.New(deal.Init, messages))
	})
}

// FuzzTrace holds that any file is refused with a cause or read, and that what is read survives
// being written, and can be judged as recorded and on the engine.
func FuzzTrace(f *testing.F) {
	files, err := filepath.Glob("../traces/corpus/*.jsonl")
	require.NoError(f, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(f, err)
		f.Add(text)
		f.Add(text[:len(text)-9])
	}
	f.Add([]byte("\xef\xbb\xbf[{\"type\":\"Tick\"},\r\n{\"type\":\"Query\"}]"))
	f.Add([]byte(`{"message":{"type":"Tick"},"reply":{"ok":true},"client":2,"call":17,"return":21}`))
	f.Fuzz(func(t *testing.T, file []byte) {
		for transcript, err := range traces.Read("input", bytes.NewReader(file), "") {
			if err != nil {
				require.Contains(t, err.Error(), "input")
				return
			}
			var first, second bytes.Buffer
			require.NoError(t, traces.Write(&first, transcript))
			for again, err := range traces.Read("written", bytes.NewReader(first.Bytes()), "") {
				require.NoError(t, err)
				require.NoError(t, traces.Write(&second, again))
			}
			require.Equal(t, first.String(), second.String())
			require.LessOrEqual(t, checker.Judge(transcript, checker.Options{}).Judged, len(transcript.Steps))
			props.Judge(t, impl.New, traces.New(transcript.Init, transcript.Messages()))
		}
	})
}
