package queue

import (
	"encoding/json"
	"slices"
	"strings"
	"text/template"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/team"
)

// jobTemplate writes each value as JSON, which YAML reads as it stands, so that users' text stays text.
var jobTemplate = template.Must(template.New("").Funcs(template.FuncMap{"json": func(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}}).Parse(`apiVersion: batch/v1
kind: Job
metadata:
  name: example
  namespace: {{json .Team}}
  labels:
    ` + team.QueueLabel + `: ` + team.Queue + `
spec:
  backoffLimit: 2
  template:
    metadata:
      annotations:
        cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      nodeSelector: {{json .Selector}}
      tolerations: {{json .Tolerations}}
      containers:
        - name: main
          image: ` + catalog.PyTorch + `
          command: [python, -c, "import torch; print(torch.ones(3, device='cuda').sum())"]
          resources:
            limits: {nvidia.com/gpu: 1}
          volumeMounts:
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 8Gi}}
`))

// manifest is a Job for one GPU of a pool in which the team has a guarantee, or else of the first pool.
func manifest(name string, t gpu.Team, target gpu.Target) (string, error) {
	var nodes gpu.Nodes
	if pools := wholeCardsFirst(target, ordered.Keys(target.Pools)); len(pools) > 0 {
		nodes = target.Pools[pools[max(slices.IndexFunc(pools, func(pool string) bool { return t.GPUs[pool] > 0 }), 0)]]
	}
	var text strings.Builder
	err := jobTemplate.Execute(&text, struct {
		Team        string
		Selector    map[string]string
		Tolerations []pool.Toleration
	}{name, nodes.Selector, pool.Tolerations(nodes)})
	return text.String(), err
}
