package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/protocol"
)

func TestThePublishedCasesNeedOnlyWhatIsPublished(t *testing.T) {
	needed := map[protocol.Feature]string{
		protocol.ArtifactPresent: "SM-01 SM-02 SM-03 MV-02 MV-03 BD-01 BD-02 BD-03 MP-01 MP-02",
		protocol.ClaimContains:   "SM-01 SM-02 SM-03 MV-02 MV-03 BD-01 BD-03 MP-01",

		protocol.FeatureGraduated: "MV-03 BD-03",
		protocol.FeaturePool:      "MP-01 MP-02",
		protocol.FeatureQuery:     "MV-03 MP-01", // it alone shows the stages and the checklist
		protocol.FeatureMalformed: "MV-01 MV-02",
		protocol.MalformedMissing: "MV-01",
		protocol.MalformedVersion: "MV-02",
	}
	narrow := target(nil)
	narrow.Profile.Omits = slices.DeleteFunc(protocol.Features(), func(f protocol.Feature) bool { return needed[f] != "" })
	assert.Len(t, withStatus(runAll(t, narrow, Published()), Pass), 11)

	for feature, ids := range needed {
		narrow.Profile.Omits = []protocol.Feature{feature}
		assert.Equal(t, strings.Fields(ids), withStatus(runAll(t, narrow, Published()), Error), feature)
	}
}

func TestResultsOfASupersededCaseAreJudgedByIt(t *testing.T) {
	assert.Equal(t, Review{}, throughAFile(t, runAll(t, target(nil), superseded())).Review())

	failed := runAll(t, target(at(4, func(r *protocol.Reply) { r.Error = nil })), superseded())
	forge(failed)
	assert.NotEmpty(t, throughAFile(t, failed).Review().Contradictions)
}
