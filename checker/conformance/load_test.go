package conformance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
)

const sixFields = `{"test_id":"ID","description":"d","protocol_version":"v0.3",
"messages":[{"type":"Accept","offer_id":"d1","from":"A"}],
"expected_final_state":"Proposed","expected_errors":["StateError"]}`

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, textfile.Write(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, `"ID"`, `"`+name+`"`))))
	}
	return dir
}

func TestCasesAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(sixFields, "ID", "utf16", 1))
	require.NoError(t, err)
	dir := folder(t, map[string]string{
		"a.json":      sixFields,
		"b.JSON":      "\ufeff\r\n" + strings.ReplaceAll(sixFields, "\n", "\r\n\r\n"),
		"c.json":      utf16,
		"d.json":      `{"$schema":"case.schema.json","format":1.0,` + sixFields[1:],
		"deep/e.yaml": "test_id: yaml\ndescription: d\nprotocol_version: v0.3\nmessages:\n  - {type: Tick}\nexpected_final_state:\nexpected_errors: []",
		"README.md":   "no case",
		"._a.json":    "\x00",
		".git/x.json": "no case",
	})
	link := filepath.Join(t.TempDir(), ".link")
	require.NoError(t, os.Symlink(dir, link))
	for _, root := range []string{dir, link} {
		cases, err := Load(root)
		require.NoError(t, err)
		results := runAll(t, target(nil), cases)
		assert.Equal(t, []string{"a.json", "b.JSON", "utf16", "d.json", "yaml"}, withStatus(results, Pass))
		assert.Equal(t, map[string]Totals{SuiteOwn: {Total: 5, Passed: 5}}, results.Totals)
	}
}

func TestALinkedFolderIsNotLeftOutInSilence(t *testing.T) {
	dir := folder(t, map[string]string{"a.json": sixFields})
	require.NoError(t, os.Symlink(t.TempDir(), filepath.Join(dir, "more")))
	cases, err := Load(dir)
	require.NoError(t, err)
	results := runAll(t, target(nil), cases)
	assert.Equal(t, []string{"more"}, withStatus(results, Error))
	assert.Equal(t, "unknown", results.Status)
}

func TestABrokenFileIsNamedWithItsFieldWhileTheOthersRun(t *testing.T) {
	with := func(field string) string { return "{" + field + "," + sixFields[1:] }
	replace := func(old, text string) string { return strings.Replace(sixFields, old, text, 1) }
	for text, want := range map[string]string{
		"":                        "the file is empty",
		sixFields[:40]:            "unexpected EOF",
		"[" + sixFields + "]":     "a case file holds one object",
		replace(`"ID"`, `" "`):    "test_id: empty",
		replace(`"ID"`, `7`):      "test_id: must be a string",
		replace("ID", "a.json"):   "a.json has it too",
		replace("v0.3", "0.3"):    `protocol_version: must be v0.2 or v0.3, not "0.3"`,
		replace("[{", `[3,{`):     "messages[0]: ",
		replace("[{", `[null,{`):  "messages[0]: ",
		replace("Accept", "Init"): "messages[0]: an Init is no message",
		replace(`{"type":"Accept","offer_id":"d1","from":"A"}`, ""):                           "messages: empty",
		replace(`,"expected_errors":["StateError"]`, ""):                                      "expected_errors: missing",
		replace(`"expected_final_state":"Proposed",`, ""):                                     "expected_final_state: missing",
		replace(`["StateError"]`, `"StateError"`):                                             "expected_errors: must be a list",
		replace("StateError", "StateEror"):                                                    `expected_errors[0]: "StateEror" is not Kind`,
		with(`"expected_reply":[]`):                                                           "expected_reply: unknown key",
		with(`"format":3,"novelty":1`):                                                        "case format 3 is newer",
		with(`"rule":"no.such"`):                                                              `rule: no rule "no.such"`,
		with(`"funds":{"C1":-1}`):                                                             "funds: ",
		with(`"expected_properties":["fairness"]`):                                            `expected_properties[0]: no property "fairness"`,
		with(`"expected_replies":[{"step":2,"ok":true}]`):                                     "expected_replies[0]: step: must be the number of a message, from 1 to 1",
		with(`"expected_replies":[{"step":1}]`):                                               "it expects nothing",
		with(`"expected_replies":[{"step":1,"ok":null}]`):                                     "ok: must be true or false",
		with(`"expected_replies":[{"step":1,"to":"A"}]`):                                      "to: must be a list",
		with(`"expected_replies":[{"step":1,"error":"oops"}]`):                                `error: "oops" is not Kind`,
		with(`"expected_replies":[{"step":1,"view":{"stagse":2}}]`):                           "view.stagse: unknown key",
		with(`"expected_replies":[{"step":1,"events":[{"kind":"pay"}]}]`):                     "events[0]: type: must be one of",
		with(`"expected_replies":[{"step":1,"events":[{"type":"Transfer","cash_sim":"1"}]}]`): "events[0]: cash_sim: must be a number",
	} {
		dir := folder(t, map[string]string{"a.json": sixFields, "b.json": text, "c.json": sixFields})
		cases, err := Load(dir)
		require.NoError(t, err)
		results := runAll(t, target(nil), Select(cases, protocol.V03, nil))
		assert.Equal(t, []string{"a.json", "c.json"}, withStatus(results, Pass), want)
		assert.Equal(t, Error, results.Results[1].Status, want)
		assert.Contains(t, results.Results[1].Reason, filepath.Join(dir, "b.json")+": ")
		assert.Contains(t, results.Results[1].Reason, want)
		assert.Len(t, results.Problems, 1)
	}
}

func TestSelect(t *testing.T) {
	assert.Len(t, Select(Published(), "", regexp.MustCompile("^MP")), 2)
	assert.Empty(t, Select(Published(), protocol.V02, nil))
}
