package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// Cluster is a connection to one cluster's API.
type Cluster struct {
	client rest.Interface
}

// Connect checks the settings. It sends no request.
func (c Config) Connect(userAgent string) (*Cluster, error) {
	config, err := c.rest()
	if err != nil {
		return nil, err
	}
	config = dynamic.ConfigFor(config)
	config.UserAgent = userAgent
	config.Timeout = time.Minute
	config.QPS, config.Burst = 50, 100
	config.WarningHandler = rest.NoWarnings{}
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("read the Kubernetes settings: %w", err)
	}
	return &Cluster{client}, nil
}

// Workloads lists the whole cluster. A denied or partial listing is an error.
func (c *Cluster) Workloads(ctx context.Context) (sweep.Workloads, error) {
	live := sweep.Workloads{Now: time.Now()}
	owners := func(kind sweep.OwnerKind) func(object) {
		return func(o object) { live.Owners = append(live.Owners, o.owner(kind)) }
	}
	bindings := func(o object) { live.TargetGroups = append(live.TargetGroups, o.targetGroups()...) }
	for _, kind := range []struct {
		// An empty version marks a custom resource, which a cluster need not have.
		group, version, resource string
		add                      func(object)
	}{
		{"", "v1", "nodes", func(o object) { live.Nodes = append(live.Nodes, o.node()) }},
		{"", "v1", "services", owners(sweep.Service)},
		{"networking.k8s.io", "v1", "ingresses", owners(sweep.Ingress)},
		{"gateway.networking.k8s.io", "", "gateways", owners(sweep.Gateway)},
		{"elbv2.k8s.aws", "", "targetgroupbindings", bindings},
		{"eks.amazonaws.com", "", "targetgroupbindings", bindings},
	} {
		path, err := c.locate(ctx, kind.group, kind.version, kind.resource)
		if err == nil && path != "" {
			err = c.list(ctx, path, kind.add)
		}
		if err != nil {
			return sweep.Workloads{}, fmt.Errorf("list the cluster's %s in all namespaces: %w", kind.resource, err)
		}
	}
	// Access proxies answer with only what the user may see, and no error.
	if !slices.ContainsFunc(live.Owners, func(o sweep.Owner) bool { return o.Kind == sweep.Service && o.Path() == "default/kubernetes" }) {
		return sweep.Workloads{}, errors.New("the list of Services lacks default/kubernetes, which every cluster has, " +
			"so it is partial: use credentials that see all namespaces")
	}
	return live, nil
}

// locate returns a resource's path, or "" if discovery says that the cluster lacks it.
func (c *Cluster) locate(ctx context.Context, group, version, resource string) (string, error) {
	switch {
	case group == "":
		return "/api/" + version + "/" + resource, nil
	case version != "":
		return "/apis/" + group + "/" + version + "/" + resource, nil
	}
	var served metav1.APIGroup
	err := decode(ctx, c.client.Get().AbsPath("/apis", group), &served)
	if apierrors.IsNotFound(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	for _, v := range served.Versions {
		var found metav1.APIResourceList
		if err := decode(ctx, c.client.Get().AbsPath("/apis", group, v.Version), &found); err != nil {
			return "", err
		}
		if slices.ContainsFunc(found.APIResources, func(r metav1.APIResource) bool { return r.Name == resource }) {
			return c.locate(ctx, group, v.Version, resource)
		}
	}
	return "", nil
}

// list reads a consistent snapshot: it names no resource version, so no stale cache answers.
func (c *Cluster) list(ctx context.Context, path string, add func(object)) error {
	for next := ""; ; {
		var page struct {
			Metadata metav1.ListMeta `json:"metadata"`
			Items    []object        `json:"items"`
		}
		request := c.client.Get().AbsPath(path).Param("limit", "500")
		if next != "" {
			request.Param("continue", next)
		}
		if err := decode(ctx, request, &page); err != nil {
			return err
		}
		if page.Metadata.ResourceVersion == "" {
			return errors.New("the reply is not a Kubernetes list")
		}
		for _, item := range page.Items {
			add(item)
		}
		if next = page.Metadata.Continue; next == "" {
			return nil
		}
	}
}

func decode[T any](ctx context.Context, request *rest.Request, into *T) error {
	result := request.SetHeader("Accept", "application/json").Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	body, err := result.Raw()
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}
