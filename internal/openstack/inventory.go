package openstack

import (
	"context"
	"net/url"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func (s *session) Inventory(ctx context.Context, req sweep.Request) (sweep.Inventory, error) {
	network := req.Scope.One(networkArgument)
	if err := checkNetworkID(network); err != nil {
		return nil, err
	}
	e, err := s.listEstate(ctx, network)
	if err != nil {
		return nil, err
	}
	scope := newScope(e, network)
	machines := slices.ContainsFunc(e.ports, func(p port) bool { return p.isMachine() })
	err = s.listMembers(ctx, e, func(b *balancer) bool {
		if scope.hasVIP(b) && !machines {
			// Members could show neither life nor a link to the network that is not known.
			return false
		}
		clusters := clustersOn(b)
		return slices.Contains(clusters, req.ClusterName) || slices.Contains(clusters, "") || len(clusters) > 0 && scope.hasVIP(b)
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

// listEstate lists the project, and what other projects have on the network if one is given.
// The whole project matters because a namesake cluster may live on any of its networks.
func (s *session) listEstate(ctx context.Context, network string) (*estate, error) {
	current, err := s.api.signIn(ctx, nil)
	if err != nil {
		return nil, err
	}
	e := &estate{project: current.project}
	// Neutron has accepted tenant_id for longer than project_id.
	mine := url.Values{"tenant_id": {current.project}}
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(listInto(ctx, s.api, &e.subnets, networking("subnet"), mine))
	tasks.Go(listInto(ctx, s.api, &e.ports, networking("port"), mine))
	tasks.Go(listInto(ctx, s.api, &e.routers, networking("router"), mine))
	tasks.Go(listInto(ctx, s.api, &e.floatingIPs, networking("floatingip"), mine))
	tasks.Go(listInto(ctx, s.api, &e.groups, networking("security_group"), mine))
	tasks.Go(func() (err error) {
		e.balancers, err = s.listBalancerTrees(ctx, current)
		return err
	})
	if current.roots[cinder] != "" {
		tasks.Go(listInto(ctx, s.api, &e.volumes, storing(kindVolume), nil))
		tasks.Go(listInto(ctx, s.api, &e.snapshots, storing(kindSnapshot), nil))
	}
	var subnets []subnet
	var ports []port
	if network != "" {
		onNetwork := url.Values{"network_id": {network}}
		tasks.Go(listInto(ctx, s.api, &subnets, networking("subnet"), onNetwork))
		tasks.Go(listInto(ctx, s.api, &ports, networking("port"), onNetwork))
		tasks.Go(func() error {
			found, err := get[reference](ctx, s.api, networking("network"), network)
			e.networkMissing = found == nil
			return err
		})
	}
	if err := tasks.Wait(); err != nil {
		return nil, err
	}
	e.subnets = distinct(append(subnets, e.subnets...), func(s subnet) string { return s.ID })
	e.ports = distinct(append(ports, e.ports...), func(p port) string { return p.ID })
	return e, nil
}

func listInto[T any](ctx context.Context, api *client, items *[]T, kind collection, filter url.Values) func() error {
	return func() (err error) {
		*items, err = list[T](ctx, api, kind, filter)
		return err
	}
}

func distinct[T any](items []T, id func(T) string) []T {
	seen := make(map[string]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[id(item)]
		seen[id(item)] = true
		return repeated
	})
}

// projectFilter keeps an administrator's listing of load balancers to the one project.
func (l *login) projectFilter() url.Values {
	if l.hasOctavia() {
		return url.Values{"project_id": {l.project}}
	}
	return url.Values{"tenant_id": {l.project}}
}

func (s *session) listBalancers(ctx context.Context, current *login) ([]balancer, error) {
	balancers, err := list[balancer](ctx, s.api, current.balancing("loadbalancer"), current.projectFilter())
	if !current.hasOctavia() {
		// The cloud has no load balancing at all.
		err = ignoreNotFound(err)
	}
	return slices.DeleteFunc(balancers, func(b balancer) bool { return b.Status == "DELETED" }), err
}

// listBalancerTrees returns the load balancers with their listeners and pools.
func (s *session) listBalancerTrees(ctx context.Context, current *login) ([]balancer, error) {
	balancers, err := s.listBalancers(ctx, current)
	if err != nil || len(balancers) == 0 {
		return nil, err
	}
	var listeners []listener
	var pools []pool
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(listInto(ctx, s.api, &listeners, current.balancing("listener"), current.projectFilter()))
	tasks.Go(listInto(ctx, s.api, &pools, current.balancing("pool"), current.projectFilter()))
	if err := tasks.Wait(); err != nil {
		return nil, err
	}
	adopt(balancers, listeners, pools)
	return balancers, nil
}

// adopt gives each load balancer its children. Early LBaaS v2 links a pool only to its listener.
func adopt(balancers []balancer, listeners []listener, pools []pool) {
	parents := map[string]*balancer{}
	for i := range balancers {
		b := &balancers[i]
		for _, ref := range slices.Concat([]reference{{b.ID}}, b.ListenerIDs, b.PoolIDs) {
			parents[ref.ID] = b
		}
	}
	parentOf := func(id string, links ...reference) *balancer {
		for _, ref := range append(links, reference{id}) {
			if b := parents[ref.ID]; b != nil {
				return b
			}
		}
		return nil
	}
	for _, l := range listeners {
		if b := parentOf(l.ID, l.Balancers...); b != nil {
			b.listeners, parents[l.ID] = append(b.listeners, l), b
		}
	}
	for _, p := range pools {
		if b := parentOf(p.ID, slices.Concat(p.Balancers, p.Listeners)...); b != nil {
			b.pools = append(b.pools, p)
		}
	}
}

// listMembers costs a request a pool, so it is limited to the load balancers that matter.
func (s *session) listMembers(ctx context.Context, e *estate, matters func(*balancer) bool) error {
	current, err := s.api.signIn(ctx, nil)
	if err != nil {
		return err
	}
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.SetLimit(inFlight)
	for i := range e.balancers {
		b := &e.balancers[i]
		if !e.owns(b.resource) || !matters(b) {
			continue
		}
		for k := range b.pools {
			if p := &b.pools[k]; len(p.MemberIDs) > 0 {
				kind := current.balancing("member")
				kind.path = "lbaas/pools/" + url.PathEscape(p.ID) + "/members"
				tasks.Go(func() error { return ignoreNotFound(listInto(ctx, s.api, &p.members, kind, nil)()) })
			}
		}
	}
	return tasks.Wait()
}
