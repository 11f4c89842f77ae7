package compliance

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
)

// bare has only published fields, as another tool would write them.
var bare = []byte(`{"results":[{"test_id":"SM-01","status":"PASS"},{"test_id":"MP-02","status":"FAIL"},{"test_id":"mine","status":"ERROR"}]}`)

const signature = "-----BEGIN PGP SIGNATURE-----\n\nabc=\n-----END PGP SIGNATURE-----"

func write(t *testing.T, results []byte, details Details) string {
	text, err := Write(results, details)
	require.NoError(t, err)
	return text
}

func TestNothingIsInvented(t *testing.T) {
	text := write(t, bare, Details{})
	for _, want := range []string{
		"| Name | *missing* |", "| Version | *missing* |", "| Language or runtime | *missing* |", "| Repository | *missing* |",
		"Command used: *missing*", "| Date of the run | *missing* |", "| Implementer's contact | *missing* |", "results file: *missing*",
		"| published | 2 | 1 | 1 | 0 |", "| own | 1 | 0 | 0 | 1 |", "| Multi-Party Coordination | 0 of 1 |",
		"were not run: SM-02, SM-03, MV-01, MV-02, MV-03, BD-01, BD-02, BD-03, MP-01.",
		"**These passes are unconfirmed.** The results file lacks what it takes to judge them again: SM-01.",
		"| MP-02 | FAIL | *missing* | *missing* |", fmt.Sprintf("%x", sha256.Sum256(bare)),
	} {
		assert.Contains(t, text, want)
	}
}

func TestOwnCasesNeverCountAsPublished(t *testing.T) {
	text := write(t, []byte(`{"results":[{"test_id":"SM-01","status":"PASS","suite":"own"}]}`), Details{})
	assert.Contains(t, text, "were not run: SM-01, ")
}

func TestUsersTextStaysText(t *testing.T) {
	hostile := "a|b\n# c <img src=x> [d](e) *f* _g_ h_i `j` &amp; \x1b[2J\u202e --> \\"
	details := Details{Name: hostile, Known: checker.Known{{TestID: "MP-02", Reason: hostile}}}
	results := []byte(`{"command":"x\n` + "```" + `\n# y\u001b",` + string(bare[1:]))
	text := write(t, results, details)
	escaped := `a\|b \# c \<img src=x\> \[d\](e) \*f\* \_g\_ h_i \` + "`j\\`" + ` \&amp; \\x1b\[2J\\u202e --\> \\`
	assert.Contains(t, text, "| Name | "+escaped+" |\n")
	assert.Contains(t, text, "| case MP-02 | "+escaped+" |\n")
	assert.Contains(t, text, "````\nx\n```\n# y\\x1b\n````\n")
	assert.Equal(t, 1, strings.Count(text, "-->"), "only the trailer's own end closes it")
	assert.NotContains(t, text, "\x1b")
	assert.NotContains(t, text, "\u202e")
	difference, err := Check(text, results)
	require.NoError(t, err)
	assert.Empty(t, difference)
}

// talkative is the results of a target whose every text has a link and a mention.
var talkative = []byte(`{"implementation":{"name":"http://a.example @b","version":"www.a.example","language":"#1"},
"known_differences":[{"test_id":"@b","reason":"https://a.example"}],
"results":[{"test_id":"@b","category":"@b","status":"FAIL","reason":"got http://a.example for @b"},{"test_id":"SM-01","status":"PASS"}]}`)

func TestOnlyTheImplementersAddressesAreLinks(t *testing.T) {
	text := write(t, talkative, Details{})
	assert.NotRegexp(t, `[^\\](://|@b|#1)|www\.`, text)
	assert.Contains(t, text, `| got http\://a.example for \@b |`)
	text = write(t, talkative, Details{Repository: "https://example.org/engine", Contact: "dev@example.org"})
	assert.Contains(t, text, "| https://example.org/engine |")
	assert.Contains(t, text, "| dev@example.org |")
}

func TestAReportOfTheFirstFormatStillChecks(t *testing.T) {
	report, err := os.ReadFile("testdata/format1.md")
	require.NoError(t, err)
	difference, err := Check(string(report), talkative)
	require.NoError(t, err)
	assert.Empty(t, difference)
}

func TestCheck(t *testing.T) {
	text := write(t, bare, Details{Contact: "dev@example.org", Signature: signature})
	for report, want := range map[string]string{
		text:                                    "",
		strings.ReplaceAll(text, "\n", " \r\n"): "",
		strings.Replace(text, "| 2 | 1 | 1 |", "| 2 | 2 | 0 |", 1):                 `should be "| published | 2 | 1 | 1 | 0 |"`,
		strings.Replace(text, "| MP-02 | FAIL | *missing* | *missing* |\n", "", 1): `should be "| MP-02 | FAIL`,
		text + "All is well.\n": "is added: All is well.",
		write(t, append(bare[:len(bare):len(bare)], ' '), Details{}): "does not have the results file's SHA-256",
	} {
		difference, err := Check(report, bare)
		require.NoError(t, err)
		assert.Contains(t, difference, want)
		assert.Equal(t, want == "", difference == "", difference)
	}
	_, err := Check("# Compliance report", bare)
	require.ErrorContains(t, err, "lacks the comment")
	_, err = Check(strings.Replace(text, "format 2", "format 3", 1), bare)
	require.ErrorContains(t, err, "has format 3")
}

func TestBadResults(t *testing.T) {
	for text, want := range map[string]string{
		`# Report`:                                      "not a results file",
		`{"results":[]}`:                                "results: missing or empty",
		`{"format":3,"results":{}}`:                     "results format 3 is newer",
		`{"results":[{"status":"PASS"}]}`:               "results[0].test_id: missing",
		`{"results":[{"test_id":"a","status":"pass"}]}`: "results[0].status: must be PASS",
		`{"results":[{"test_id":"a","status":"PASS"},{"test_id":"a","status":"PASS"}]}`: `"a" is there twice`,
	} {
		_, err := Write([]byte(text), Details{})
		assert.ErrorContains(t, err, want)
	}
}

func TestOnlyASignatureIsTakenForOne(t *testing.T) {
	read := func(text string) (string, error) {
		path := filepath.Join(t.TempDir(), "results.asc")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return ReadSignature(path)
	}
	got, err := read("\ufeff" + strings.ReplaceAll(signature+"\n", "\n", "\r\n"))
	require.NoError(t, err)
	assert.Equal(t, signature, got)
	key := strings.ReplaceAll(signature, "SIGNATURE", "PRIVATE KEY BLOCK")
	for _, text := range []string{"", "\x89\x01\x33", key, signature + "\n" + key + "\n" + signature} {
		_, err := read(text)
		assert.ErrorContains(t, err, "gpg --armor --detach-sign")
	}
}
