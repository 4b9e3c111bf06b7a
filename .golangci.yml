version: "2"
run:
  build-tags: [sandbox]
linters:
  enable: [errorlint, misspell, nilerr, unconvert, unparam, usestdlibvars]
formatters:
  enable: [gofmt]
