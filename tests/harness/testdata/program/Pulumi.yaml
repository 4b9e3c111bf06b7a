name: fixture
runtime: go
description: Registers the resources that its config lists, so that the sandbox is tested apart from gpukube.
