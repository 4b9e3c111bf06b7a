package stackconfig

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func decodeText(text string) (Stack, error) {
	stack, problems := Decode(Parse([]byte(text), nil))
	return stack, problems.Err()
}

func TestWhatOnlyTheFileShowsIsReported(t *testing.T) {
	for text, message := range map[string]string{
		"config:\n\tgpukube:cloud: gke":                                     "look for tabs, non-breaking spaces",
		"config:\n  cloud: gke\n  cloud: eks":                               `"cloud" already defined`,
		"gpukube:cloud: gke":                                                "gpukube:cloud: Pulumi ignores this key on line 1",
		"config:\n  jobs: {a: {env: {MODE: 0755}}}":                         "jobs.a.env.MODE: YAML reads 0755 on line 2 as 493; put it in quotes",
		"config:\n  jobs: {a: {args: [--lr, 1.0]}}":                         "jobs.a.args[1]: YAML reads 1.0 on line 2 as 1",
		"config:\n  jobs: [{name: a, env: [{name: A, value: True}]}]":       "YAML reads True on line 2 as true",
		"config:\n  gpuPools: {a: {maxNodes: 010}}":                         "gpuPools.a.maxNodes: YAML reads 010 on line 2 as 8",
		"config:\n  gpuPools: {a: {maxNodes:2}}":                            "put a space after the colon",
		"config:\n  jobs: {a: {args: [--token, {secure: c2VjcmV0}]}}":       "jobs.a.args[1]: is a secret, but would reach a pod spec",
		"config:\n  services: {a: {image: {secure: c2VjcmV0}}}":             "services.a.image: is a secret",
		"config:\n  services: {a: {nodeSelector: {a: {secure: c2Vj}}}}":     "services.a.nodeSelector.a: is a secret",
		"config:\n  gpukube:gpuPools: '{main: {gpuType: L4, maxNodes: 2}}'": "gpuPools: is text that only looks like an object",
	} {
		_, err := decodeText(text)
		assert.ErrorContains(t, err, message, text)
	}
}

func TestSecretsAreReadWithoutAPassphrase(t *testing.T) {
	stack, err := decodeText(`
encryptionsalt: v1:abc
config:
  gpukube:jobs: {a: {env: {TOKEN: {secure: c2VjcmV0}}}}
  gpukube:services: {a: {env: {PLAIN: x}}}
  gpukube:registries: {ghcr.io: {username: me, password: {secure: c2VjcmV0}}}
  gpukube:operator: {values: {licence: {secure: c2VjcmV0}}}`)
	require.NoError(t, err)
	assert.True(t, stack.Secret["jobs"])
	assert.False(t, stack.Secret["services"])
}

func TestNoMessageRepeatsAValueThatMayBeSecret(t *testing.T) {
	for _, value := range []string{`{"a": {"env": {"TOKEN": 4242.5}}}`, `{"a": {"env": "TOKEN=4242"}}`, `{"a": {"env": ["TOKEN=4242"]}}`, `{"a": {"env": {"TOKEN": ["4242"]}}}`} {
		_, problems := Decode(Source{Values: map[string]string{"gpukube:jobs": value}})
		require.ErrorContains(t, problems.Err(), "jobs.a.env")
		assert.NotContains(t, problems.Err().Error(), "4242")
	}
}

func TestDurationsTakeDays(t *testing.T) {
	for text, want := range map[string]time.Duration{"90m": 90 * time.Minute, "3d": 72 * time.Hour, "1D12h": 36 * time.Hour} {
		stack, err := decodeText("config:\n  jobs: {a: {timeout: " + text + "}}")
		require.NoError(t, err)
		assert.Equal(t, want, stack.Jobs["a"].Timeout)
	}
}

func TestKeysOfARenamedProjectAndOfItsProjectFileCount(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"Pulumi.yaml":     "name: mine\nruntime: go\nconfig:\n  gpukube:labels: {value: {team: ml}}\n  gpukube:cloud: {value: eks}\n",
		"Pulumi.dev.yaml": "config:\n  gpukube:cloud: gke\n  mine:maxMonthlyUsd: 100\n  mine:theirOwnKey: x\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	source, err := ReadFile(filepath.Join(folder, "Pulumi.dev.yaml"))
	require.NoError(t, err)
	stack, problems := Decode(source)
	assert.Empty(t, problems)
	assert.Equal(t, Config{Cloud: "gke", Labels: map[string]string{"team": "ml"}, MaxMonthlyUSD: new(100.0)}, stack.Config)
}
