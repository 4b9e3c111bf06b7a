package cluster

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
)

type caches struct {
	nodes    watched[corev1.Node]
	pods     watched[corev1.Pod]
	services watched[corev1.Service]
	claims   watched[corev1.PersistentVolumeClaim]
}

func (c *Cluster) startModel() error {
	var errs [4]error
	c.seen.nodes, errs[0] = follow[corev1.Node](c, nodes)
	c.seen.pods, errs[1] = follow[corev1.Pod](c, pods)
	c.seen.services, errs[2] = follow[corev1.Service](c, services)
	c.seen.claims, errs[3] = follow[corev1.PersistentVolumeClaim](c, claims)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	if !cache.WaitForCacheSync(c.ctx.Done(), c.seen.nodes.informer.HasSynced, c.seen.pods.informer.HasSynced,
		c.seen.services.informer.HasSynced, c.seen.claims.informer.HasSynced) {
		return c.ctx.Err()
	}
	go c.runModel()
	return nil
}

// Wake makes the model look at the cluster again soon.
func (c *Cluster) Wake() {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// runModel compares the whole cluster with what it should be after every change, and once a second for
// the objects that it does not watch. A step that fails is simply taken again.
func (c *Cluster) runModel() {
	for c.ctx.Err() == nil {
		c.mu.Lock()
		for _, step := range []func() error{c.syncNodes, c.syncKueue, c.syncDevices, c.syncPods, c.syncBalancers, c.syncDisks} {
			if err := step(); err != nil && c.ctx.Err() == nil {
				log.Print(err)
			}
		}
		c.mu.Unlock()
		time.Sleep(40 * time.Millisecond) // Lets a burst of changes share one pass.
		select {
		case <-c.changed:
		case <-time.After(time.Second):
		}
	}
}

// unlessStale drops the errors that come of acting on a cache that is a moment behind.
func unlessStale(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// AwaitNodes returns once every group has exactly its nodes, and they are ready.
func (c *Cluster) AwaitNodes() error {
	if err := c.Start(); err != nil {
		return err
	}
	err := wait.PollUntilContextTimeout(c.ctx, 50*time.Millisecond, patience, true, func(context.Context) (bool, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.nodesSettled(), nil
	})
	if err != nil {
		return fmt.Errorf("wait for nodes (see $SANDBOX_DIR/sandbox.log): %w", err)
	}
	return nil
}
