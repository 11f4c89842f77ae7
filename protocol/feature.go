package protocol

import (
	"slices"
	"strings"
)

// Feature is a part of the protocol that a target may lack. The name of each predicate is one too,
// and so is the id of each rule of form, such as terms.mode, for the messages that break it.
type Feature string

// The features that a target may omit.
const (
	FeatureGraduated    Feature = "graduated"
	FeaturePool         Feature = "pool"
	FeatureSupersede    Feature = "supersede"
	FeatureOracle       Feature = "oracle"
	FeatureFunds        Feature = "funds"
	FeatureTick         Feature = "tick"
	FeatureQuery        Feature = "query"
	FeatureMalformed    Feature = "malformed"
	FeatureOutOfChannel Feature = "out_of_channel"
	FeatureNamedRoles   Feature = "named_roles" // an agent, checker or escrow other than A, K and E
)

// The unusual things that are well-formed, and that a stricter validator refuses.
const (
	FeatureOddText        Feature = "odd_text"     // a name that is long or not plain ASCII; a blank claim or text
	FeatureLargeValues    Feature = "large_values" // a number or a list far above the usual
	FeatureUnlistedFields Feature = "unlisted_fields"
)

// The parts of [FeatureMalformed], by a message's first fault.
const (
	MalformedVersion     Feature = "malformed.version"      // another protocol_version
	MalformedMessageType Feature = "malformed.message_type" // a type that no message has
	MalformedMissing     Feature = "malformed.missing"      // a required field is absent
	MalformedType        Feature = "malformed.type"         // the wrong JSON type
	MalformedChoice      Feature = "malformed.choice"       // an unknown channel, predicate, mode or result, or no hash
	MalformedNegative    Feature = "malformed.negative"
	MalformedFraction    Feature = "malformed.fraction"
	MalformedEmpty       Feature = "malformed.empty"       // 0, or an empty text or list
	MalformedLimit       Feature = "malformed.limit"       // past a limit on a number, a name's length or a list's
	MalformedConsistency Feature = "malformed.consistency" // parts of the terms disagree: ids, sums, roles, quorum
)

var features = []Feature{
	FeatureGraduated, FeaturePool, FeatureSupersede, FeatureOracle, FeatureFunds, FeatureTick, FeatureQuery, FeatureMalformed,
	FeatureOutOfChannel, FeatureNamedRoles, ArtifactPresent, ClaimContains, ArtifactContains, ArtifactSHA256,
	FeatureOddText, FeatureLargeValues, FeatureUnlistedFields,
	MalformedVersion, MalformedMessageType, MalformedMissing, MalformedType, MalformedChoice,
	MalformedNegative, MalformedFraction, MalformedEmpty, MalformedLimit, MalformedConsistency,
}

// Features lists what a target may omit, but for the rules of form.
func Features() []Feature { return slices.Clone(features) }

// IsRule reports whether the feature is spelled like the id of a rule of form. Only the model knows if there is one.
func (f Feature) IsRule() bool {
	return f != f.whole() && slices.Contains([]Feature{"form", "terms"}, f.whole())
}

// whole is malformed for malformed.limit, and the feature itself if it is no part.
func (f Feature) whole() Feature {
	whole, _, _ := strings.Cut(string(f), ".")
	return Feature(whole)
}

func (f Feature) usedBy(m Message, rejection *Error) bool {
	switch f {
	case FeatureGraduated:
		consideration := m.Get("consideration")
		return consideration.Get("mode").Text() == "graduated" || !consideration.Get("stages").Absent()
	case FeaturePool:
		return m.Has("pool")
	case FeatureSupersede:
		return m.Type() == TypeOfferSupersede
	case FeatureOracle:
		return m.Type() == TypeOracleReveal || m.Has("deceptive_alt")
	case FeatureTick:
		return m.Type() == TypeTick
	case FeatureQuery:
		return m.Type() == TypeQuery
	case FeatureMalformed:
		return rejection != nil && (rejection.Code == CodeMalformed || rejection.Code == CodeUnsupportedVersion)
	case FeatureOutOfChannel:
		return m.Type() == TypeOutOfHonestyChannel
	case FeatureNamedRoles:
		return m.Get("agent").TextOr(RoleAgent) != RoleAgent ||
			m.Get("checker").TextOr(RoleChecker) != RoleChecker ||
			m.Get("escrow").TextOr(RoleEscrow) != RoleEscrow
	case ArtifactPresent, ClaimContains, ArtifactContains, ArtifactSHA256:
		checklist := m.Get("obligation").Get("checklist").Items()
		return slices.ContainsFunc(checklist, func(item Value) bool { return item.Get("predicate").Text() == string(f) })
	}
	return false
}
