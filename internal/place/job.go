package place

import (
	"time"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/problem"
)

// DefaultRetries is the number of times that a failed job starts again.
const DefaultRetries = 2

// Job is a workload that runs to its end.
type Job struct {
	Pod
	Nodes   int
	Retries *int
	Timeout time.Duration
}

// NodeCount is the number of pods, each on a node of its own.
func (j Job) NodeCount() int { return max(j.Nodes, 1) }

// RetryCount is Retries or its default.
func (j Job) RetryCount() int {
	if j.Retries == nil {
		return DefaultRetries
	}
	return *j.Retries
}

// Place checks the job and finds its pools.
func (j Job) Place(l *problem.List, target gpu.Target) Placement {
	const mostRetries = 1000
	if j.Nodes < 0 || j.Nodes > mostPods {
		l.Errorf(j.Path+".nodes", "%d is out of range; use 1 to %d", j.Nodes, mostPods)
		j.Nodes = 1
	}
	if retries := j.RetryCount(); retries < 0 || retries > mostRetries {
		l.Errorf(j.Path+".retries", "%d is out of range; use 0 to %d", retries, mostRetries)
	}
	if j.Timeout != 0 && j.Timeout < time.Second {
		l.Errorf(j.Path+".timeout", "%s is less than a second; write a time such as 90m or 12h", j.Timeout)
	}
	j.refuseSharedDisks(l, "nodes", j.Nodes)
	return place(l, target, j.Pod, shape{nodes: j.NodeCount()})
}
