package learn

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dealverify/dealverify/protocol"
)

// YAML writes the dialect as a file, with a comment on each difference and on what it costs.
func (r *Report) YAML() []byte {
	var file strings.Builder
	for _, field := range r.Dialect.Object() {
		if !r.Dialect.Changes().Has(field.Key) {
			fmt.Fprintf(&file, "%s: %s\n", field.Key, flowYAML(field.Value))
		}
	}
	option := ""
	for _, d := range r.Differences {
		if d.Option != option {
			option = d.Option
			fmt.Fprintf(&file, "\n# %s\n", d.Meaning)
			if d.Key != "" {
				fmt.Fprintf(&file, "%s:\n", option)
			}
		}
		indent, key := "", option
		if d.Key != "" {
			indent, key = "  ", flowYAML(protocol.String(d.Key))
		}
		for _, warning := range d.Warnings() {
			fmt.Fprintf(&file, "%s# WARNING: %s\n", indent, warning)
		}
		fmt.Fprintf(&file, "%s%s: %s\n", indent, key, flowYAML(d.Value))
	}
	return []byte(file.String())
}

// meaning says what the setting's option decides, and how a version decides it.
func (s Setting) meaning(base protocol.Version) string {
	option := s.option()
	sentence := strings.ToUpper(option.Meaning[:1]) + option.Meaning[1:] + "."
	if s.Key != "" {
		return sentence
	}
	return fmt.Sprintf("%s In %s: %s.", sentence, base, flowYAML(option.Of(protocol.Preset(base))))
}

// Warnings say what a difference contradicts and breaks, a sentence each.
func (d Difference) Warnings() (sentences []string) {
	if d.Contradicts != "" {
		sentences = append(sentences, "the published texts say that "+d.Contradicts+".")
	}
	for _, property := range d.Breaks {
		sentences = append(sentences, fmt.Sprintf("it breaks %s: %s.", property, costOf(property)))
	}
	return sentences
}

// flowYAML writes a value on one line.
func flowYAML(v protocol.Value) string {
	var document yaml.Node
	if yaml.Unmarshal(v.AppendJSON(nil), &document) != nil {
		return v.String()
	}
	unquote(document.Content[0])
	line, err := yaml.Marshal(document.Content[0])
	if text := strings.TrimSpace(string(line)); err == nil && !strings.Contains(text, "\n") {
		return text
	}
	return v.String()
}

// unquote leaves it to the encoder to quote the strings that need it.
func unquote(n *yaml.Node) {
	n.Style &^= yaml.DoubleQuotedStyle
	for _, child := range n.Content {
		unquote(child)
	}
}
