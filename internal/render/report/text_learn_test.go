package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLearnWarnsBeforeACommandThatWaivesAnUnexplainedFailure(t *testing.T) {
	for unexplained, warns := range []bool{false, true} {
		var text Text
		text.learnedSummary(&Learned{Report: new(Report), KnownFile: "known.json", Unexplained: make([]Failure, unexplained)})
		assert.Equal(t, warns, strings.Contains(text.String(), "First mend each unexplained failure"))
	}
}
