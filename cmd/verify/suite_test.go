package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/impl/server"
)

func TestTheSuiteOverHTTP(t *testing.T) {
	const token = "a-token-that-no-output-repeats"
	service, err := server.Listen(server.Config{Address: "127.0.0.1:0", Token: token})
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- service.Serve(ctx) }()
	defer func() { stop(); assert.NoError(t, <-served) }()

	var out strings.Builder
	path := filepath.Join(t.TempDir(), "results.json")
	args := []string{"run-test-suite", "--target", service.URL(), "--header", "Authorization: Bearer " + token, "--output", path}
	require.Equal(t, exitPass, run(t.Context(), args, nil, &out, &out), out.String())
	assert.Contains(t, out.String(), "11 of 11 published cases pass")
	results, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.NotContains(t, out.String()+string(results), token)
}
