package textfile

import (
	"bytes"
	"fmt"
	"regexp"
)

// The slips for which a parser's own error doesn't name the cause.
var slips = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile("(?m)^[ \t]*(```)"), "is a Markdown fence: remove it"},
	{regexp.MustCompile(`(?m)^[ \t]*(//|/\*)`), "is a comment, which JSON does not have"},
	{regexp.MustCompile(`(?m)(?:^|:)[ \t]*(\x{A0})`), "has a no-break space: type a plain one"},
	{regexp.MustCompile(`(?m)(?:^|[:{\[,])[ \t]*([“”‘’])`), "has a curly quote: type a straight one"},
	{regexp.MustCompile(`(,)\s*[}\]]\s*$`), "has a comma too many"},
	{regexp.MustCompile(`(?m)^(\x{FEFF})`), "starts with a byte-order mark, as when files are joined: remove it"},
}

// WithHint adds the likely cause to a syntax error in the text, whose first line has the given number.
func WithHint(err error, text []byte, firstLine int) error {
	text = text[:min(len(text), 1<<20)] // a refusal must be quick
	for _, slip := range slips {
		if at := slip.pattern.FindSubmatchIndex(text); at != nil {
			return fmt.Errorf("%w; line %d %s", err, firstLine+bytes.Count(text[:at[2]], []byte("\n")), slip.cause)
		}
	}
	return err
}
