name: Go with its caches
description: Installs the Go of go.mod, and keeps the module and build caches between runs
inputs:
  cache:
    description: A name for what the job compiles. A cache is written once, so jobs that compile more need their own.
    required: true
runs:
  using: composite
  steps:
    - id: go
      uses: actions/setup-go@v6
      with:
        go-version-file: go.mod
        cache: false
    - uses: actions/cache@v5
      with:
        path: |
          ~/.cache/go-build
          ~/go/pkg/mod
        key: go-${{ inputs.cache }}-${{ runner.arch }}-${{ steps.go.outputs.go-version }}-${{ hashFiles('**/go.sum') }}
        restore-keys: go-${{ inputs.cache }}-${{ runner.arch }}-${{ steps.go.outputs.go-version }}-
