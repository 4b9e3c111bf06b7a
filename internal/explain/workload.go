package explain

import "slices"

const (
	nameLabel  = "app.kubernetes.io/name"
	sampleName = "gpukube-sample"
)

type metadata struct {
	Name        string            `json:"name"`
	Namespace   string            `json:"namespace"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

// workload names an object as the stack file does, with its namespace where that is not the default.
func (m metadata) workload(kind string, r *resource) subject {
	name := named(m.Labels[nameLabel], m.Name, r.name)
	if visible(m.Namespace) && m.Namespace != "default" {
		name = m.Namespace + "/" + name
	}
	return subject{kind, name}
}

type deploymentInputs struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		Replicas number `json:"replicas"`
		Strategy struct {
			Type          string `json:"type"`
			RollingUpdate struct {
				MaxSurge number `json:"maxSurge"`
			} `json:"rollingUpdate"`
		} `json:"strategy"`
	} `json:"spec"`
}

func (in deploymentInputs) replicas() number {
	if in.Spec.Replicas == (number{}) {
		return number{n: 1, known: true}
	}
	return in.Spec.Replicas
}

func deployment(_ *preview, r *resource) []Change {
	before, after := inputs[deploymentInputs](r)
	s := after.Metadata.workload(kindService, r)
	had, has := before.replicas(), after.replicas()
	switch {
	case r.action == Create, had.known && had.n == 0 && r.action != Update:
		return s.plainly(r)
	case r.action == Delete:
		return s.says(Disruption, "is deleted and stops serving.")
	case r.action == Replace:
		return s.says(Disruption, "%s and is down until its new pods are ready.", r.happens())
	case had.known && had.n == 0:
		return s.plainly(r)
	case has.known && has.n == 0:
		return s.says(Disruption, "is scaled to 0 replicas and stops serving.")
	}

	var changes []Change
	if strategy := after.Spec.Strategy; r.changes("spec.template") {
		noSurge := strategy.RollingUpdate.MaxSurge == number{known: true}
		if strategy.Type == "Recreate" || noSurge && min(had.n, has.n) == 1 {
			changes = s.says(Disruption, "restarts and is down until it is ready again: the old pod must free its GPU before the new one starts.")
		} else {
			changes = s.says(Disruption, "restarts its pods in turn, and keeps serving.")
		}
	}
	if had != has && mayFall(had, has) {
		changes = append(changes, s.says(Disruption, "goes from %s to %s replicas; the others stop.", had, has)...)
	} else if had != has {
		changes = append(changes, s.says(None, "goes from %s to %s replicas.", had, has)...)
	}
	return s.or(r, changes)
}

type jobState struct {
	Metadata metadata `json:"metadata"`
	Status   struct {
		Conditions []condition `json:"conditions"`
	} `json:"status"`
}

type condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

func job(_ *preview, r *resource) []Change {
	_, in := inputs[jobState](r)
	s := in.Metadata.workload(kindJob, r)
	sample := in.Metadata.Labels[nameLabel] == sampleName
	// A Job that has ended stays so, which makes even an old state good for this.
	ended := slices.ContainsFunc(decode[jobState](r.old.Outputs).Status.Conditions, func(c condition) bool {
		return (c.Type == "Complete" || c.Type == "Failed") && c.Status == "True"
	})
	switch {
	case r.action == Create:
		return s.says(None, "is created and runs.")
	case sample && r.action == Replace:
		return s.says(None, "runs again to check the GPU.")
	case sample:
		return s.plainly(r)
	case r.action == Replace && ended:
		return s.says(Caution, "%s: it has ended, and runs again from the start.", r.happens())
	case r.action == Replace:
		return s.says(Disruption, "%s: if it is running it is killed, and it runs again from the start.", r.happens())
	case r.action == Delete && ended:
		return s.says(None, "has ended, and is deleted with its logs.")
	case r.action == Delete:
		return s.says(Disruption, "is deleted; if it is running it is killed.")
	case !ended && r.changes("spec.activeDeadlineSeconds", "spec.suspend", "spec.parallelism", "spec.backoffLimit"):
		return s.says(Disruption, "%s; a running job stops if it is past a new limit.", r.happens())
	}
	return s.plainly(r)
}

// secret covers a workload's Secrets. One that is deleted or auto-named changes the pod too, whose own change tells the effect.
func secret(_ *preview, r *resource) []Change {
	if _, after := inputs[objectInputs](r); r.action == Replace && after.Metadata.Annotations["pulumi.com/autonamed"] == "" {
		return r.subject().says(Caution, "%s; running pods keep the values that they started with.", r.happens())
	}
	return r.subject().plainly(r)
}

type serviceInputs struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		Type      string `json:"type"`
		ClusterIP string `json:"clusterIP"`
	} `json:"spec"`
}

func service(_ *preview, r *resource) []Change {
	before, after := inputs[serviceInputs](r)
	s := after.Metadata.workload(kindService, r)
	switch {
	case after.Spec.ClusterIP == "None": // only names the pods of a job, whose own change tells the effect
		return r.subject().plainly(r)
	case r.action == Create:
		return s.says(None, "gets an address.")
	case r.action == Delete:
		return s.says(Disruption, "loses its address; its clients are cut off.")
	case r.action == Replace, before.Spec.Type != after.Spec.Type && before.Spec.Type == "LoadBalancer":
		return s.says(Disruption, "gets a new address; clients of the old one are cut off.")
	case r.changes("spec.type", "spec.ports", "spec.loadBalancerSourceRanges"),
		after.Spec.Type == "LoadBalancer" && r.changes("metadata.annotations"):
		return s.says(Caution, "changes where, or by whom, it can be reached%s.", because(r.paths))
	}
	return r.subject().plainly(r)
}
