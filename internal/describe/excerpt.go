package describe

import "bytes"

// Excerpt quotes the start of the first line of what a command printed.
func Excerpt(output []byte) string {
	const longest = 120
	line, _, _ := bytes.Cut(output, []byte("\n"))
	if len(line) > longest {
		line = append(line[:longest:longest], "…"...)
	}
	return "`" + Printable(string(bytes.TrimRight(line, "\r"))) + "`"
}
