package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatIsPublishedNamesRules(t *testing.T) {
	for _, id := range publishedWhole {
		require.NotNil(t, Lookup(id), id)
		assert.Equal(t, "published", Lookup(id).Origin())
	}
	for id, part := range publishedParts {
		require.NotNil(t, Lookup(id), id)
		assert.Equal(t, "completion", Lookup(id).Origin(), id)
		assert.Equal(t, part, Lookup(id).PublishedPart)
	}
}
