package problem

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agext/levenshtein"
)

// Fold drops case and separators, so that max_nodes, max-nodes and maxNodes compare equal.
func Fold[S ~string](name S) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, string(name))
}

// Match finds the choice that a word spells, in whatever case and with whatever separators.
func Match[S ~string](word S, choices []S) (S, bool) {
	folded := Fold(word)
	for _, choice := range choices {
		if Fold(choice) == folded {
			return choice, true
		}
	}
	return word, false
}

// Suggest words the fix for an unknown name: the nearest choice if one is near, or else the choices.
func Suggest[S ~string](word S, choices []S) string {
	if len(choices) == 0 {
		return "there is none to choose from"
	}
	best := slices.MinFunc(choices, func(a, b S) int { return distance(word, a) - distance(word, b) })
	if Near(word, best) {
		return fmt.Sprintf("did you mean %s?", best)
	}
	return "use " + Or(choices)
}

// Near reports whether a word could be a slip for another.
func Near[S ~string](word, other S) bool {
	d := distance(word, other)
	return d <= max(2, utf8.RuneCountInString(string(word))/3) && d < utf8.RuneCountInString(string(word)) && len(word) <= longestWord
}

func distance[S ~string](word, other S) int {
	return levenshtein.Distance(Fold(word[:min(len(word), longestWord)]), Fold(other), nil)
}

const (
	longestWord = 100
	longestList = 24
)

// Or lists alternatives: "a, b or c".
func Or[T any](items []T) string { return join(items, " or ") }

// And lists things: "a, b and c".
func And[T any](items []T) string { return join(items, " and ") }

func join[T any](items []T, last string) string {
	var words []string
	for _, item := range items[:min(len(items), longestList)] {
		words = append(words, fmt.Sprint(item))
	}
	if more := len(items) - longestList; more > 0 {
		words = append(words, fmt.Sprintf("%d more", more))
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + last + words[len(words)-1]
}

// Count words a number of things: "1 node", "2 nodes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
