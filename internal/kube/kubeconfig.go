package kube

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"gopkg.in/yaml.v3"

	"github.com/gpukube/gpukube/internal/problem"
)

type kubeconfig struct {
	APIVersion     string         `yaml:"apiVersion"`
	Kind           string         `yaml:"kind"`
	CurrentContext string         `yaml:"current-context"`
	Clusters       []namedCluster `yaml:"clusters"`
	Contexts       []namedContext `yaml:"contexts"`
	Users          []namedUser    `yaml:"users"`
}

type namedCluster struct {
	Name    string `yaml:"name"`
	Cluster struct {
		Server    string `yaml:"server"`
		Authority string `yaml:"certificate-authority-data"`
	} `yaml:"cluster"`
}

type namedContext struct {
	Name    string `yaml:"name"`
	Context struct {
		Cluster string `yaml:"cluster"`
		User    string `yaml:"user"`
	} `yaml:"context"`
}

type namedUser struct {
	Name string `yaml:"name"`
	User struct {
		Exec Exec `yaml:"exec"`
	} `yaml:"user"`
}

// Exec is a program that prints a short-lived token, so that a kubeconfig holds none.
type Exec struct {
	APIVersion         string   `yaml:"apiVersion"`
	Command            string   `yaml:"command"`
	Args               []string `yaml:"args,omitempty"`
	InstallHint        string   `yaml:"installHint"`
	ProvideClusterInfo bool     `yaml:"provideClusterInfo,omitempty"`
}

// Kubeconfig writes a secret kubeconfig for one cluster. exec is given the cluster's name.
func Kubeconfig(name, server, authority pulumi.StringInput, exec func(name string) Exec) pulumi.StringOutput {
	text := pulumi.StringArray{name, server, authority}.ToStringArrayOutput().ApplyT(func(parts []string) (string, error) {
		name := parts[0]
		cluster, context, user := namedCluster{Name: name}, namedContext{Name: name}, namedUser{Name: name}
		cluster.Cluster.Server, cluster.Cluster.Authority = parts[1], parts[2]
		context.Context.Cluster, context.Context.User = name, name
		user.User.Exec = exec(name)
		user.User.Exec.APIVersion = "client.authentication.k8s.io/v1beta1"
		text, err := yaml.Marshal(kubeconfig{"v1", "Config", name, []namedCluster{cluster}, []namedContext{context}, []namedUser{user}})
		return string(text), err
	})
	return Secret(text.(pulumi.StringOutput))
}

// Secret marks a text as secret.
func Secret(text pulumi.StringInput) pulumi.StringOutput {
	return pulumi.ToSecret(text).(pulumi.StringOutput)
}

// Find looks a context up in kubeconfigs, of which the first to define a name wins, as with kubectl. An
// empty name is the current context. It returns the name and the address of the context's cluster.
func Find(context string, texts ...string) (name, server string, err error) {
	var all kubeconfig
	for _, text := range texts {
		var one kubeconfig
		// The parser's message is left out, since it may quote a credential.
		if yaml.Unmarshal([]byte(text), &one) != nil {
			return "", "", errors.New("this is not a kubeconfig; check it with kubectl config view")
		}
		context = cmp.Or(context, one.CurrentContext)
		all.Clusters, all.Contexts = append(all.Clusters, one.Clusters...), append(all.Contexts, one.Contexts...)
	}
	var names []string
	for _, c := range all.Contexts {
		names = append(names, c.Name)
	}
	i := slices.Index(names, context)
	if i < 0 {
		return "", "", fmt.Errorf("the kubeconfig has no context %q; %s", context, problem.Suggest(context, names))
	}
	name = all.Contexts[i].Context.Cluster
	j := slices.IndexFunc(all.Clusters, func(c namedCluster) bool { return c.Name == name })
	if j < 0 {
		return "", "", fmt.Errorf("context %q names the cluster %q, which the kubeconfig lacks; add it", context, name)
	}
	return name, all.Clusters[j].Cluster.Server, nil
}

// ServerOf is the address in a kubeconfig, which is no secret even where the kubeconfig is.
func ServerOf(kubeconfig pulumi.StringOutput) pulumi.StringOutput {
	return pulumi.Unsecret(kubeconfig.ApplyT(func(text string) (string, error) {
		_, server, err := Find("", text)
		return server, err
	})).(pulumi.StringOutput)
}

// IsText tells a kubeconfig's text, in YAML or JSON, from its path.
func IsText(kubeconfig string) bool { return strings.ContainsAny(strings.TrimSpace(kubeconfig), "\n{") }
