package session

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
)

// The sandbox's binary is linked under several names, and each is a thin client of the run's server.
const (
	// PluginPrefix starts the name of a Pulumi provider.
	PluginPrefix = "pulumi-resource-"
	// CredentialHelper is the command that the context "sandbox" gets its token from.
	CredentialHelper = "sandbox-credential"
)

// Call does the work of the command with that name, and prints the server's answer.
func Call(name string, args []string) error {
	if os.Getenv("SANDBOX_DIR") == "" {
		return errors.New("this command works only under tests/sandbox/run")
	}
	if plugin, ok := strings.CutPrefix(name, PluginPrefix); ok {
		return post("/plugin", []byte(plugin))
	}
	if name == CredentialHelper {
		return post("/credential", nil)
	}
	body, err := json.Marshal(args)
	if err != nil {
		return err
	}
	return post("/control", body)
}

func post(path string, body []byte) error {
	resp, err := http.Post("http://"+serverAddress+path, "", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		text, err := io.ReadAll(resp.Body)
		return errors.Join(errors.New(strings.TrimSpace(string(text))), err)
	}
	_, err = io.Copy(os.Stdout, resp.Body)
	return err
}
