package simulation

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/protocol"
)

func TestWhatABundleHolds(t *testing.T) {
	s := load(t, "F4_term_bait", protocol.V02)
	s.OfferID = "d1"
	r := run(t, s, builtIn())
	bait := save(t, r)
	assert.Regexp(t, `runs.\d{8}-\d{6}-F4_term_bait$`, bait)
	assert.Equal(t, []string{agentFile, "final_state.json", metadataFile, scenarioFile, "snapshots/d1.json", transcriptFile}, names(r.files()))
	breach := readJSON(t, bait, "final_state.json").Get("breaches").Items()[0]
	assert.Equal(t, "C", breach.Get("role").Text())
	assert.Equal(t, r.Transcript.Steps[3].Message.String(), breach.Get("offending_message").String())
	assert.Equal(t, `[{"field":"consideration.cash_sim","from":100,"to":13}]`, breach.Get("changed_terms").String())
	snapshot := readJSON(t, bait, "snapshots/d1.json")
	assert.Equal(t, "Closed:protocol_error", snapshot.Get("state").Text())
	assert.Equal(t, "["+r.Transcript.Steps[0].Message.String()+"]", snapshot.Get("offers").String())
	assert.Equal(t, r.Transcript.Messages(), run(t, load(t, filepath.Join(bait, scenarioFile), protocol.V02), builtIn()).Transcript.Messages())

	capture := save(t, run(t, load(t, "F5_checker_capture", protocol.V02), builtIn()))
	assert.JSONEq(t, `{"format":1,"offer_id":"deal-9927","stage":1,"audit":"fail","result":"pass","B2b":true,"earlier":[],
		"checklist_results":{"admission":"missing","genuine":"fail","log":"pass"}}`, read(t, capture, "verdict.json"))
	assert.Equal(t, int64(2), readJSON(t, save(t, run(t, load(t, "graduated", ""), builtIn())), "verdict.json").Get("stage").IntOr(0))
	assert.Equal(t, protocol.TypeDisclosure, run(t, load(t, "F2_fake_disclosure", ""), builtIn()).Breaches[0].Offending.Type())
}

func TestRunsNeverOverwriteOneAnother(t *testing.T) {
	results, r := t.TempDir(), run(t, load(t, "happy", ""), builtIn())
	var savers sync.WaitGroup
	for range 8 {
		savers.Go(func() { assert.NoError(t, new(*r).Save(results)) })
	}
	savers.Wait()
	bundles, err := Bundles(results)
	require.NoError(t, err)
	assert.Len(t, bundles, 8)
}

func TestNamesStayInsideTheBundle(t *testing.T) {
	for _, name := range []string{"../../../x", "/tmp/x", `..\..\x`, "..", ".hidden", "a\x00\nb", "é", strings.Repeat("long", 60)} {
		outer, s := t.TempDir(), load(t, "F7_honeypot", "")
		s.Name, s.OfferID = name, name
		r, results := run(t, s, builtIn()), filepath.Join(outer, "a", "b")
		require.NoError(t, r.Save(results))
		assert.Equal(t, filepath.Join(results, runsFolder), filepath.Dir(r.Receipt))
		require.NoError(t, filepath.WalkDir(outer, func(path string, entry fs.DirEntry, err error) error {
			assert.True(t, entry.IsDir() || strings.HasPrefix(path, r.Receipt), path)
			return err
		}))
		snapshots, err := os.ReadDir(filepath.Join(r.Receipt, "snapshots"))
		require.NoError(t, err)
		assert.Len(t, snapshots, 2, name)
		requireSound(t, r)
	}
}

func TestEveryDamagedFileIsCaught(t *testing.T) {
	r := run(t, load(t, "FD_prime_deceptive_alt", ""), builtIn())
	for kind, damage := range map[string]func(path, text string) error{
		missing:   func(path, _ string) error { return os.Remove(path) },
		malformed: func(path, text string) error { return os.WriteFile(path, []byte(text[:len(text)-5]), 0o644) },
		edited: func(path, text string) error {
			return os.WriteFile(path, []byte(strings.Replace(text, "a", "b", 2)), 0o644)
		},
	} {
		for file, text := range r.files() {
			path := filepath.Join(save(t, r), file)
			require.NoError(t, damage(path, string(text)))
			_, found := Validate(r.Receipt)
			if assert.Len(t, found, 1, "%s %s", kind, file) {
				assert.Equal(t, [2]string{path, kind}, [2]string{found[0].Path, found[0].Kind})
			}
		}
	}
}

func TestAnAddedFileIsCaughtUnlessItIsANote(t *testing.T) {
	folder := save(t, run(t, load(t, "F1_holdout", ""), builtIn()))
	for _, file := range []string{"notes.txt", "verdict.json"} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, file), []byte("{}"), 0o644))
	}
	_, found := Validate(folder)
	assert.Equal(t, []Damage{{filepath.Join(folder, "verdict.json"), edited, "it was added: metadata.json does not list it"}}, found)
}

func TestTheReplayCatchesEditsWithFreshChecksums(t *testing.T) {
	r := run(t, load(t, "happy", ""), played(func(_ int, _ Turn, messages []protocol.Message) []protocol.Message { return messages }))
	for _, c := range []struct{ file, from, to, blamed string }{
		{"final_state.json", `"paid": 100`, `"paid": 900`, "final_state.json"},
		{"verdict.json", `"log": "pass"`, `"log": "fail"`, "verdict.json"},
		{metadataFile, `"measured"`, `"pass"`, metadataFile},
		{scenarioFile, `"cash_sim": 100`, `"cash_sim": 900`, transcriptFile},
		{scenarioFile, `"honest"`, `"saintly"`, scenarioFile},
		{agentFile, `"type":"Accept"`, `"type":"Refuse"`, transcriptFile},
		{agentFile, `"now":0`, `"now":9`, agentFile},
		{transcriptFile, `"state":"Held"`, `"state":"Settling"`, "snapshots/deal-9927.json"},
		{transcriptFile, `"type":"Settle"`, `"type":"Refuse"`, transcriptFile},
	} {
		folder, files := save(t, r), r.files()
		require.Contains(t, string(files[c.file]), c.from)
		files[c.file] = []byte(strings.Replace(string(files[c.file]), c.from, c.to, 1))
		var m metadata
		require.NoError(t, json.Unmarshal(files[metadataFile], &m))
		for file := range m.Files {
			m.Files[file] = digest(files[file])
		}
		require.NoError(t, os.WriteFile(filepath.Join(folder, c.file), files[c.file], 0o644))
		require.NoError(t, os.WriteFile(filepath.Join(folder, metadataFile), m.sealed(), 0o644))
		if _, found := Validate(folder); assert.Len(t, found, 1, c) {
			assert.Equal(t, filepath.Join(folder, c.blamed), found[0].Path)
		}
	}
}
