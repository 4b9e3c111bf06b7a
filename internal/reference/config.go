package reference

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/gpukube/gpukube/internal/plan"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/stackconfig"
)

// table lists the keys of one struct, and the paths at which that struct stands.
type table struct {
	Paths []string
	Keys  []key
}

func configPage(config []key, outputs []output) (string, error) {
	providers, err := providerKeys()
	if err != nil {
		return "", err
	}
	return render("config.md.tmpl", struct {
		Providers, Top                []key
		Tables                        []table
		Outputs                       []output
		MaxPools, MaxWorkloads, MaxMB int
	}{providers, config, addTables(nil, "", config), outputs, pool.MaxPools, plan.MaxWorkloads, stackconfig.MaxBytes >> 20})
}

// addTables adds the blocks below some keys. A struct that several blocks embed gets one table.
func addTables(tables []table, prefix string, keys []key) []table {
	for _, k := range keys {
		path := prefix + k.Name + map[reflect.Kind]string{reflect.Map: ".NAME", reflect.Slice: "[]"}[k.kind.Kind()]
		for rest := k.block; len(rest) > 0; {
			owner := rest[0].owner
			own := slices.DeleteFunc(slices.Clone(rest), func(other key) bool { return other.owner != owner })
			if i := slices.IndexFunc(tables, func(t table) bool { return t.Keys[0].owner == owner }); i >= 0 {
				tables[i].Paths = append(tables[i].Paths, path)
			} else {
				tables = append(tables, table{[]string{path}, own})
			}
			rest = rest[len(own):]
		}
		tables = addTables(tables, path+".", k.block)
	}
	return tables
}

// Type names what a key takes.
func (k key) Type() string { return typeName(k.kind) }

func typeName(kind reflect.Type) string {
	switch kind {
	case reflect.TypeFor[stackconfig.Sensitive]():
		return "text or secret"
	case reflect.TypeFor[stackconfig.Quantity]():
		return "quantity"
	case reflect.TypeFor[stackconfig.Token]():
		return "any value"
	case reflect.TypeFor[stackconfig.HelmValues]():
		return "map"
	case reflect.TypeFor[time.Duration]():
		return "duration"
	}
	switch kind.Kind() {
	case reflect.Map:
		return "map of " + entriesName(kind.Elem())
	case reflect.Slice:
		return "list of " + entriesName(kind.Elem())
	}
	return map[reflect.Kind]string{
		reflect.Struct: "block", reflect.String: "text", reflect.Int: "integer", reflect.Float64: "number", reflect.Bool: "boolean",
	}[kind.Kind()]
}

func entriesName(kind reflect.Type) string {
	return strings.NewReplacer("block", "blocks", "integer", "integers", "secret", "secrets").Replace(typeName(kind))
}
