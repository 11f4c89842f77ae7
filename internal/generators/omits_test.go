package generators_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// rulesThatNeed lists, for each of the finer features, the rules of v0.3 that no transcript reaches without it.
var rulesThatNeed = map[protocol.Feature]string{
	"out_of_channel":         "form.agent channel.marks to.agent",
	"named_roles":            "form.agent terms.roles",
	"artifact_present":       "item.artifact_present",
	"claim_contains":         "item.claim_contains",
	"artifact_contains":      "item.artifact_contains",
	"artifact_sha256":        "item.artifact_sha256 audit.fail verdict.fail",
	"odd_text":               "allow.any_name",
	"large_values":           "allow.large_number allow.long_list",
	"unlisted_fields":        "allow.unlisted_field",
	"malformed.version":      "version.supported",
	"malformed.message_type": "",
	"malformed.missing":      "",
	"malformed.type":         "form.deceptive_alt form.payer form.stage form.agent form.steps terms.roles",
	"malformed.choice":       "",
	"malformed.negative":     "",
	"malformed.empty":        "",
	"malformed.limit":        "",
	"malformed.consistency": `terms.item_ids terms.lump_has_no_stages terms.stages_sum terms.stages_cover terms.supersede_has_no_pool
		terms.pool_includes_sender terms.pool_is_lump terms.distinct_roles terms.oracle_reserved`,
}

var strictTarget = protocol.Profile{Omits: []protocol.Feature{
	"artifact_present", "artifact_sha256", "named_roles", "odd_text", "large_values", "unlisted_fields", "malformed.limit", "malformed.choice",
}}

func TestAnOmittedFeatureCostsOnlyTheRulesThatNeedIt(t *testing.T) {
	profiles := []protocol.Profile{strictTarget}
	for feature := range rulesThatNeed {
		profiles = append(profiles, protocol.Profile{Omits: []protocol.Feature{feature}})
	}
	for _, profile := range profiles {
		var excused []string
		for _, feature := range profile.Omits {
			excused = append(excused, strings.Fields(rulesThatNeed[feature])...)
		}
		assert.Empty(t, unreached(t, protocol.Preset(protocol.V03), profile, excused...), "without %v", profile.Omits)
	}
}

func TestDealsSettleAsOftenForAStrictTarget(t *testing.T) {
	runsThatSettle := func(profile protocol.Profile) (n int) {
		for index := range uint64(300) {
			run := generators.Generate(generators.Seeded(index), generators.Config{Version: protocol.V03, Profile: profile})
			if slices.ContainsFunc(run.Outcomes, func(o *model.Outcome) bool { return o.Reply.State == protocol.ClosedSettled }) {
				n++
			}
		}
		return n
	}
	usual := runsThatSettle(protocol.Profile{})
	assert.Greater(t, 10*runsThatSettle(strictTarget), 9*usual)
}

func TestATargetWithNoPredicateGetsNoOffer(t *testing.T) {
	profile := protocol.Profile{Omits: []protocol.Feature{"artifact_present", "claim_contains", "artifact_contains", "artifact_sha256"}}
	assert.Empty(t, generators.Generate(generators.Seeded(1), generators.Config{Version: protocol.V03, Profile: profile}).Messages)
}
