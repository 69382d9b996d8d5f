package azure

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const (
	networkTypes = "/providers/Microsoft.Network/"
	computeTypes = "/providers/Microsoft.Compute/"
	lockType     = "/providers/Microsoft.Authorization/locks"
)

// inventory is what Azure held at one moment.
type inventory struct {
	// home is the cluster's own resource group.
	home key
	// absent names the scopes that do not exist.
	absent []string
	// managers holds the AKS cluster that manages home, if it exists.
	managers []provisioned

	balancers        []balancer
	publicIPs        []publicIP
	linkServices     []linkService
	disks, snapshots []disk
	securityGroups   []securityGroup
	routeTables      []routeTable
	locks            []lock
	subnets          []subnet
	// ages is read only for orphans, and allBalancers only for opt-ins that fear a namesake.
	ages         []dated
	allBalancers []balancer

	machines  []provisioned
	nics      []nic
	scaleSets []scaleSet
	instances []instance
	// instanceNICs is read only when an address must be traced to its machine.
	instanceNICs []nic
}

// Inventory reads in stages, each led by the one before. Machines come after the pools and
// routes that name them, so one that is named but not listed has really gone.
func (s *session) Inventory(ctx context.Context, req sweep.Request) (sweep.Inventory, error) {
	c, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkGroupName(req.Scope.One(argGroup)); err != nil {
		return nil, err
	}
	inv := &inventory{home: keyOf(c.groupID(req.Scope.One(argGroup)))}
	r := &reader{client: c, req: req, inv: inv, started: map[key]bool{}}
	for _, stage := range []func(context.Context){r.readScope, r.readNetworks, r.readMachines, r.readInstances} {
		group, ctx := errgroup.WithContext(ctx)
		r.group = group
		stage(ctx)
		if err := group.Wait(); err != nil {
			return nil, err
		}
	}
	inv.sort()
	return inv, nil
}

// reader fills an inventory from concurrent requests.
type reader struct {
	client  *client
	req     sweep.Request
	group   *errgroup.Group
	started map[key]bool

	mu  sync.Mutex
	inv *inventory
	// found holds the resource groups in scope that exist.
	found []resourceGroup
}

// start runs read in the background, unless the path has been read already.
func (r *reader) start(path string, read func() error) {
	if !r.started[keyOf(path)] {
		r.started[keyOf(path)] = true
		r.group.Go(read)
	}
}

func collect[T any](ctx context.Context, r *reader, path string, into *[]T) {
	r.start(path, func() error {
		objects, err := list[T](ctx, r.client, path)
		r.mu.Lock()
		defer r.mu.Unlock()
		*into = append(*into, objects...)
		return err
	})
}

func fetch[T any](ctx context.Context, r *reader, id string, store func(object T, found bool)) {
	r.start(id, func() error {
		object, found, err := get[T](ctx, r.client, id)
		r.mu.Lock()
		defer r.mu.Unlock()
		store(object, found)
		return err
	})
}

// fetchScope reads an object that the user named, and the locks around it.
func fetchScope[T any](ctx context.Context, r *reader, id, noun string, into *[]T) {
	collect(ctx, r, string(key(id).group())+lockType, &r.inv.locks)
	fetch(ctx, r, id, func(object T, found bool) {
		if found {
			*into = append(*into, object)
		} else {
			r.inv.absent = append(r.inv.absent, noun+" "+lastSegment(id))
		}
	})
}

func (r *reader) groups() []string {
	var ids []string
	for _, name := range slices.Concat(r.req.Scope[argGroup], r.req.Scope[argExtraGroups]) {
		ids = append(ids, r.client.groupID(name))
	}
	return ids
}

func (r *reader) readScope(ctx context.Context) {
	inv, groups := r.inv, r.groups()
	for _, id := range groups {
		fetchScope(ctx, r, id, "resource group", &r.found)
		collect(ctx, r, id+networkTypes+"loadBalancers", &inv.balancers)
		collect(ctx, r, id+networkTypes+"publicIPAddresses", &inv.publicIPs)
		collect(ctx, r, id+networkTypes+"privateLinkServices", &inv.linkServices)
	}
	collect(ctx, r, groups[0]+computeTypes+"disks", &inv.disks)
	collect(ctx, r, groups[0]+computeTypes+"snapshots", &inv.snapshots)
	for _, id := range r.req.Scope[argSecurityGroups] {
		fetchScope(ctx, r, id, "network security group", &inv.securityGroups)
	}
	for _, id := range r.req.Scope[argRouteTables] {
		fetchScope(ctx, r, id, "route table", &inv.routeTables)
	}
	if slices.ContainsFunc([]string{sweep.Volumes, sweep.Snapshots, sweep.Unscoped}, r.req.Includes) {
		collect(ctx, r, r.client.subscriptionID()+networkTypes+"loadBalancers", &inv.allBalancers)
	}
}

