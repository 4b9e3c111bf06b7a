package stacks_test

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/mocktest"
	"github.com/gpukube/gpukube/stacks"
)

// A program that a stack file drives is pulumi.Run(stacks.Run). This one runs on mocks, and its config has a slip.
func ExampleRun() {
	config := func(info *pulumi.RunInfo) {
		info.Config = map[string]string{
			"aws:region":       "us-east-1",
			"gpukube:cloud":    "eks",
			"gpukube:gpuPools": "L4",
			"gpukube:sample":   "tensorflo",
		}
	}
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		fmt.Println(stacks.Run(ctx))
		return nil
	}, mocktest.Mocks(), config)
	if err != nil {
		fmt.Println(err)
	}
	// Output: sample.kind: "tensorflo" is not a kind of sample; did you mean tensorflow?
}
