package textfile

import "bytes"

// overfullAt returns the line on which YAML text comes to more than limit values, or 0. The parser builds
// a whole document, at some 200 bytes a value, before anyone can count. So this counts the places for values:
// the items of lists and the entries of mappings. [yamlTree] has the exact count, with aliases.
func overfullAt(text []byte, limit int) int {
	c := valueCounter{owner: -1}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if c.line(bytes.TrimRight(line, " \t\r\n")); c.values > limit {
			return number
		}
	}
	return 0
}

type valueCounter struct {
	values int
	owner  int  // the column of the last key or dash
	inText bool // the owner's value is text, which goes on in any line that is indented further
	quote  byte // of the string that is open
	depth  int  // of [ and {
	vacant bool // nothing has followed the last [, { or comma
	inWord bool // within unquoted text, where quotes and brackets may be plain characters
}

func (c *valueCounter) line(line []byte) {
	start := len(line) - len(bytes.TrimLeft(line, " "))
	if len(line) == 0 || c.inText && start > c.owner {
		return
	}
	c.inText, c.inWord = false, c.inWord && c.depth > 0
	for i := start; i < len(line); i++ {
		switch char := line[i]; {
		case c.quote == '"' && char == '\\':
			i++
		case c.quote != 0:
			if char == c.quote {
				c.quote = 0 // '' closes a string and opens the next, which counts the same
			}
		case isBlank(line, i):
		case char == '#' && isBlank(line, i-1):
			i = len(line)
		case c.depth > 0:
			c.inFlow(char)
		case isBlank(line, i+1) && (char == ':' || !c.inWord && (char == '-' || char == '?')):
			c.values, c.owner, c.inWord = c.values+1, start, false
			start = len(line) - len(bytes.TrimLeft(line[i+1:], " "))
		case c.inWord:
		case i == 0 && char == '%': // a directive
			return
		case char == '&' || char == '!' || i == 0 && bytes.HasPrefix(line, []byte("---")): // these come before a value
			for !isBlank(line, i+1) {
				i++
			}
		default:
			c.begin(char)
		}
	}
	c.inText = c.inWord && c.depth == 0
}

func (c *valueCounter) inFlow(char byte) {
	switch char {
	case ']', '}':
		c.depth, c.vacant, c.inWord = c.depth-1, false, false
	case ',':
		c.vacant, c.inWord = true, false
	case ':':
		c.inWord = false
	default:
		if c.vacant {
			c.values, c.vacant = c.values+1, false
		}
		c.begin(char)
	}
}

// begin takes a character that may start a value.
func (c *valueCounter) begin(char byte) {
	switch {
	case char == '[' || char == '{':
		c.depth, c.vacant, c.inWord = c.depth+1, true, false
	case !c.inWord && (char == '"' || char == '\''):
		c.quote = char
	default:
		c.inWord = true
	}
}

func isBlank(line []byte, i int) bool {
	return i < 0 || i >= len(line) || line[i] == ' ' || line[i] == '\t'
}
