// The gpukube program builds what a stack file describes. See README.md.
package main

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/stacks"
)

func main() { pulumi.Run(stacks.Run) }
