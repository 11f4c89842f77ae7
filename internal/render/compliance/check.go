package compliance

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dealverify/dealverify/internal/textfile"
)

// format is the version of the report's layout. A change of wording needs a new one, since Check compares the words.
const format = 2

// linkingFormat left all URLs and mentions live, and did not say what was unconfirmed. Such reports still check.
const linkingFormat = 1

// trailer is a comment that holds the details, so that Check can write the same report again.
func trailer(details Details, format int) string {
	text, _ := json.Marshal(details, jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true)) // plain strings
	var ascii strings.Builder                                                                       // nothing in it can end the comment, or act on a terminal
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(string(text), "--", `-\u002d`))) {
		if unit > '~' {
			fmt.Fprintf(&ascii, `\u%04x`, unit)
		} else {
			ascii.WriteRune(rune(unit))
		}
	}
	return fmt.Sprintf("<!-- dealverify report, format %d: %s -->\n", format, &ascii)
}

var trailerLine = regexp.MustCompile(`(?m)^<!-- dealverify report, format (\d+): (.*) -->\s*$`)

// Check returns how a report differs from the one that the results file gives, or "" if it matches.
func Check(report string, resultsFile []byte) (difference string, err error) {
	var details Details
	found := trailerLine.FindAllStringSubmatch(report, -1)
	if found == nil {
		return "", errors.New("the report lacks the comment that `verify report` ends it with")
	}
	last := found[len(found)-1]
	written, _ := strconv.Atoi(last[1]) // digits
	if written < linkingFormat || written > format {
		return "", fmt.Errorf("the report has format %s, and this program reads formats %d to %d", last[1], linkingFormat, format)
	}
	if err := json.Unmarshal([]byte(last[2]), &details); err != nil {
		return "", fmt.Errorf("the report's last comment is damaged: %w", err)
	}
	fresh, err := writeAs(written, resultsFile, details)
	if err != nil {
		return "", err
	}
	if sum := fmt.Sprintf("%x", sha256.Sum256(resultsFile)); !strings.Contains(report, sum) {
		return "it does not have the results file's SHA-256, which is " + sum, nil
	}
	want, number := strings.FieldsFunc(fresh, func(r rune) bool { return r == '\n' }), 0
	for line := range strings.Lines(report) {
		number++
		switch line = strings.TrimRight(line, " \t\r\n"); {
		case line == "":
		case len(want) == 0:
			return fmt.Sprintf("line %d is added: %s", number, line), nil
		case line != strings.TrimRight(want[0], " "):
			return fmt.Sprintf("line %d is %q, and should be %q", number, line, want[0]), nil
		default:
			want = want[1:]
		}
	}
	if len(want) > 0 {
		return fmt.Sprintf("it ends before %q", want[0]), nil
	}
	return "", nil
}

// ReadSignature reads an armoured, detached PGP signature. It refuses anything else, so that a
// key that was named by mistake is never published.
func ReadSignature(path string) (string, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return "", err
	}
	signature := strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n"))
	if !strings.HasPrefix(signature, "-----BEGIN PGP SIGNATURE-----\n") || !strings.HasSuffix(signature, "\n-----END PGP SIGNATURE-----") ||
		strings.Count(signature, "-----BEGIN ") > 1 {
		return "", fmt.Errorf("%s: not one armoured PGP signature; make it with gpg --armor --detach-sign RESULTS", path)
	}
	return signature, nil
}
