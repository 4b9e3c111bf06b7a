package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/cost"
	"github.com/gpukube/gpukube/internal/plan"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
)

func planText(p *plan.Plan, colours palette) string {
	var sections []string
	// Only a ceiling above the limit leaves a whole plan to show beside its error.
	if !slices.ContainsFunc(p.Problems, func(f problem.Problem) bool { return f.Severity == problem.Error && f.Path != "maxMonthlyUsd" }) {
		sections = append(sections, colours.bold(headline(p)), poolTable(p).text(colours), workloadTable(p).text(colours), p.Cost.String(), quotaTable(p).text(colours))
	}
	sections = append(sections, problemsText(p.Problems, colours))
	return strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n\n") + "\n"
}

func headline(p *plan.Plan) string {
	if p.Cloud == plan.Existing {
		return "An existing cluster (" + string(p.Target.Platform) + ")"
	}
	return fmt.Sprintf("%s in %s, by the catalog of %s", p.Cluster.Platform.Title, cmp.Or(p.Cluster.Zone, p.Cluster.Region), catalog.Date)
}

func poolTable(p *plan.Plan) table {
	t := table{{"POOL", "GPUS PER NODE", "MACHINE", "NODES", "CAPACITY", "PER HOUR", "ZONES"}}
	for _, each := range p.Cluster.All() {
		cards, price := strings.TrimPrefix(fmt.Sprintf("%d x %s", each.GPUsPerNode, each.GPUType), "0 x "), ""
		if each.Name != pool.System {
			price = hourly(cost.SliceHour(p.Cluster.Site, each), map[bool]string{true: " a slice", false: " a GPU"}[each.Shared()])
		}
		if each.Shared() {
			cards += fmt.Sprintf(" as %d slices (%s)", each.Slots(), cmp.Or(each.Sharing.MIG, "time"))
		}
		nodes := ""
		if each.MaxNodes > 0 {
			nodes = fmt.Sprintf("%d-%d", each.MinNodes, each.MaxNodes)
		}
		t = append(t, []string{each.Name, cards, each.MachineType, nodes, string(each.Capacity), price, strings.Join(each.Zones, " ")})
	}
	return t
}

func hourly(price catalog.USD, per string) string {
	if !price.Known() {
		return price.String()
	}
	return price.String() + per
}

func workloadTable(p *plan.Plan) table {
	t := table{{"WORKLOAD", "KIND", "PODS", "GPUS EACH", "POOLS"}}
	for _, w := range p.Workloads {
		t = append(t, []string{w.Pod.Name, w.Kind, fmt.Sprint(w.Pods), fmt.Sprint(w.Size.GPUs), cmp.Or(strings.Join(w.Pools, " "), "any node that fits")})
	}
	return t
}

func quotaTable(p *plan.Plan) table {
	t := table{{"QUOTA", "WHERE", "NEEDED"}}
	for _, q := range p.Quotas {
		t = append(t, []string{q.Title(), q.Where(), q.Amount()})
	}
	return t
}

// problemsText puts the errors last, where the eye falls.
func problemsText(problems problem.List, colours palette) string {
	var lines []string
	for _, kind := range []struct {
		severity problem.Severity
		paint    func(string) string
	}{{problem.Notice, colours.bold}, {problem.Warning, colours.warn}, {problem.Error, colours.bad}} {
		for _, p := range problems {
			if p.Severity == kind.severity {
				lines = append(lines, kind.paint(string(p.Severity)+":")+" "+p.String())
			}
		}
	}
	if !problems.Failed() {
		lines = append(lines, colours.good("No errors."))
	}
	return strings.Join(lines, "\n")
}
