// Package reference generates the editor's schema and the manual's reference pages from the Go types,
// their comments and the catalog. Its test fails where a committed file is stale, and rewrites it with -update.
package reference

import "fmt"

// Files generates each file, by its path from the repository's root.
func Files(root string) (map[string]string, error) {
	config, err := readConfig(root)
	if err != nil {
		return nil, err
	}
	outputs, err := readOutputs(root)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for path, generate := range map[string]func() (string, error){
		"schema/stack.json": func() (string, error) { return stackSchema(config) },
		"docs/config.md":    func() (string, error) { return configPage(config, outputs) },
		"docs/platforms.md": platformsPage,
	} {
		if files[path], err = generate(); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return files, nil
}
