package props_test

import (
	"testing"

	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/props"
	"github.com/dealverify/dealverify/protocol"
)

// An engine that has only v0.3, and no pools yet. TestEngine and TestFromAnotherModule run the like.
func ExampleCheck() {
	test := func(t *testing.T) {
		props.Check(t, impl.New,
			props.Versions(protocol.V03),
			props.Profile(protocol.Profile{Omits: []protocol.Feature{protocol.FeaturePool}}))
	}
	_ = test
}
