package checker_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func shortfall(given bool, options checker.Options, all ...traces.Transcript) string {
	tally := checker.Tally{Given: given}
	for _, t := range all {
		tally.Add(checker.Judge(t, options))
	}
	return tally.Evidence(options.Known).Shortfall
}

func TestTheFloorOfAPass(t *testing.T) {
	const search, given = false, true
	paid := record(v3, lump(sample.Settled))
	unpaid := sample.Record(sample.Rejecting(v3, protocol.TypeSettle, "no"), v3, lump(sample.Settled))
	unoffered := sample.Record(sample.Rejecting(v3, "", "no"), v3, lump(sample.Offered))
	lenient := forgeLast(lump(sample.Settled, refuse), `{"ok":true,"error":null}`)
	blind := paid
	blind.Profile.Reports = []protocol.ReplyField{}
	savedBlind := blind
	savedBlind.Meta.Property = "performer_is_paid"
	silent := func(rule string) checker.Options {
		return checker.Options{Known: checker.Known{{Rule: rule, Silent: true}}}
	}
	var all checker.Options
	for _, rule := range model.Rules() {
		all.Known = append(all.Known, checker.Waiver{Rule: rule.ID})
	}
	leak := forgeLast(lump(sample.Offered), `{"deceptive_alt":true}`)

	for i, c := range [][2]string{
		{shortfall(search, checker.Options{}, paid), ""},
		{shortfall(search, checker.Options{}, blind), ""},
		{shortfall(search, checker.Options{}, record(v3, lump(sample.Offered))), ""},
		{shortfall(search, all, paid), ""},
		{shortfall(search, checker.Options{}), "no reply was judged"},
		{shortfall(search, known("settle.pays"), unpaid), "the target was never seen to pay a deal on its Settle: the waiver of settle.pays ended 1 transcript"},
		{shortfall(search, known("deal.open"), lenient), "the target was never seen to reject a message: the waiver of deal.open ended 1 transcript"},
		{shortfall(given, known("deal.open"), lenient), ""},
		{shortfall(given, known("settle.pays"), unpaid), ""},
		{shortfall(given, known("settle.pays"), unpaid, unpaid), "the target was never seen to pay a deal on its Settle: the waiver of settle.pays ended 2 transcripts"},
		{shortfall(given, silent("accept.accepts"), paid), "10 of the 14 rules that its messages reach went unchecked: the waiver of accept.accepts ended 1 transcript"},
		{shortfall(given, known("offer.creates"), unoffered), ""},
		{shortfall(given, all, unoffered), "no rule was checked, and most are waived: the waiver of offer.creates ended 1 transcript"},
		{shortfall(given, checker.Options{PropertiesOnly: true}, unoffered), "the target was never seen to accept an Offer"},
		{shortfall(given, checker.Options{PropertiesOnly: true}, record(v3, lump(sample.Offered))), "only the properties were checked, and none was exercised"},
		{shortfall(given, checker.Options{PropertiesOnly: true, Known: checker.Known{{Property: "oracle_secrecy"}}}, leak), "only the properties were checked, and fewer held (0) than were waived: oracle_secrecy"},
		{shortfall(given, checker.Options{Demand: []string{"quorum"}}, paid), ""},
		{shortfall(given, checker.Options{Demand: []string{"quorum"}}, blind), "the property quorum was asked for, and is unobservable on this target"},
		{shortfall(given, checker.Options{Demand: []string{"deals_end"}}, paid), "the property deals_end was asked for, and is never exercised"},
		{shortfall(given, checker.Options{}, savedBlind), "the trace was saved for the property performer_is_paid, which is unobservable on this target"},
		{shortfall(given, checker.Options{MinCoverage: 10}, paid), ""},
		{shortfall(given, checker.Options{MinCoverage: 20}, paid), "15 of the 129 rules within reach were checked, which is 11%, and the minimum coverage is 20%"},
	} {
		assert.Equal(t, c[1], c[0], "row %d", i)
	}
}

func TestWithoutTheComparisonOnlyWhatTheTargetDidCounts(t *testing.T) {
	options := checker.Options{PropertiesOnly: true}
	e := evidence(options, checker.Judge(sample.Record(sample.Rejecting(v3, "", "no"), v3, lump(sample.Settled)), options))
	assert.Empty(t, e.Closings)
	assert.Zero(t, e.RulesReached)
}
