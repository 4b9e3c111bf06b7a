# KWOK keeps its default stages for nodes. Naming a stage for pods turns off its default ones, which
# would start and finish every pod at once; pods.go decides that instead.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: remove-stopped-pod
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: Exists}
      - {key: .status.phase, operator: In, values: [Succeeded, Failed]}
  next:
    delete: true
