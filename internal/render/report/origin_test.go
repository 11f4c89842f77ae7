package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func TestAFailureIsPublishedOnlyIfWhatDiffersIs(t *testing.T) {
	preset := protocol.Init{Version: protocol.V03}
	reworded := sample.ParseDialect(`{"base":"v0.3","closes_as":{"refuse.closes":"Closed:no"}}`).Init()
	for _, test := range []struct {
		world             protocol.Init
		rule, field, want string
	}{
		{preset, "refuse.closes", "state", "published)"},
		{preset, "refuse.closes", "ok", "completion)"},
		{reworded, "refuse.closes", "state", "completion)"},
		{preset, "reveal.needs_closed", "ok", "published)"},
		{preset, "reveal.needs_closed", "error", "Published in part: the sentence, but"},
		{preset, "item.claim_contains", "events", "Published in part: the predicate's name."},
		{preset, "settle.mutation", "ok", "completion)"},
		{preset, "tick.expires", "state", "completion)"},
	} {
		f := report.Failure{Rule: test.rule}
		f.Transcript.Init = test.world
		f.SetOrigin(model.Lookup(test.rule), test.field)
		var text report.Text
		text.Failure(f)
		assert.Contains(t, text.String(), test.want, test.rule)
	}
}
