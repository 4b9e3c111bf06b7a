package workload

import (
	"encoding/json"

	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/problem"
)

// Registry holds the credentials for a private registry. They are kept secret.
type Registry struct {
	// Host is the start of the images' names, such as ghcr.io or docker.io.
	Host               string
	Username, Password pulumi.StringInput
}

func (r *Registry) check(l *problem.List, path string) {
	if r != nil && (r.Host == "" || r.Username == nil || r.Password == nil) {
		l.Errorf(path, "needs a host, a username and a password; give all three")
	}
}

type dockerLogin struct {
	Username string `json:"username"`
	Password string `json:"password"`
	// Auth is both again; encoding/json writes bytes in base64, as Docker wants them.
	Auth []byte `json:"auth"`
}

func (r *Registry) dockerConfig() pulumi.StringOutput {
	host := place.RegistryHost(r.Host)
	if host == place.DockerHub {
		host = "https://index.docker.io/v1/"
	}
	return pulumi.StringArray{r.Username, r.Password}.ToStringArrayOutput().ApplyT(func(login []string) (string, error) {
		text, err := json.Marshal(map[string]map[string]dockerLogin{"auths": {host: {login[0], login[1], []byte(login[0] + ":" + login[1])}}})
		return string(text), err
	}).(pulumi.StringOutput)
}

// belongings is what a pod has to itself in its namespace.
type belongings struct {
	envSecret   pulumi.StringInput
	pullSecrets corev1.LocalObjectReferenceArray
	resources   []pulumi.Resource
}

func (p *pod) newBelongings(ctx *pulumi.Context, parent pulumi.ResourceOption) (own belongings, err error) {
	// A new value replaces a Secret. One with a fixed name changes nothing in the pod, so a finished job
	// stays finished; an auto-named one rolls the pods that use it.
	secret := func(name, kind string, data pulumi.StringMap, rolls bool) (pulumi.StringInput, error) {
		meta := p.meta(name)
		if rolls {
			meta.Name = ""
		}
		hidden := pulumi.StringMap{}
		for key, value := range data {
			hidden[key] = kube.Secret(pulumi.Sprintf("%s", value))
		}
		made, err := corev1.NewSecret(ctx, name, &corev1.SecretArgs{Metadata: meta.Args(), Type: pulumi.String(kind), StringData: hidden}, parent)
		if err != nil {
			return nil, err
		}
		if own.resources = append(own.resources, made); rolls {
			return made.Metadata.Name().Elem(), nil
		}
		return pulumi.String(name), nil
	}
	if len(p.secretEnv) > 0 {
		if own.envSecret, err = secret(p.object+"-env", "Opaque", p.secretEnv, p.restarts); err != nil {
			return own, err
		}
	}
	if p.registry != nil {
		name, err := secret(p.object+"-registry", "kubernetes.io/dockerconfigjson", pulumi.StringMap{".dockerconfigjson": p.registry.dockerConfig()}, false)
		if err != nil {
			return own, err
		}
		own.pullSecrets = corev1.LocalObjectReferenceArray{corev1.LocalObjectReferenceArgs{Name: name}}
	}
	if name, ours := p.Account(); ours {
		account, err := corev1.NewServiceAccount(ctx, name, &corev1.ServiceAccountArgs{Metadata: p.meta(name).Args()}, parent)
		if err != nil {
			return own, err
		}
		own.resources = append(own.resources, account)
	}
	return own, nil
}
