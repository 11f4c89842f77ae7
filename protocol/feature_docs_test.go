package protocol_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/protocol"
)

func TestTheManualListsEveryFeature(t *testing.T) {
	page, err := os.ReadFile("../docs/adapter.md")
	require.NoError(t, err)
	for _, feature := range protocol.Features() {
		assert.Regexp(t, "(?m)^\\|[^|]*`"+string(feature)+"`", string(page))
	}
}
