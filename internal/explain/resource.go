package explain

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A preview writes these strings in place of a value of any type.
const (
	unknownValue = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
	secretValue  = "[secret]"
)

// resource is one resource that changes.
type resource struct {
	urn, token, name string
	action           Action
	old, new         state
	// paths are the inputs that differ, as dotted paths; forcing are those that force a replacement.
	paths, forcing []string
}

func newResource(s step, action Action) *resource {
	r := &resource{urn: s.URN, action: action, old: s.OldState, new: s.NewState}
	r.token, r.name = splitURN(s.URN)
	if action != Update && action != Replace {
		return r
	}

	reported := slices.Concat(s.DiffReasons, s.ReplaceReasons)
	if len(s.DetailedDiff) > 0 {
		reported = slices.Sorted(maps.Keys(s.DetailedDiff))
	}
	// The provider says what it will change, at times only by top-level name. The inputs say where exactly.
	differing := differences("", decode[any](s.OldState.Inputs), decode[any](s.NewState.Inputs))
	if len(reported) == 0 {
		r.paths = differing
	}
	for _, path := range reported {
		r.paths = append(r.paths, refine(dotted(path), differing)...)
	}
	for _, path := range s.ReplaceReasons {
		r.forcing = append(r.forcing, refine(dotted(path), r.paths)...)
	}
	return r
}

var brackets = strings.NewReplacer(`["`, ".", `"]`, "", "[", ".", "]", "")

// dotted turns the property path taints[0]["key"] into taints.0.key.
func dotted(path string) string { return strings.TrimPrefix(brackets.Replace(path), ".") }

func under(path, parent string) bool { return path == parent || strings.HasPrefix(path, parent+".") }

// refine returns the paths that lie under parent, or parent where none does.
func refine(parent string, paths []string) []string {
	found := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !under(path, parent) })
	if len(found) == 0 {
		return []string{parent}
	}
	return found
}

// differences lists the paths at which two JSON values differ. An object that comes or goes counts by its members.
func differences(path string, before, after any) []string {
	b, wasObject := before.(map[string]any)
	a, isObject := after.(map[string]any)
	if before != nil && !wasObject || after != nil && !isObject {
		if reflect.DeepEqual(before, after) {
			return nil
		}
		return []string{path}
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(b)), maps.Keys(a))
	slices.Sort(keys)
	var paths []string
	for _, key := range slices.Compact(keys) {
		if !strings.HasPrefix(key, "__") { // providers' own bookkeeping
			paths = append(paths, differences(strings.TrimPrefix(path+"."+key, "."), b[key], a[key])...)
		}
	}
	return paths
}

// changed returns those of the inputs that change. An input counts where the object around it is unknown or secret.
func (r *resource) changed(inputs ...string) []string {
	return slices.DeleteFunc(slices.Clone(inputs), func(input string) bool {
		return !slices.ContainsFunc(r.paths, func(path string) bool { return under(path, input) || under(input, path) })
	})
}

func (r *resource) changes(inputs ...string) bool { return len(r.changed(inputs...)) > 0 }

func (r *resource) goes() bool { return r.action == Delete || r.action == Replace }

// happens states the action and the inputs behind it.
func (r *resource) happens() string {
	switch r.action {
	case Create:
		return "is created"
	case Delete:
		return "is deleted"
	case Replace:
		return "is replaced" + because(r.forcing)
	default:
		return "is updated" + because(r.paths)
	}
}

// because names inputs by their first two levels; deeper ones hold the user's own keys.
func because(paths []string) string {
	var names []string
	for _, path := range paths {
		parts := strings.SplitN(path, ".", 3)
		name := parts[0]
		if len(parts) > 1 && !slices.Contains([]string{"data", "stringData", "labels", "tags", "tagsAll", "resourceLabels"}, name) {
			if _, err := strconv.Atoi(parts[1]); err != nil {
				name += "." + parts[1]
			}
		}
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " (" + list(names) + ")"
}

// subject names a resource that the stack file does not, by its type and logical name.
func (r *resource) subject() subject {
	kind := r.token[strings.LastIndex(r.token, ":")+1:]
	if strings.HasPrefix(r.token, "pulumi:providers:") {
		kind += " provider"
	}
	return subject{kindResource, fmt.Sprintf("%s (%s)", r.name, kind)}
}

// decode fills in what fits T. A member that is unknown or secret is a string whatever its type, and stays zero.
func decode[T any](raw json.RawMessage) T {
	var value T
	_ = json.Unmarshal(raw, &value)
	return value
}

// inputs returns the inputs before and after. A resource that is created or deleted has the same on both sides.
func inputs[T any](r *resource) (before, after T) {
	switch r.action {
	case Create:
		after = decode[T](r.new.Inputs)
		return after, after
	case Delete:
		before = decode[T](r.old.Inputs)
		return before, before
	default:
		return decode[T](r.old.Inputs), decode[T](r.new.Inputs)
	}
}

// number is an integer input that may be left out, unknown or secret.
type number struct {
	n     int
	known bool
	// hidden is set for a value that is unknown or secret, as opposed to left out.
	hidden bool
}

func (v *number) UnmarshalJSON(data []byte) error {
	n, err := strconv.Atoi(string(data))
	*v = number{n: n, known: err == nil, hidden: data[0] == '"'}
	return nil
}

func (v number) String() string {
	switch {
	case v.known:
		return strconv.Itoa(v.n)
	case v.hidden:
		return "a number that the preview does not show"
	default:
		return "unset"
	}
}

// mayFall reports whether after is, or may turn out to be, below before.
func mayFall(before, after number) bool {
	return after.hidden || after.known && (before.hidden || after.n < before.n)
}

func visible(s string) bool { return s != "" && s != unknownValue && s != secretValue }

// named returns the first of the names that the preview shows.
func named(names ...string) string {
	if i := slices.IndexFunc(names, visible); i >= 0 {
		return names[i]
	}
	return ""
}

// fromTo words a change of a version, as far as the preview shows it.
func fromTo(before, after string) string {
	switch {
	case !visible(after):
		return ""
	case !visible(before) || before == after:
		return " to " + after
	default:
		return " from " + before + " to " + after
	}
}

// printable keeps a name from the preview on one line and free of terminal escapes.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, s)
}
