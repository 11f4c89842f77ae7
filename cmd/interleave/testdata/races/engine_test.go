// Model-written from the rules in protocol.md.

package races

import (
	"testing"

	"github.com/dealverify/dealverify/props"
	"github.com/dealverify/dealverify/protocol"
)

var profile = protocol.Profile{Omits: []protocol.Feature{
	protocol.FeatureMalformed, protocol.FeatureOracle, protocol.FeatureGraduated,
}}

func TestSequential(t *testing.T) {
	props.Check(t, New, props.Versions(protocol.V03), props.Profile(profile))
}

func TestConcurrent(t *testing.T) {
	props.Concurrent(t, New, props.Versions(protocol.V03), props.Profile(profile))
}