// readNetworks reads the subnets in which pool addresses and next hops lie, since their
// machines may be in any resource group.
func (r *reader) readNetworks(ctx context.Context) {
	networks := map[key]bool{}
	for at := range r.inv.traced() {
		networks[at.network] = true
	}
	for _, group := range r.inv.securityGroups {
		for _, guarded := range group.Properties.Subnets {
			if r.req.Includes(sweep.Unattributed) {
				networks[guarded.key().cut(resourceDepth)] = true
			}
		}
	}
	delete(networks, "")
	for id := range networks {
		fetch(ctx, r, string(id), func(network virtualNetwork, _ bool) {
			r.inv.subnets = append(r.inv.subnets, network.Properties.Subnets...)
		})
	}
}

func (r *reader) readMachines(ctx context.Context) {
	inv := r.inv
	for _, id := range slices.Concat(r.groups(), inv.memberGroups()) {
		collect(ctx, r, id+networkTypes+"networkInterfaces", &inv.nics)
		collect(ctx, r, id+computeTypes+"virtualMachines", &inv.machines)
		collect(ctx, r, id+computeTypes+"virtualMachineScaleSets", &inv.scaleSets)
	}
	for _, group := range r.found {
		if r.req.OrphansOnly && r.req.MinAge > 0 {
			collect(ctx, r, group.ID+"/resources", &inv.ages)
		}
		if group.key() == inv.home && strings.Contains(strings.ToLower(group.ManagedBy), "/microsoft.containerservice/managedclusters/") {
			fetch(ctx, r, group.ManagedBy, func(cluster provisioned, found bool) {
				if found {
					inv.managers = append(inv.managers, cluster)
				}
			})
		}
	}
}

func (r *reader) readInstances(ctx context.Context) {
	tracing := len(r.inv.traced()) > 0
	for _, set := range r.inv.scaleSets {
		// A flexible set's machines and interfaces are ordinary ones.
		if strings.EqualFold(set.Properties.OrchestrationMode, "Flexible") {
			continue
		}
		collect(ctx, r, set.ID+"/virtualMachines", &r.inv.instances)
		if tracing {
			collect(ctx, r, set.ID+"/networkInterfaces", &r.inv.instanceNICs)
		}
	}
}

// traced returns the addresses that may be nodes': those in IP-based pools, and next hops.
func (inv *inventory) traced() map[place]bool {
	places := map[place]bool{}
	for _, lb := range inv.balancers {
		for _, p := range lb.Properties.Pools {
			for _, at := range p.places() {
				places[at] = true
			}
		}
	}
	for _, table := range inv.routeTables {
		for _, r := range table.Properties.Routes {
			if hop := addressOf(r.Properties.NextHopIPAddress); hop.IsValid() {
				places[place{address: hop}] = true
				for _, served := range table.Properties.Subnets {
					places[place{served.key().cut(resourceDepth), hop}] = true
				}
			}
		}
	}
	return places
}

// memberGroups returns the resource groups of pool members, and of the interfaces that share a
// subnet with a traced address.
func (inv *inventory) memberGroups() []string {
	var members []ref
	for _, lb := range inv.balancers {
		for _, p := range lb.Properties.Pools {
			members = append(members, p.Properties.Members...)
		}
	}
	places := slices.Collect(maps.Keys(inv.traced()))
	for _, s := range inv.subnets {
		network := s.key().cut(resourceDepth)
		if slices.ContainsFunc(places, func(at place) bool { return at.network == network && s.contains(at.address) }) {
			members = append(members, s.Properties.IPConfigurations...)
		}
	}
	groups := map[string]bool{}
	for _, member := range members {
		if member.key().nic() != "" {
			groups[string(member.key().group())] = true
		}
	}
	return slices.Collect(maps.Keys(groups))
}

// sort makes the verdict independent of the order in which replies came, and drops what
// shifting pages listed twice.
func (inv *inventory) sort() {
	slices.Sort(inv.absent)
	inv.balancers, inv.publicIPs, inv.linkServices = sorted(inv.balancers), sorted(inv.publicIPs), sorted(inv.linkServices)
	inv.disks, inv.snapshots, inv.locks = sorted(inv.disks), sorted(inv.snapshots), sorted(inv.locks)
	inv.securityGroups, inv.routeTables = sorted(inv.securityGroups), sorted(inv.routeTables)
	inv.nics, inv.scaleSets, inv.instances = sorted(inv.nics), sorted(inv.scaleSets), sorted(inv.instances)
}

func sorted[T interface{ key() key }](objects []T) []T {
	byKey := index(objects)
	objects = objects[:0]
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		objects = append(objects, byKey[k])
	}
	return objects
}

func index[T interface{ key() key }](objects []T) map[key]T {
	byKey := make(map[key]T, len(objects))
	for _, object := range objects {
		byKey[object.key()] = object
	}
	return byKey
}
