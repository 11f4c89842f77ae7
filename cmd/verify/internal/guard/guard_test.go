package guard_test

import (
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/cmd/verify/internal/guard"
)

func TestEachFileOfARepeatedFlagIsSpared(t *testing.T) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.StringArray("known", nil, "")
	flags.String("output", "", "")
	require.NoError(t, flags.Parse([]string{"--known=a.json", "--known=b.json", "--output=b.json"}))
	assert.EqualError(t, guard.Outputs(flags, nil), "--output would overwrite b.json, the file of --known")
}
