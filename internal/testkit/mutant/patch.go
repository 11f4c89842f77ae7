package mutant

import (
	"fmt"
	"slices"
	"strings"
)

// patch applies hunks that are placed by their text alone, so that they survive edits elsewhere.
func patch(source, hunks []byte) ([]byte, error) {
	var lines []string
	if len(source) > 0 {
		lines = strings.Split(string(source), "\n")
	}
	for hunk := range strings.SplitSeq(strings.TrimRight(string(hunks), "\n"), "\n@@\n") {
		before, after, err := sides(hunk)
		if err != nil {
			return nil, err
		}
		places := occurrences(lines, before)
		if len(places) != 1 {
			return nil, fmt.Errorf("this text occurs %d times, not once:\n%s", len(places), strings.Join(before, "\n"))
		}
		lines = slices.Replace(lines, places[0], places[0]+len(before), after...)
	}
	return []byte(strings.Join(lines, "\n")), nil
}

func sides(hunk string) (before, after []string, err error) {
	for line := range strings.SplitSeq(hunk, "\n") {
		if line == "" {
			line = " "
		}
		if !strings.ContainsAny(line[:1], " -+") {
			return nil, nil, fmt.Errorf(`the line %q starts with none of " ", "-" and "+"`, line)
		}
		if line[0] != '+' {
			before = append(before, line[1:])
		}
		if line[0] != '-' {
			after = append(after, line[1:])
		}
	}
	return before, after, nil
}

func occurrences(lines, wanted []string) (places []int) {
	sameWords := func(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }
	for i := 0; i+len(wanted) <= len(lines); i++ {
		if slices.EqualFunc(lines[i:i+len(wanted)], wanted, sameWords) {
			places = append(places, i)
		}
	}
	return places
}
