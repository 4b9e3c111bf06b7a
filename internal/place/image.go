package place

import (
	"regexp"
	"strings"

	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/problem"
)

var (
	imageSyntax = regexp.MustCompile(`^([A-Za-z0-9.-]+(:[0-9]+)?/)?[a-z0-9]([a-z0-9._/-]*[a-z0-9])?(:\w[\w.-]*)?(@[a-z0-9]+:[0-9a-f]+)?$`)
	vectorAdd   = regexp.MustCompile(`vector-?add`)
)

func checkImage(l *problem.List, path string, image *string) {
	switch {
	case image == nil:
	case *image == "":
		l.Errorf(path, "is missing; name the container image, such as %s", catalog.PyTorch)
	case !imageSyntax.MatchString(*image):
		l.Errorf(path, "%q is not an image's name; write registry/name:tag, in lower case and without a scheme", *image)
	case strings.Contains(*image, "tensorflow:latest-gpu"):
		l.Warnf(path, "%s is reported to find no GPU and to fall back to the CPU; use %s", *image, catalog.TensorFlow)
	}
}

// DockerHub is the registry of an image that names none.
const DockerHub = "docker.io"

// RegistryOf is the host that an image is pulled from.
func RegistryOf(image string) string {
	host, _, hasPath := strings.Cut(image, "/")
	if !hasPath || !strings.ContainsAny(host, ".:") && host != "localhost" {
		return DockerHub
	}
	return RegistryHost(host)
}

// RegistryHost reads a registry's address as people copy it: with a scheme, a slash, or Docker Hub's other names.
func RegistryHost(address string) string {
	host, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(address), "https://"), "/")
	if host == "index.docker.io" || host == "registry-1.docker.io" {
		return DockerHub
	}
	return host
}
