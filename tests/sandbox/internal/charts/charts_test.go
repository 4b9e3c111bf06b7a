package charts

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPlaceholderStandsInOnlyForAMissingChart(t *testing.T) {
	const file = "gpu-operator-v26.3.3.tgz"
	given, served := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(given, file), []byte("real"), 0o600))
	made, err := Build(served, given)
	require.NoError(t, err)
	assert.NotContains(t, made, "gpu-operator v26.3.3")
	assert.Contains(t, made, "gpu-operator v26.7.0")
	content, err := os.ReadFile(filepath.Join(served, file))
	require.NoError(t, err)
	assert.Equal(t, "real", string(content))
}
