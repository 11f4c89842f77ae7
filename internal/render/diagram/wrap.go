package diagram

import (
	"strings"

	"github.com/rivo/uniseg"
)

// wrap breaks a text into lines of at most so many columns, between words where it can.
func wrap(text string, columns int) []string {
	var lines []string
	for text != "" {
		end := fitting(text, columns)
		if end < len(text) {
			if space := strings.LastIndexByte(text[:end+1], ' '); space > 0 {
				end = space
			}
		}
		lines, text = append(lines, text[:end]), strings.TrimPrefix(text[end:], " ")
	}
	return lines
}

// fitting is how many bytes of a text fit the columns: at least one character's.
func fitting(text string, columns int) (end int) {
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		if columns -= characters.Width(); columns < 0 && end > 0 {
			break
		}
		_, end = characters.Positions()
	}
	return end
}
