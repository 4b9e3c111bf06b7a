// Package charts builds the Helm repository that a sandbox serves.
package charts

import (
	"archive/tar"
	"compress/gzip"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing/fstest"
)

//go:embed placeholders
var placeholders embed.FS

type chart struct{ name, version string }

var stoodInFor = []chart{
	{"gpu-operator", "v26.3.3"}, {"gpu-operator", "v26.7.0"}, {"gpu-operator", "v26.7.2"},
	{"cluster-autoscaler", "9.59.0"}, {"aws-efa-k8s-device-plugin", "v0.5.30"},
}

// Build fills dir with the packaged charts in the source folders, of which the first wins, and with a
// placeholder for each chart that they lack. It returns the placeholders' names.
func Build(dir string, sources ...string) ([]string, error) {
	for _, source := range sources {
		entries, err := os.ReadDir(source)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".tgz" {
				continue
			}
			if err := os.Symlink(filepath.Join(source, entry.Name()), filepath.Join(dir, entry.Name())); err != nil && !errors.Is(err, fs.ErrExist) {
				return nil, err
			}
		}
	}
	var made []string
	for _, c := range stoodInFor {
		file := filepath.Join(dir, c.name+"-"+c.version+".tgz")
		if _, err := os.Stat(file); err == nil {
			continue
		}
		if err := c.pack(file); err != nil {
			return nil, err
		}
		made = append(made, c.name+" "+c.version)
	}
	return made, nil
}

// Index writes the index.yaml of a folder that Build has filled.
func Index(dir string) error {
	if output, err := exec.Command("helm", "repo", "index", dir).CombinedOutput(); err != nil {
		return fmt.Errorf("helm repo index: %w: %s", err, output)
	}
	return nil
}

func (c chart) pack(file string) error {
	files := fstest.MapFS{c.name + "/Chart.yaml": {Data: fmt.Appendf(nil,
		"apiVersion: v2\nname: %s\nversion: %s\nappVersion: %[2]s\ndescription: A placeholder of the gpukube sandbox\n", c.name, c.version)}}
	root, err := fs.Sub(placeholders, "placeholders")
	if err != nil {
		return err
	}
	err = fs.WalkDir(root, c.name, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, path)
		files[path] = &fstest.MapFile{Data: data}
		return err
	})
	if err != nil {
		return err
	}
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	zipped := gzip.NewWriter(out)
	archive := tar.NewWriter(zipped)
	return errors.Join(archive.AddFS(files), archive.Close(), zipped.Close(), out.Close())
}
