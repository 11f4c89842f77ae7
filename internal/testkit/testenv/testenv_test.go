package testenv

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMissingToolIsAnErrorOnlyIfToolsAreRequired(t *testing.T) {
	t.Setenv("DEALVERIFY_REQUIRE_TOOLS", "")
	path, err := Find("no-such-tool")
	assert.NoError(t, err)
	assert.Empty(t, path)

	t.Setenv("DEALVERIFY_REQUIRE_TOOLS", "1")
	_, err = Find("no-such-tool")
	assert.ErrorContains(t, err, "no-such-tool is not on the PATH")
	assert.NotEmpty(t, Tool(t, "no-such-tool", "go"))
}
