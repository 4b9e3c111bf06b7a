package pool

import (
	"fmt"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/problem"
)

// SharingConfig names the device plugin's settings for a number of time slices. The number is in the
// name because running plugins watch their node's label, and not the settings.
func SharingConfig(timeSlices int) string { return fmt.Sprintf("time-slices-%d", timeSlices) }

func sharingLabels(s gpu.Sharing) map[string]string {
	switch {
	case s.MIG != "":
		return map[string]string{SharingLabel: "mig", migLabel: "all-" + s.MIG}
	case s.TimeSlices > 0:
		return map[string]string{SharingLabel: "time-slices", pluginLabel: SharingConfig(s.TimeSlices)}
	}
	return nil
}

func (r resolver) sharing() {
	if !r.checkSharing() {
		return
	}
	platform := r.site.Platform
	if r.site.CloudDriver {
		r.errorf("sharing", "needs the operator's device plugin; turn the operator on, or remove sharing")
	}
	if slices := r.Card.Slices(r.Sharing); platform.Can(catalog.Autoscaling) && !platform.AutoscalerSeesSlices && slices > 1 && r.MinNodes < r.MaxNodes {
		r.warnf("sharing", "the autoscaler of %s counts cards, not slices: an empty pool wakes, but may start up to %d times the nodes it needs (never more than %d), and then removes the spare ones",
			platform.Title, slices, r.MaxNodes)
	}
}

// checkSharing settles the sharing, and reports whether there is any.
func (r resolver) checkSharing() bool {
	const mostTimeSlices = 48
	s := r.Sharing
	s.MIG = strings.TrimPrefix(strings.ToLower(s.MIG), "all-")
	r.Sharing = gpu.Sharing{}
	switch {
	case s == gpu.Sharing{}:
	case s.MIG != "" && s.TimeSlices != 0:
		r.errorf("sharing", "has both timeSlices (%d) and mig (%s); keep one", s.TimeSlices, s.MIG)
	case s.MIG == "" && (s.TimeSlices < 2 || s.TimeSlices > mostTimeSlices):
		r.errorf("sharing.timeSlices", "%d is out of range; use 2 to %d, or remove sharing for whole cards", s.TimeSlices, mostTimeSlices)
	case s.MIG != "" && r.GPUType == "":
		// The card has been refused already.
	case s.MIG != "" && r.Card.MIG == nil:
		var able []gpu.Type
		for _, card := range catalog.GPUs {
			if card.MIG != nil && (r.site.Platform.Vendor == "" || len(r.site.Platform.Defaults(card.Type)) > 0) {
				able = append(able, card.Type)
			}
		}
		r.errorf("sharing.mig", "the %s cannot be partitioned as %s; use timeSlices, or the card %s", r.GPUType, s.MIG, problem.Or(able))
	case r.Card.Slices(s) == 0:
		r.errorf("sharing.mig", "the %s has no profile %q; use %s", r.GPUType, s.MIG, problem.Or(ordered.Keys(r.Card.MIG)))
	default:
		r.Sharing = s
	}
	return r.Shared()
}
