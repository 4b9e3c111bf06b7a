//go:build sandbox

package tests

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/tests/harness"
)

const faultedStack = `
  gpukube:gpuPools:
    main: {gpuType: L4, maxNodes: 2}
`

// refuseTheOperator fails a Helm install after it has made other objects, as a timeout does.
const refuseTheOperator = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: refuse-operator}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
  validations: [{expression: "object.metadata.name != 'gpu-operator'", message: the operator is refused}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: refuse-operator}
spec: {policyName: refuse-operator, validationActions: [Deny]}
`

func TestEachFailedUpdateIsCompletedByTheNext(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	stack := harness.NewStack(t, dayTwoClouds["eks"]+faultedStack)

	harness.Fault(t, "pool-quota", "system")
	_, err := stack.TryUp()
	require.ErrorContains(t, err, "quota exceeded")

	harness.Apply(t, refuseTheOperator)
	harness.Eventually(t, func() error {
		if _, err := harness.TryKubectl(t, "create", "deployment", "gpu-operator", "--image=none", "--dry-run=server"); err == nil {
			return errors.New("the policy is not in force")
		}
		return nil
	})
	_, err = stack.TryUp()
	require.ErrorContains(t, err, "the operator is refused")
	require.Equal(t, []string{"failed"}, operatorRevisions(t))

	harness.Kubectl(t, "delete", "validatingadmissionpolicybinding", "refuse-operator")
	harness.SetPods(t, "fail", "app.kubernetes.io/name=gpukube-sample")
	up, err := stack.TryUp()
	require.ErrorContains(t, err, "gpukube-sample")
	require.Contains(t, operatorRevisions(t), "deployed", up.Output)

	harness.ClearFaults(t)
	stack.Up()
	assertOneOfEverything(t, stack, "system", "main")
	stack.ExpectNoChanges()

	deleteClusterByHand(t, stack, "eks")
	stack.Destroy()
	assert.Empty(t, harness.CloudResources(t))
}

func TestAnUpdateKilledInHelmIsCompletedByTheNext(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	stack := harness.NewStack(t, dayTwoClouds["gke"]+faultedStack)
	killAt := func(status string, also func() error) {
		stack.KillUp(func() error {
			if revisions := operatorRevisions(t); !strings.Contains(strings.Join(revisions, " "), status) {
				return fmt.Errorf("the operator's revisions are %q", revisions)
			}
			return also()
		})
		harness.ClearFaults(t)
		_, err := stack.TryUp()
		require.ErrorContains(t, err, "locked")
		stack.Pulumi("cancel", "--yes")
		assert.Contains(t, stack.Up().Output, "resuming the interrupted install or upgrade of gpu-operator")
		assertOneOfEverything(t, stack, "system", "main")
	}

	harness.Fault(t, "pool-quota", "system")
	_, err := stack.TryUp()
	require.ErrorContains(t, err, "quota exceeded")

	harness.SetPods(t, "unready", "gpu-operator/")
	killAt("pending-install", func() error {
		// A cloud resource whose creation is killed is not taken over.
		if len(stack.State().All("NodePool", "main")) == 0 {
			return errors.New("the GPU pool is not in the state")
		}
		_, err := harness.TryKubectl(t, "get", "deployment", "gpu-operator", "--namespace=gpu-operator")
		return err
	})

	stack.Set("operator.version", "v26.7.0")
	harness.SetPods(t, "unready", "gpu-operator/")
	killAt("pending-upgrade", func() error { return nil })
	assert.Equal(t, "v26.7.0", stack.State().One("Release", "operator").Outputs.Text("version"))

	stack.Refresh("--clear-pending-creates")
	assert.NotContains(t, stack.State().Raw, "pending_operations")
	stack.ExpectNoChanges()

	deleteClusterByHand(t, stack, "gke")
	stack.Destroy()
	assert.Empty(t, harness.CloudResources(t))
}

// operatorRevisions returns the status of each revision that Helm keeps of the operator.
func operatorRevisions(t *testing.T) []string {
	t.Helper()
	var statuses []string
	for _, record := range harness.List[corev1.Secret](t, "secrets", "gpu-operator", "owner=helm") {
		statuses = append(statuses, record.Labels["status"])
	}
	return statuses
}

// assertOneOfEverything checks that the cloud has one cluster with these pools, one operator and one sample that passed.
func assertOneOfEverything(t *testing.T, stack *harness.Stack, pools ...string) {
	t.Helper()
	var inCloud, inState []string
	for _, r := range harness.CloudResources(t) {
		inCloud = append(inCloud, r.Type+" "+r.ID)
	}
	state := stack.State()
	for _, r := range state.Resources {
		if strings.HasPrefix(r.Type, "gcp:") || strings.HasPrefix(r.Type, "aws:") {
			inState = append(inState, r.Type+" "+r.ID)
		}
	}
	assert.ElementsMatch(t, inState, inCloud)
	assert.Len(t, append(state.All("NodePool", ""), state.All("NodeGroup", "")...), len(pools))
	for _, pool := range pools {
		assert.NotEmpty(t, harness.Nodes(t, "gpukube/pool="+pool), pool)
	}
	revisions := strings.Join(operatorRevisions(t), " ")
	assert.Equal(t, 1, strings.Count(revisions, "deployed"), revisions)
	assert.NotContains(t, revisions, "pending")
	samples := harness.List[batchv1.Job](t, "jobs", "", "app.kubernetes.io/name=gpukube-sample")
	require.Len(t, samples, 1)
	assert.EqualValues(t, 1, samples[0].Status.Succeeded)
}
