// This file keeps a run clear of what the target omits. Any message that uses an omitted feature
// is dropped in any case, but a run whose every offer is dropped would test nothing.

package generators

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func (g *generator) omits(feature protocol.Feature) bool { return g.config.Profile.Lacks(feature) }

// fitToTarget takes out of the style what the target lacks.
func (g *generator) fitToTarget(s *style) {
	for _, shape := range [...]shape{graduated, pool} {
		if !g.allows(shape) || g.omits(shapeFeatures[shape]) {
			s.shapeWeights[shape] = 0
			s.shapeWeights[lump] = 1
		}
	}
	if g.omits(protocol.FeatureFunds) {
		s.limitedFunds = false
	}
	if g.omits(protocol.FeatureSupersede) {
		s.supersedeChance = 0
	}
	if g.omits(protocol.FeatureOddText) {
		s.avoidOddText()
	}
	if g.omits(protocol.FeatureNamedRoles) {
		s.names.agents = []string{protocol.RoleAgent}
		s.names.checkers = []string{protocol.RoleChecker}
		s.names.escrows = []string{protocol.RoleEscrow}
		s.names.sharedParties = false
	}
	if g.omits(protocol.FeatureLargeValues) {
		s.cashUnit = min(s.cashUnit, usualScale)
		s.mostSteps = min(s.mostSteps, usualScale)
	}
	s.predicates = predicatesOf(g.config.Profile)
	if !g.config.Profile.Compares(protocol.FieldView) {
		s.probeChance /= rarityOfProbeWithNoView
	}
}

// usualScale leaves room for the sums and multiples that a run makes of its amounts and step counts.
const usualScale = model.UsualNumber / 100

func (g *generator) longestTick() int64 {
	if g.omits(protocol.FeatureLargeValues) {
		return model.UsualNumber
	}
	return maxCount
}

var predicates = []string{protocol.ArtifactPresent, protocol.ClaimContains, protocol.ArtifactContains, protocol.ArtifactSHA256}

// predicatesOf lists those that the target has, the plainest first. If it has none, no offer can be sent, and all are listed.
func predicatesOf(profile protocol.Profile) []string {
	kept := slices.DeleteFunc(slices.Clone(predicates), func(p string) bool { return profile.Lacks(protocol.Feature(p)) })
	if len(kept) == 0 {
		return predicates
	}
	return kept
}

func (s *style) avoidOddText() {
	n := &s.names
	if slices.ContainsFunc(slices.Concat(n.payers, n.agents, n.checkers, n.escrows, n.deals, n.items), isOddName) {
		*n = plainNames
	}
	s.documents = slices.DeleteFunc(slices.Clone(s.documents), func(doc document) bool {
		return isOddName(doc.name) || needsOddTextFeature(protocol.Disclose("d", "A", []string{doc.part}, nil))
	})
}

func isOddName(name string) bool { return needsOddTextFeature(protocol.Query(name)) }

// needsOddTextFeature asks the model whether a message needs [protocol.FeatureOddText]. Every version answers alike.
func needsOddTextFeature(m protocol.Message) bool {
	strict := protocol.Profile{Omits: []protocol.Feature{protocol.FeatureOddText}}
	return model.New(protocol.Init{}).Try(m).Omitted(m, strict) != ""
}
