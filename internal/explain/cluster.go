package explain

import "strings"

// wholeCluster covers a cluster that is created, replaced or deleted.
func wholeCluster(s subject, r *resource) []Change {
	if r.action == Create {
		return s.plainly(r)
	}
	return s.says(Data, "%s: every node and pod stops, every Kubernetes object is lost, and disks lose their claims.", r.happens())
}

func unprotected(r *resource) []Change {
	s := r.subject()
	if strings.Contains(r.urn, ":Cluster$"+r.token+"::") {
		s = subject{kindCluster, r.name}
	}
	return s.says(Caution, "loses its deletion protection.")
}

func accessChanges(s subject) []Change {
	return s.says(Caution, "changes who can reach its API server; keep the machine that runs Pulumi among them.")
}
