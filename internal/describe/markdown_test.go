package describe_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/internal/describe"
)

func TestMarkdownKeepsTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"F1_holdout, Closed:breached(A:ghost)": "F1_holdout, Closed:breached(A:ghost)",
		"a|b\nc":                               `a\|b\\nc`,
		`a\|b`:                                 `a\\\|b`,
		"<img src=x> &amp;":                    `\<img src=x\> \&amp;`,
		"[a](b) *c* _d_ `e`":                   "\\[a\\](b) \\*c\\* \\_d\\_ \\`e\\`",
		"https://example.com www.example.com":  `https\://example.com www\.example.com`,
		"- a-b":                                `\- a-b`,
	} {
		assert.Equal(t, want, describe.Markdown(text))
	}
}
