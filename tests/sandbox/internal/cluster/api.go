package cluster

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// The dynamic client serves built-in and custom kinds alike, and compiles in a fraction of the typed one's time.

type kind = schema.GroupVersionResource

var (
	nodes           = kind{Version: "v1", Resource: "nodes"}
	pods            = kind{Version: "v1", Resource: "pods"}
	services        = kind{Version: "v1", Resource: "services"}
	serviceAccounts = kind{Version: "v1", Resource: "serviceaccounts"}
	configMaps      = kind{Version: "v1", Resource: "configmaps"}
	secrets         = kind{Version: "v1", Resource: "secrets"}
	claims          = kind{Version: "v1", Resource: "persistentvolumeclaims"}
	volumes         = kind{Version: "v1", Resource: "persistentvolumes"}
	storageClasses  = kind{Group: "storage.k8s.io", Version: "v1", Resource: "storageclasses"}
	apiServices     = kind{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}
	clusterPolicies = kind{Group: "nvidia.com", Version: "v1", Resource: "clusterpolicies"}
)

// fields is the body of a JSON merge patch, in which nil removes a key.
type fields = map[string]any

func typed[T any](object *unstructured.Unstructured) (*T, error) {
	result := new(T)
	return result, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, result)
}

func get[T any](c *Cluster, k kind, namespace, name string) (*T, error) {
	object, err := c.api.Resource(k).Namespace(namespace).Get(c.ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return typed[T](object)
}

func (c *Cluster) exists(k kind, namespace, name string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := c.api.Resource(k).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
		return err
	}
}

func (c *Cluster) create(k kind, object any) error {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	_, err = c.api.Resource(k).Create(c.ctx, &unstructured.Unstructured{Object: content}, metav1.CreateOptions{})
	return err
}

// patch changes an object, or fails with a conflict where the cached copy that led to the change is stale.
func (c *Cluster) patch(k kind, object metav1.Object, change fields, subresource ...string) error {
	metadata, ok := change["metadata"].(fields)
	if !ok {
		metadata = fields{}
		change["metadata"] = metadata
	}
	metadata["resourceVersion"] = object.GetResourceVersion()
	body, err := json.Marshal(change)
	if err != nil {
		return err
	}
	_, err = c.api.Resource(k).Namespace(object.GetNamespace()).
		Patch(c.ctx, object.GetName(), types.MergePatchType, body, metav1.PatchOptions{}, subresource...)
	return err
}

func (c *Cluster) remove(k kind, namespace, name string) error {
	return c.api.Resource(k).Namespace(namespace).Delete(c.ctx, name, *metav1.NewDeleteOptions(0))
}

// watched is an up-to-date copy of every object of a kind.
type watched[T any] struct{ informer cache.SharedIndexInformer }

// follow starts watching a kind; each change wakes the model.
func follow[T any](c *Cluster, k kind) (watched[T], error) {
	client := c.api.Resource(k)
	informer := cache.NewSharedIndexInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return client.Watch(ctx, options)
		},
	}, &unstructured.Unstructured{}, 0, nil)
	err := informer.SetTransform(func(object any) (any, error) {
		if raw, ok := object.(*unstructured.Unstructured); ok {
			return typed[T](raw)
		}
		return object, nil
	})
	if err != nil {
		return watched[T]{}, err
	}
	_, err = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { c.Wake() }, UpdateFunc: func(_, _ any) { c.Wake() }, DeleteFunc: func(any) { c.Wake() },
	})
	go informer.RunWithContext(c.ctx)
	return watched[T]{informer}, err
}

func (w watched[T]) list() []*T {
	var all []*T
	for _, object := range w.informer.GetStore().List() {
		all = append(all, object.(*T))
	}
	return all
}
