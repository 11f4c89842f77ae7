package main

import (
	"bytes"
	"encoding/json"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func TestVectorsPass(t *testing.T) {
	for version, count := range map[protocol.Version]int{protocol.V02: 404, protocol.V03: 383} {
		path := "../../testdata/vectors/" + string(version) + ".jsonl.gz"
		passes := func(judged string, stdin io.Reader, args ...string) {
			var stdout, stderr bytes.Buffer
			require.Equal(t, exitPass, run(t.Context(), append(args, "--json"), stdin, &stdout, &stderr), "%s%s", &stdout, &stderr)
			var r report.Report
			require.NoError(t, json.Unmarshal(stdout.Bytes(), &r))
			assert.Equal(t, count, r.Transcripts)
			assert.Equal(t, judged, r.Judged)
		}
		passes("the recorded replies", nil, "--trace", path)
		if testing.Short() {
			continue
		}
		passes("fresh replies of the target verify serve --stdio", nil, "--trace", path, "--target", "verify serve --stdio")

		vectors, err := traces.Load(path, "")
		require.NoError(t, err)
		var bare bytes.Buffer
		for _, vector := range vectors {
			require.NoError(t, traces.Write(&bare, traces.New(vector.Init, vector.Messages())))
		}
		passes("fresh replies of the built-in engine", &bare, "--trace", "-")
	}
}
