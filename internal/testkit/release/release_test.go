package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheChecksCanFail(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the command")
	}
	today, err := build("../../..", t.TempDir())
	require.NoError(t, err)

	t.Run("a name of each kind that is gone", func(t *testing.T) {
		folder, err := today.copyOf("testdata")
		require.NoError(t, err)
		kept := []string{"flag verify fuzz --seed", "rule hold.funds", "property deals_end", "tag seed", "key fuzz seed", "schema message offer_id"}
		var gone []string
		for _, name := range kept {
			gone = append(gone, name+"_gone")
		}
		require.NoError(t, os.WriteFile(filepath.Join(folder, namesFile), []byte(strings.Join(append(kept, gone...), "\n")), 0o600))
		assert.EqualError(t, checkNames(today, folder), "names of the release are gone:\n  "+strings.Join(gone, "\n  "))
	})

	releases, err := storedFolders("testdata")
	require.NoError(t, err)
	for _, f := range formats {
		t.Run(f.file, func(t *testing.T) {
			stored, err := today.copyOf(releases[0])
			require.NoError(t, err)
			require.NoError(t, f.check(today, stored))
			file := filepath.Join(stored, f.file)
			require.NoError(t, os.RemoveAll(file))
			assert.Error(t, f.check(today, stored), "without the file")
			require.NoError(t, os.WriteFile(file, []byte("{}\n"), 0o600))
			assert.Error(t, f.check(today, stored), "with nothing in it")
		})
	}
}

func TestOnlyAHarmlessChangeOfTheAPIPasses(t *testing.T) {
	harmless := []string{"- ./a.T: changed"}
	assert.NoError(t, unmatched("changed", "- ./a.T: changed\n", harmless))
	assert.EqualError(t, unmatched("changed", "- ./a.T: changed\n- ./a.F: removed\n", harmless), "changed:\n  - ./a.F: removed")
}
