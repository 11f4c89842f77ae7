//go:build unix

package textfile_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/textfile"
)

func TestWriteFollowsLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("deep/down", 0o700))
	for link, target := range map[string]string{"first": "folder/second", "folder": "deep/down", "deep/down/second": "../real", "loop": "loop", "out": "/dev/stdout"} {
		require.NoError(t, os.Symlink(target, link))
	}
	for _, text := range []string{"created", "replaced"} {
		require.NoError(t, textfile.Write("first", []byte(text)))
		written, err := os.ReadFile("deep/real")
		require.NoError(t, err)
		assert.Equal(t, text, string(written))
	}
	assert.Equal(t, textfile.Destination("deep/real"), textfile.Destination("first"))
	assert.ErrorContains(t, textfile.Write("loop", nil), "cannot write loop: too many levels")
	assert.True(t, textfile.IsStream("out"))
}

func TestWriteReplacesOnlyText(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, replaced := range map[string]bool{"": true, "text": true, "\xff\xfea\x00": true, "SQLite format 3\x00": false} {
		require.NoError(t, os.WriteFile("file", []byte(content), 0o600))
		assert.Equal(t, replaced, textfile.Write("file", []byte("new")) == nil, "%q", content)
	}
}
