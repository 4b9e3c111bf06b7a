package component

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/syntax"
)

// BucketAccess is the shape of each cloud's type of that name. Package gpu cannot hold it, for the input in it.
type BucketAccess = struct {
	Bucket          pulumi.StringInput
	ReadOnly        bool
	ServiceAccounts []string
}

// CheckBuckets reports access that could not be granted.
func CheckBuckets[T ~BucketAccess](l *problem.List, buckets map[string]T) {
	for name, each := range ordered.All(buckets) {
		access, path := BucketAccess(each), "buckets."+name
		place.CheckBucket(l, path+".bucket", Literal(access.Bucket))
		for i, account := range access.ServiceAccounts {
			syntax.Account(l, fmt.Sprintf("%s.serviceAccounts[%d]", path, i), account)
		}
	}
}
