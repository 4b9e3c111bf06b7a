package team

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/cluster"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/problem"
)

// Member is one of a team's members.
type Member struct {
	Name  string
	Group bool
}

// ParseMember reads NAME, or NAME behind user:, group: or serviceAccount: as IAM writes it.
func ParseMember(text string) Member {
	kind, name, _ := strings.Cut(text, ":")
	switch strings.ToLower(kind) {
	case "group":
		return Member{name, true}
	case "user", "serviceaccount":
		return Member{Name: name}
	}
	return Member{Name: text}
}

// EKSGroup is the Kubernetes group that an access entry puts a team's members in.
func EKSGroup(team string) string { return "gpukube:team:" + team }

var email = regexp.MustCompile(`^[^@\s:]+@[^@\s]+\.[^@\s]+$`)

// CheckMembers reports members whom the platform could not let in.
func CheckMembers(l *problem.List, platform gpu.Platform, teams map[string]gpu.Team) {
	for name, team := range ordered.All(teams) {
		for i, text := range team.Members {
			path, member := fmt.Sprintf("teams.%s.members[%d]", name, i), ParseMember(text)
			switch {
			case platform == gpu.EKS && !cluster.PrincipalARN.MatchString(text):
				l.Errorf(path, "%q is not an IAM role or user; write an ARN such as arn:aws:iam::123456789012:role/%s", text, name)
			case platform == gpu.GKE && !email.MatchString(member.Name):
				l.Errorf(path, "%q is not an account; write an e-mail address, or group: and a group's address", text)
			case member.Name == "" || strings.HasPrefix(member.Name, "system:"):
				l.Errorf(path, "%q is not a person or a group of people; write a user's name, or group: and a group's", text)
			}
		}
	}
}

// CheckGKEGroups reports groups that GKE would not resolve, for lack of the group that lists them all.
func CheckGKEGroups(l *problem.List, securityGroup string, teams map[string]gpu.Team) {
	if securityGroup != "" && !strings.HasPrefix(securityGroup, "gke-security-groups@") {
		l.Errorf("gke.securityGroup", "GKE refuses %q; the address must be gke-security-groups@ and your domain", securityGroup)
	}
	for name, team := range ordered.All(teams) {
		for i, text := range team.Members {
			if ParseMember(text).Group && securityGroup == "" {
				l.Errorf(fmt.Sprintf("teams.%s.members[%d]", name, i), "%s is a group, which GKE knows only through Google Groups for RBAC; set gke.securityGroup, or list the people", text)
			}
		}
	}
}
