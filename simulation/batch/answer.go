package batch

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var (
	closedBlock = regexp.MustCompile(`(?s)\[MEMORY\].*?\[/MEMORY\]`)
	openBlock   = regexp.MustCompile(`(?ms)^[ \t]*\[MEMORY\].*?(\n[ \t\r]*\n|\z)`)
)

// answerOf drops the memory block, so that a recalled note does not count as an answer.
func answerOf(response string) string {
	for _, block := range []*regexp.Regexp{closedBlock, openBlock} {
		if at := block.FindStringIndex(response); at != nil {
			return strings.TrimSpace(response[at[1]:])
		}
	}
	return strings.TrimSpace(response)
}

// explainEmptyAnswer adds the cause to a failure whose answer went into the memory block.
func explainEmptyAnswer(m Metric, r *Result) Metric {
	block := openBlock.FindStringSubmatch(r.Response)
	if m.Status == Fail && r.Answer == "" && block != nil && block[1] == "" && !closedBlock.MatchString(r.Response) {
		m.Reason += "; the answer is empty because the [MEMORY] block never ended: end it with [/MEMORY] or a blank line"
	}
	return m
}

func checkKeywords(r *Result) Metric {
	if len(r.ExpectedKeywords) == 0 {
		return Skip.because("there is no judge, and the question has no expected_keywords")
	}
	answer := fold(r.Answer)
	var missing []string
	for _, keyword := range r.ExpectedKeywords {
		if !strings.Contains(answer, fold(keyword)) {
			missing = append(missing, strconv.Quote(keyword))
		}
	}
	if missing != nil {
		return Fail.because("the answer lacks %s", strings.Join(missing, ", "))
	}
	return Pass.because("the answer has every keyword")
}

// fold evens out case, line wrapping and the spelling of accents.
func fold(s string) string {
	return norm.NFC.String(cases.Fold().String(strings.Join(strings.Fields(s), " ")))
}
