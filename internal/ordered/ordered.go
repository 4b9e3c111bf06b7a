// Package ordered walks maps by key, so that messages and resources come out the same on every run.
package ordered

import (
	"iter"
	"maps"
	"slices"
)

// Keys lists a map's keys in order.
func Keys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// All yields a map's entries in the order of their keys.
func All[V any](m map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range Keys(m) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}
