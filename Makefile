# Pulumi builds with -trimpath, which is part of Go's cache key. Without it the SDKs would compile twice.
export GOFLAGS := -trimpath $(filter-out -trimpath,$(shell go env GOFLAGS 2>/dev/null))

STACK ?= dev
TOOLS := $(or $(SANDBOX_HOME),$(HOME)/.cache/gpukube-sandbox)/lint
LINTERS := golangci-lint=2.12.2 actionlint=1.7.12 shellcheck
SCRIPTS := .ci/run tests/sandbox/run tests/sandbox/install tests/sandbox/demo tests/bench/builds tests/bench/previews

.PHONY: demo test unit lint bench needs-go

# Runs pulumi up in the sandbox. STACK is dev, prod or a stack file.
demo: needs-go
	@tests/sandbox/demo "$(STACK)"

# Go's test cache does not see the program that the sandbox's tests build, hence -count=1.
test: unit
	@tests/sandbox/run true
	@echo "Running the tests that go through Pulumi and Kubernetes. On two cores they take about a quarter of an hour."
	go test -tags sandbox -count=1 -p 1 -timeout 60m ./tests ./tests/harness

unit: needs-go
	@echo "Running the tests that need no sandbox. The first time, the cloud SDKs compile for some minutes."
	go test ./...
	go test -C tests/sandbox ./...

lint: needs-go $(TOOLS)/bin/golangci-lint
	go vet -tags sandbox ./...
	go vet -C tests/sandbox ./...
	$(TOOLS)/bin/golangci-lint run ./...
	cd tests/sandbox && $(TOOLS)/bin/golangci-lint run ./...
	PATH="$(TOOLS)/bin:$$PATH" actionlint .github/workflows/*.yml
	$(TOOLS)/bin/shellcheck $(SCRIPTS)

$(TOOLS)/bin/golangci-lint:
	@command -v micromamba >/dev/null || { echo "micromamba is missing: https://mamba.readthedocs.io" >&2; exit 1; }
	micromamba create -y -q -p $(TOOLS) --override-channels -c conda-forge $(LINTERS)

# BASELINE is the folder of a hand-written Pulumi program to compare with; see docs/performance.md.
bench: needs-go
	@test -d "$(BASELINE)" || { echo "Set BASELINE to the folder of a program to compare with." >&2; exit 2; }
	go test -run '^$$' -bench . ./internal/plan ./internal/doctor
	tests/bench/previews "$(BASELINE)"
	tests/bench/builds "$(BASELINE)"

needs-go:
	@command -v go >/dev/null || { echo "Go is missing: https://go.dev/dl/" >&2; exit 1; }
