package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/render/diagram"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func offerOf(id, from string) protocol.Message {
	items := []protocol.Item{{ID: "i", Predicate: protocol.ArtifactPresent, Name: "f"}}
	return protocol.Offer(id, from, protocol.Terms{Version: protocol.V03, Cash: 1, Expires: 1, Deadline: 1, Checklist: items})
}

// renderings spoil the model's last reply, and show the failure in the terminal and the page.
func renderings(t *testing.T, messages []protocol.Message, spoil func(*protocol.Reply)) (f report.Failure, terminal, html string) {
	t.Helper()
	transcript := traces.New(protocol.Init{Version: protocol.V03}, messages)
	world := model.New(transcript.Init)
	for i, m := range messages {
		transcript.Steps[i].Reply = new(world.Handle(m))
	}
	spoil(transcript.Steps[len(messages)-1].Reply)
	f = report.NewFailure(checker.Judge(transcript, checker.Options{}))
	var text report.Text
	text.Failure(f)
	markup, err := (&page.Page{Failures: []report.Failure{f}}).HTML()
	require.NoError(t, err)
	return f, strings.Join(strings.Fields(text.String()), " "), string(markup)
}

func TestRepetitionIsShownAsSuch(t *testing.T) {
	var messages []protocol.Message
	for i := range 100 {
		messages = append(messages, offerOf(fmt.Sprint("d", i), "C1"))
	}
	for i := range 50 {
		id := fmt.Sprint("e", i)
		messages = append(messages, offerOf(id, fmt.Sprint("P", i)), protocol.Accept(id, "A"), protocol.Hold(id, "E", "", 1))
	}
	f, terminal, html := renderings(t, append(messages, protocol.Query("")), func(r *protocol.Reply) { delete(r.View.Net, "P27") })
	var svg strings.Builder
	require.NoError(t, diagram.OfFailure(f).SVG(&svg))
	for _, shown := range []string{terminal, html, svg.String(), diagram.OfFailure(f).Mermaid()} {
		assert.Contains(t, shown, "and 100 more like it")
		assert.Contains(t, shown, "and 48 more like these 3")
		assert.NotContains(t, shown, "Offer d1,")
	}
	assert.Contains(t, terminal, "251 Query")
	assert.Contains(t, terminal, "expected net {P27 -1}, besides the 49 that both have got net {}, besides")
}

func TestTheFailingMessageIsNeverFolded(t *testing.T) {
	var messages []protocol.Message
	for i := range 30 {
		messages = append(messages, offerOf(fmt.Sprint("d", i), "C1"))
	}
	_, terminal, _ := renderings(t, messages, func(r *protocol.Reply) { r.To = nil })
	assert.Contains(t, terminal, "… and 28 more like it 30 C1 Offer d29")
}

func TestLongTextsAreToldApart(t *testing.T) {
	id := func(middle string) string { return strings.Repeat("k", 63) + middle + strings.Repeat("k", 30) }
	f, terminal, html := renderings(t, []protocol.Message{offerOf(id("a"), "C1"), offerOf(id("b"), "C1")}, func(r *protocol.Reply) { r.To = nil })
	rows := report.Rows(f.Transcript, 0)
	assert.NotEqual(t, rows[0].Message, rows[1].Message)
	assert.Contains(t, terminal, `first differ at character 64: …"kkkkkkkkbkkkkkkk"… against …"kkkkkkkkakkkkkkk"….`)
	assert.Contains(t, html, "first differ at character 64")
}
