package present

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/internal/render/report"
)

func TestAThinCheckIsNoted(t *testing.T) {
	note := func(checks, messages int, overHTTP bool) string {
		r := report.Report{Transcripts: 2, Messages: messages, Seconds: 3}
		NoteThin(&r, checks, 3*time.Second, overHTTP)
		return strings.Join(r.Notes, "\n")
	}
	assert.Regexp(t, "only 72 messages, at 24 a second.*Nagle", note(0, 72, true))
	assert.Regexp(t, "only 72 messages.*--duration$", note(100, 72, false))
	assert.Regexp(t, "--duration$", note(0, 3000, true))
	assert.Empty(t, note(2, 72, true), "it ran all that was asked for")
	assert.Empty(t, note(0, 50_000, true))
}
