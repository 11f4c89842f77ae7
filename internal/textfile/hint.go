package textfile

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	longestSearched = 1 << 20 // bytes; a refusal must be quick
	isComment       = "is a comment, which JSON does not have"
)

// The slips for which a parser's own error doesn't name the cause.
var slips = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile("(?m)^[ \t]*(```)"), "is a Markdown fence: remove it"},
	{regexp.MustCompile(`(?m)^[ \t]*(//|/\*)`), isComment},
	{regexp.MustCompile(`(?m)(?:^|:)[ \t]*(\x{A0})`), "has a no-break space: type a plain one"},
	{regexp.MustCompile(`(?m)(?:^|[:{\[,])[ \t]*([“”‘’])`), "has a curly quote: type a straight one"},
	{regexp.MustCompile(`(,)\s*[}\]]\s*$`), "has a comma too many"},
	{regexp.MustCompile(`(?m)^(\x{FEFF})`), "starts with a byte-order mark, as when files are joined: remove it"},
}

// WithHint adds the likely cause to a syntax error in the text, whose first line has the given number.
func WithHint(err error, text []byte, firstLine int) error {
	text = text[:min(len(text), longestSearched)]
	for _, slip := range slips {
		if at := slip.pattern.FindSubmatchIndex(text); at != nil {
			return fmt.Errorf("%w; line %d %s", err, firstLine+bytes.Count(text[:at[2]], []byte("\n")), slip.cause)
		}
	}
	return err
}

var stringOrComment = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|//.*|/\*(?s:.*?)\*/`)

// commentInJSON is the line of the first comment in a text that is JSON but for its comments, or 0.
// YAML would take such a text, with each comment as part of the next key or value.
func commentInJSON(text []byte) (line int) {
	if start := bytes.TrimSpace(text); len(start) == 0 || !strings.Contains("{[/", string(start[:1])) || len(text) > longestSearched {
		return 0
	}
	blanked := bytes.Clone(text)
	for _, at := range stringOrComment.FindAllIndex(text, -1) {
		if text[at[0]] == '"' {
			continue
		}
		copy(blanked[at[0]:], bytes.Repeat([]byte(" "), at[1]-at[0]))
		if line == 0 {
			line = 1 + bytes.Count(text[:at[0]], []byte("\n"))
		}
	}
	if !jsontext.Value(blanked).IsValid() {
		return 0
	}
	return line
}
