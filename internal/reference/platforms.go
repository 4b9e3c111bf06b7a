package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpukube/gpukube/internal/catalog"
)

// row is a fact, and its value on each platform.
type row struct {
	Name  string
	Cells []string
}

func platformsPage() (string, error) {
	across := func(name string, cell func(catalog.Platform) string) row {
		return row{capital(name), each(catalog.Platforms, func(p catalog.Platform) string { return cmp.Or(cell(p), "-") })}
	}
	has := func(name string, can func(catalog.Platform) bool) row {
		return across(name, func(p catalog.Platform) string { return map[bool]string{true: "yes"}[can(p)] })
	}
	var features []row
	for _, feature := range catalog.Features {
		features = append(features, has(string(feature), func(p catalog.Platform) bool { return p.Can(feature) }))
	}
	for _, capacity := range capacities() {
		features = append(features, has(fmt.Sprintf("capacity `%s`", capacity), func(p catalog.Platform) bool { return slices.Contains(p.Capacities, capacity) }))
	}
	// These need only Kubernetes, so the catalog has no row for them.
	for _, name := range []string{"time slices and MIG", "teams", "jobs on several nodes"} {
		features = append(features, has(name, func(catalog.Platform) bool { return true }))
	}
	return render("platforms.md.tmpl", struct {
		Date, Kubernetes   string
		Titles             []string
		Features, Defaults []row
	}{
		catalog.Date, catalog.DefaultKubernetes, each(catalog.Platforms, func(p catalog.Platform) string { return capital(p.Title) }), features,
		[]row{
			across("Kubernetes", func(p catalog.Platform) string { return strings.Join(each(p.Versions, versionName), ", ") }),
			across("system machine", func(p catalog.Platform) string { return p.SystemMachine }),
			across("disk type", func(p catalog.Platform) string { return p.DiskType }),
			across("longest wait for a new node", func(p catalog.Platform) string { return fmt.Sprintf("%.0f min", p.ColdNode.Minutes()) }),
		},
	})
}

func versionName(v catalog.Version) string {
	switch {
	case v.Extended:
		return v.Minor + " (extended)"
	case v.Ends != "":
		return v.Minor + " (until " + v.Ends + ")"
	}
	return v.Minor
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
