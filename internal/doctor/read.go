package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
)

const (
	dialTimeout = 4 * time.Second
	pageSize    = "500"

	unfinishedPods = "status.phase!=Succeeded,status.phase!=Failed"
	// Most events record a pod's ordinary life and explain nothing.
	tellingEvents = "reason!=Scheduled,reason!=Pulled,reason!=Created,reason!=Started,reason!=Killing," +
		"reason!=SuccessfulCreate,reason!=SuccessfulDelete,reason!=Completed,reason!=Unhealthy"
)

// Read takes a snapshot with GET requests only. It needs nodes, pods and events in all namespaces; any other
// read that is refused is noted in Snapshot.Denied. An error is one line that says what to do.
func Read(ctx context.Context, config *rest.Config) (*Snapshot, error) {
	client, err := newClient(config)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{}
	// client-go would log the failures that it also returns.
	ctx = klog.NewContext(ctx, klog.Logger{})
	// One read goes ahead, or a credential helper that fails would be run, and complain, once for each.
	err = list(ctx, client, "/api/v1/nodes", "", func(l *corev1.NodeList) { s.Nodes = append(s.Nodes, l.Items...) })
	if err != nil {
		return nil, readError(config.Host, "nodes", err)
	}

	group, ctx := errgroup.WithContext(ctx)
	required := func(what string, read func() error) {
		group.Go(func() error { return readError(config.Host, what, read()) })
	}
	var mu sync.Mutex
	optional := func(what string, read func() error) {
		required(what, func() error {
			err := read()
			if apierrors.IsForbidden(err) {
				mu.Lock()
				defer mu.Unlock()
				s.Denied = append(s.Denied, "not allowed to read "+what)
			} else if !apierrors.IsNotFound(err) {
				return err
			}
			return nil
		})
	}

	required("pods in all namespaces", func() error {
		return list(ctx, client, "/api/v1/pods", unfinishedPods, func(l *corev1.PodList) { s.Pods = append(s.Pods, l.Items...) })
	})
	required("events in all namespaces", func() error {
		return list(ctx, client, "/api/v1/events", tellingEvents, func(l *corev1.EventList) { s.Events = append(s.Events, l.Items...) })
	})
	optional("DaemonSets", func() error {
		return list(ctx, client, "/apis/apps/v1/daemonsets", "", func(l *appsv1.DaemonSetList) { s.DaemonSets = append(s.DaemonSets, l.Items...) })
	})
	optional("Jobs", func() error {
		return list(ctx, client, "/apis/batch/v1/jobs", "", func(l *batchv1.JobList) { s.Jobs = append(s.Jobs, l.Items...) })
	})
	optional("Kueue's Workloads", func() (err error) {
		s.Workloads, err = workloads(ctx, client, "v1beta2")
		if apierrors.IsNotFound(err) {
			s.Workloads, err = workloads(ctx, client, "v1beta1")
		}
		return err
	})
	optional("the ConfigMap kube-system/cluster-autoscaler-status", func() error {
		var status corev1.ConfigMap
		err := get(client, "/api/v1/namespaces/kube-system/configmaps/cluster-autoscaler-status").Do(ctx).Into(&status)
		s.AutoscalerStatus = status.Data["status"]
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	slices.Sort(s.Denied)
	s.Time = time.Now()
	return s, nil
}

// newClient knows three API groups, where a clientset would register some fifty at every start of the command.
func newClient(config *rest.Config) (*rest.RESTClient, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), appsv1.AddToScheme(scheme), batchv1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	config.Dial = (&net.Dialer{Timeout: dialTimeout}).DialContext
	return rest.UnversionedRESTClientFor(config)
}

func get(client *rest.RESTClient, path string) *rest.Request {
	return client.Get().AbsPath(path).MaxRetries(2)
}

func page(client *rest.RESTClient, path, from string) *rest.Request {
	return get(client, path).Param("limit", pageSize).Param("continue", from)
}

type listOf[T any] interface {
	*T
	runtime.Object
	GetContinue() string
}

func list[T any, L listOf[T]](ctx context.Context, client *rest.RESTClient, path, fields string, add func(L)) error {
	for from := ""; ; {
		items := L(new(T))
		if err := page(client, path, from).Param("fieldSelector", fields).Do(ctx).Into(items); err != nil {
			return err
		}
		add(items)
		if from = items.GetContinue(); from == "" {
			return nil
		}
	}
}

func workloads(ctx context.Context, client *rest.RESTClient, version string) ([]Workload, error) {
	var all []Workload
	for from := ""; ; {
		body, err := page(client, "/apis/kueue.x-k8s.io/"+version+"/workloads", from).
			SetHeader("Accept", runtime.ContentTypeJSON).DoRaw(ctx)
		if err != nil {
			return nil, err
		}
		var items struct {
			Metadata metav1.ListMeta `json:"metadata"`
			Items    []Workload      `json:"items"`
		}
		if err := json.Unmarshal(body, &items); err != nil {
			return nil, err
		}
		all = append(all, items.Items...)
		if from = items.Metadata.Continue; from == "" {
			return all, nil
		}
	}
}

func readError(host, what string, err error) error {
	var transport *url.Error
	switch {
	case err == nil:
		return nil
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the cluster at %s refused the credentials; log in again or choose another --context", host)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("not allowed to list %s at %s; doctor needs to list nodes, pods and events in all namespaces", what, host)
	case errors.As(err, &transport) && transport.Timeout():
		return fmt.Errorf("cannot reach the cluster at %s: no answer in time; check that its allowed ranges (allowedCidrs) include your address", host)
	case errors.As(err, &transport):
		return errors.New(quote("cannot reach the cluster at "+host, transport.Err.Error()))
	default:
		return errors.New(quote(fmt.Sprintf("cannot read %s at %s", what, host), err.Error()))
	}
}
