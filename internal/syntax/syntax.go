// Package syntax checks the names, labels and ranges that Kubernetes or a cloud would refuse.
package syntax

import (
	"net/netip"
	"regexp"
	"strings"

	"github.com/gpukube/gpukube/internal/problem"
)

var (
	name      = regexp.MustCompile(`^[a-z]([a-z0-9-]*[a-z0-9])?$`)
	subdomain = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$`)
	labelPart = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?$`)
	other     = regexp.MustCompile(`[^a-z0-9]+`)
)

// Name checks a name that becomes part of cloud and Kubernetes names.
func Name(l *problem.List, path, text string, longest int) bool {
	if name.MatchString(text) && len(text) <= longest {
		return true
	}
	l.Errorf(path, "%q is not a usable name; use up to %d lower-case letters, digits and inner hyphens, starting with a letter, such as %s",
		text, longest, Slug(text, longest))
	return false
}

// Slug turns any text into something that Name accepts.
func Slug(text string, longest int) string {
	slug := strings.Trim(other.ReplaceAllString(strings.ToLower(text), "-"), "-")
	if slug == "" || slug[0] < 'a' {
		slug = "x" + slug
	}
	return strings.TrimRight(slug[:min(len(slug), max(longest, 1))], "-")
}

// Object checks the name of a Kubernetes object that the user made.
func Object(l *problem.List, path, text string) {
	if !subdomain.MatchString(text) || len(text) > 253 {
		l.Errorf(path, "%q is not a Kubernetes name; use lower-case letters, digits, hyphens and dots", text)
	}
}

// Namespace checks the name of a namespace, where one is given.
func Namespace(l *problem.List, path, text string) {
	if text != "" && (!subdomain.MatchString(text) || strings.Contains(text, ".") || len(text) > 63) {
		l.Errorf(path, "%q is not a namespace's name; use up to 63 lower-case letters, digits and inner hyphens", text)
	}
}

// Account checks a service account, written as namespace/name.
func Account(l *problem.List, path, text string) {
	namespace, name, _ := strings.Cut(text, "/")
	if !subdomain.MatchString(namespace) || !subdomain.MatchString(name) {
		l.Errorf(path, "%q is not a service account; write namespace/name", text)
	}
}

// Label checks the key and the value of a label or a taint.
func Label(l *problem.List, path, key, value string) bool {
	before := len(*l)
	domain, part, hasDomain := strings.Cut(key, "/")
	if !hasDomain {
		part = domain
	}
	if !labelPart.MatchString(part) || hasDomain && (!subdomain.MatchString(domain) || len(domain) > 253) {
		l.Errorf(path, "%q is not a valid key; use up to 63 letters, digits and inner . _ -, after an optional domain and slash", key)
	}
	if value != "" && !labelPart.MatchString(value) {
		l.Errorf(path, "%q is not a valid value; use up to 63 letters, digits and inner . _ -", value)
	}
	return len(*l) == before
}

// InDomain reports whether a label's key lies in a domain, or in one below it.
func InDomain(key, domain string) bool {
	prefix, _, ok := strings.Cut(key, "/")
	return ok && (prefix == domain || strings.HasSuffix(prefix, "."+domain))
}

// CIDR checks an IPv4 range.
func CIDR(l *problem.List, path, text string) (netip.Prefix, bool) {
	prefix, err := netip.ParsePrefix(text)
	address, notAddress := netip.ParseAddr(text)
	switch {
	case notAddress == nil && address.Is4():
		l.Errorf(path, "%s is an address, not a range; write %s/32", text, text)
	case err != nil || !prefix.Addr().Is4():
		l.Errorf(path, "%q is not an IPv4 range; write one such as 203.0.113.0/24", text)
	case prefix != prefix.Masked():
		l.Errorf(path, "%s has host bits set; write %s for the range, or %s/32 for the one address", text, prefix.Masked(), prefix.Addr())
	default:
		return prefix, true
	}
	return netip.Prefix{}, false
}
