package reference

import (
	"regexp"
	"strings"
	"unicode"
)

// anyCase is a pattern for any of some names in any letter case, with or without separators between their
// words. JSON Schema's patterns have no flag for case.
func anyCase(names ...string) string {
	return "(" + strings.Join(each(names, func(name string) string {
		var pattern strings.Builder
		for _, r := range wordBreak.ReplaceAllString(name, "$1-$2") {
			switch {
			case r == '-':
				pattern.WriteString("[-_ ]?")
			case unicode.IsLetter(r):
				pattern.WriteString("[" + string(unicode.ToUpper(r)) + string(unicode.ToLower(r)) + "]")
			default:
				pattern.WriteString(regexp.QuoteMeta(string(r)))
			}
		}
		return pattern.String()
	}), "|") + ")"
}

var wordBreak = regexp.MustCompile(`([a-z])([A-Z])`)

func exactly(pattern string) string { return "^" + pattern + "$" }
