package azure

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// surveyWidth is how many resource groups are read at once.
const surveyWidth = 8

// Survey finds cluster names on the subscription's load balancers and public IPs, then judges
// each in its resource group as a scan would.
func (s *session) Survey(ctx context.Context) ([]sweep.Sighting, error) {
	c, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	balancers, err := list[balancer](ctx, c, c.subscriptionID()+networkTypes+"loadBalancers")
	if err != nil {
		return nil, err
	}
	ips, err := list[publicIP](ctx, c, c.subscriptionID()+networkTypes+"publicIPAddresses")
	if err != nil {
		return nil, err
	}
	groups := suspects(balancers, ips)
	found := make([][]sweep.Sighting, len(groups))
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(surveyWidth)
	for i, group := range groups {
		readers.Go(func() (err error) {
			found[i], err = s.sight(ctx, group)
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(found...), nil
}

func (s *session) sight(ctx context.Context, group suspect) ([]sweep.Sighting, error) {
	req := sweep.Request{Scope: sweep.Values{argGroup: {group.name}}}
	inv, err := s.Inventory(ctx, req)
	if err != nil {
		return nil, err
	}
	var sightings []sweep.Sighting
	for _, req.ClusterName = range slices.Sorted(maps.Keys(group.clusters)) {
		if sighting, ok := sweep.Sight(req.ClusterName, map[string]string{argGroup: group.name}, inv.Judge(req)); ok {
			sightings = append(sightings, sighting)
		}
	}
	return sightings, nil
}

// suspect is a resource group, and the clusters that its objects name.
type suspect struct {
	name     string
	clusters map[string]bool
}

func suspects(balancers []balancer, ips []publicIP) []suspect {
	groups := map[key]suspect{}
	add := func(id, cluster string) {
		if sweep.CheckClusterName(cluster) != nil {
			return
		}
		group := keyOf(id).group()
		if groups[group].clusters == nil {
			groups[group] = suspect{groupName(id), map[string]bool{}}
		}
		groups[group].clusters[cluster] = true
	}
	byKey := index(ips)
	for _, lb := range balancers {
		for _, cluster := range clustersOn(lb, byKey) {
			add(lb.ID, cluster)
		}
	}
	for _, ip := range ips {
		// An attached address belongs with its load balancer, whose group may be another.
		add(cmp.Or(ip.holder().ID, ip.ID), ip.namedCluster())
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b suspect) int { return cmp.Compare(a.name, b.name) })
}

// clustersOn names the clusters that have parts of a load balancer. A pool that another of them
// claims was made for one Service, and names no cluster.
func clustersOn(lb balancer, ips map[key]publicIP) []string {
	pools := slices.Clone(lb.Properties.Pools)
	if len(pools) == 0 {
		return []string{strings.TrimSuffix(lb.Name, internalSuffix)}
	}
	// The cluster's own pool is the fullest, and so is tried before its Services' pools.
	slices.SortStableFunc(pools, func(a, b pool) int { return cmp.Compare(len(b.Properties.Addresses), len(a.Properties.Addresses)) })
	var clusters []string
	claimed := map[key]bool{}
	for _, p := range pools {
		if claimed[p.key()] {
			continue
		}
		c := claimParts(lb, poolCluster(p.Name), ips)
		maps.Copy(claimed, c.pools)
		if len(c.rules) > 0 || len(c.frontends) > 0 && c.onlyOwnPlumbing() {
			clusters = append(clusters, poolCluster(p.Name))
		}
	}
	return clusters
}
