package stackconfig

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/encoding"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"gopkg.in/yaml.v3"

	"github.com/gpukube/gpukube/internal/problem"
)

// unreadSecret stands for each secret of a file, which is read without a passphrase.
const unreadSecret = "\x00secret"

// ReadFile reads a stack file with Pulumi's own loader, together with the config of the project beside it.
func ReadFile(path string) (Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return Source{}, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return Source{}, err
	}
	project, err := workspace.LoadProject(filepath.Join(filepath.Dir(path), "Pulumi.yaml"))
	if errors.Is(err, fs.ErrNotExist) {
		project, err = nil, nil
	}
	if err != nil {
		return Source{}, err
	}
	return Parse(text, project), nil
}

// Parse is ReadFile for a file's text. The project may be nil.
func Parse(text []byte, project *workspace.Project) Source {
	if project == nil {
		project = &workspace.Project{Name: Namespace}
	}
	source := Source{Project: string(project.Name), Values: map[string]string{}, Secret: map[string]bool{}}
	if err := source.load(text, project); err != nil {
		source.Values = nil
		source.Problems = nil
		source.Problems.Errorf("config", "%s", strings.Join(strings.Fields(err.Error()), " "))
	}
	return source
}

func (s *Source) load(text []byte, project *workspace.Project) (err error) {
	if len(text) > MaxBytes {
		return errors.New("the file is larger than the limit of 1 MB; spread it over several stacks")
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return fmt.Errorf("the file is not valid YAML (%w); look for tabs, non-breaking spaces, or the ``` of a pasted snippet", err)
	}
	// Pulumi's loader asserts what it takes for granted, such as that no number is infinite.
	defer func() {
		if failed := recover(); failed != nil {
			err = fmt.Errorf("the loader of Pulumi cannot read this file: %v", failed)
		}
	}()
	stack, err := workspace.LoadProjectStackBytes(nil, project, text, "", encoding.YAML)
	if err != nil {
		return fmt.Errorf("the loader of Pulumi refuses this file: %w", err)
	}
	values, err := stack.Config.Decrypt(blind{})
	if err != nil {
		return err
	}
	for key, value := range values {
		s.Values[key.String()], s.Secret[key.String()] = value, stack.Config[key].Secure()
	}
	if stack.Environment != nil {
		s.Problems.Warnf("environment", "config that comes from a Pulumi ESC environment is not read here")
	}
	s.inspect(&document)
	return s.inherit(project)
}

// inherit adds the values that the project file gives to every stack.
func (s *Source) inherit(project *workspace.Project) error {
	for key, declared := range project.Config {
		value := declared.Value
		if value == nil {
			value = declared.Default
		}
		if !strings.Contains(key, ":") {
			key = s.Project + ":" + key
		}
		if _, set := s.Values[key]; set || value == nil {
			continue
		}
		text, isText := value.(string)
		if !isText {
			encoded, err := encoding.JSON.Marshal(value)
			if err != nil {
				return err
			}
			text = strings.TrimSpace(string(encoded))
		}
		s.Values[key] = text
	}
	return nil
}

// blind is a decrypter that needs no key.
type blind struct{}

func (blind) DecryptValue(context.Context, string) (string, error) { return unreadSecret, nil }

func (blind) BatchDecrypt(_ context.Context, texts []string) ([]string, error) {
	return slices.Repeat([]string{unreadSecret}, len(texts)), nil
}

// inspect looks for what the loader changes or drops without a word, which only the file's text shows.
func (s *Source) inspect(document *yaml.Node) {
	if len(document.Content) == 0 {
		return
	}
	top := document.Content[0].Content
	for i := 0; i+1 < len(top); i += 2 {
		switch key := top[i].Value; {
		case key == "config":
			respelt(&s.Problems, top[i+1])
		case strings.Contains(key, ":") || problem.Fold(key) == "config":
			s.Problems.Errorf(key, "Pulumi ignores this key on line %d; settings go below a line config:, indented", top[i].Line)
		}
	}
}
