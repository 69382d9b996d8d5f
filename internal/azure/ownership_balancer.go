package azure

import (
	"maps"
	"slices"
	"strings"
)

// A load balancer bears no tag of the controller's, and may be shared with Terraform, AKS or
// another cluster. So each part is proven alone: by its name, and by the backend pool or public
// IP that it leads to. See reconcileLoadBalancer in azure_loadbalancer.go.

// claim is the parts of one load balancer that are provably the cluster's.
type claim struct {
	lb balancer
	// pools, rules and frontends hold the cluster's own.
	pools, rules, frontends map[key]bool
	// nameless holds the controller's frontends that lead to no cluster's name.
	nameless map[key]bool
	// rivals names the other clusters that use the load balancer, and rivalPools holds their pools.
	rivals     []string
	rivalPools map[key]bool
	// shared holds the frontends that another cluster uses.
	shared map[key]bool
}

func claimParts(lb balancer, cluster string, ips map[key]publicIP) *claim {
	c := &claim{
		lb: lb, pools: ownPools(lb, cluster, ips), rules: map[key]bool{}, frontends: map[key]bool{},
		nameless: map[key]bool{}, rivalPools: map[key]bool{}, shared: map[key]bool{},
	}
	proven := map[key]bool{}
	for _, f := range lb.Properties.Frontends {
		switch named := ips[f.Properties.PublicIPAddress.key()].namedCluster(); named {
		case "":
		case cluster:
			proven[f.key()] = true
		default:
			c.shared[f.key()], c.rivals = true, append(c.rivals, named)
		}
	}
	c.claimRules(proven)
	for _, f := range lb.Properties.Frontends {
		switch {
		case uidIn(frontendShape, f.Name) == "" || c.shared[f.key()]:
		case proven[f.key()] || c.soleUser(cluster):
			c.frontends[f.key()] = true
		case len(c.rivals) == 0:
			c.nameless[f.key()] = true
		}
	}
	c.claimPoollessRules()
	return c
}

// claimRules claims the rules that lead to the cluster's pools, and notes their frontends in proven.
func (c *claim) claimRules(proven map[key]bool) {
	pools, rivalsIP := index(c.lb.Properties.Pools), maps.Clone(c.shared)
	for _, r := range c.lb.Properties.Rules {
		if uidIn(ruleShape, r.Name) == "" || len(r.pools()) == 0 {
			continue
		}
		frontend := r.Properties.Frontend.key()
		foreign := slices.DeleteFunc(r.pools(), func(p key) bool { return c.pools[p] })
		for _, p := range foreign {
			c.shared[frontend], c.rivalPools[p] = true, true
			c.rivals = append(c.rivals, poolCluster(pools[p].Name))
		}
		if len(foreign) == 0 && !rivalsIP[frontend] {
			c.rules[r.key()], proven[frontend] = true, true
		}
	}
}

// claimPoollessRules lets a frontend prove its rules. One with another cluster's rule is never claimed.
func (c *claim) claimPoollessRules() {
	for _, r := range c.lb.Properties.Rules {
		if uidIn(ruleShape, r.Name) != "" && c.frontends[r.Properties.Frontend.key()] {
			c.rules[r.key()] = true
		}
	}
}

// soleUser reports whether the load balancer names this cluster and no other, which proves the
// parts that lead nowhere. Its own name counts only when no pool says otherwise:
// getAzureLoadBalancerName in azure_standard.go.
func (c *claim) soleUser(cluster string) bool {
	named := c.lb.Name == cluster || c.lb.Name == cluster+internalSuffix
	return len(c.rivals) == 0 && (len(c.pools) > 0 || named && len(c.lb.Properties.Pools) == 0)
}

// ownPools returns the pools named for the cluster, and those made for single Services. The
// name of such a pool could be another cluster's, so it needs a public IP that names the
// Service, or members that are all in the cluster's own pool.
func ownPools(lb balancer, cluster string, ips map[key]publicIP) map[key]bool {
	own, nodes, services := map[key]bool{}, map[place]bool{}, map[string]bool{}
	for _, p := range lb.Properties.Pools {
		if poolCluster(p.Name) == cluster {
			own[p.key()] = true
			for _, at := range p.places() {
				nodes[at] = true
			}
		}
	}
	for _, f := range lb.Properties.Frontends {
		if ip := ips[f.Properties.PublicIPAddress.key()]; ip.namedCluster() == cluster {
			for _, service := range ip.services() {
				services[localPoolName(service)] = true
			}
		}
	}
	served := map[key]bool{}
	for _, r := range lb.Properties.Rules {
		if uidIn(ruleShape, r.Name) != "" {
			served[r.Properties.Pool.key()] = true
		}
	}
	for _, p := range lb.Properties.Pools {
		places := p.places()
		amongNodes := len(places) > 0 && !slices.ContainsFunc(places, func(at place) bool { return !nodes[at] })
		if served[p.key()] && (amongNodes || services[strings.TrimSuffix(p.Name, "-ipv6")]) {
			own[p.key()] = true
		}
	}
	return own
}

// onlyOwnPlumbing reports whether nothing but frontends, rules and probes could be someone else's.
func (c *claim) onlyOwnPlumbing() bool {
	p := c.lb.Properties
	return len(c.pools) == len(p.Pools) && len(slices.Concat(p.OutboundRules, p.InboundNatRules, p.InboundNatPools)) == 0
}

// ownsProbe reports whether a probe that no remaining rule uses is the cluster's. freed says
// that one of the cluster's rules used it.
func (c *claim) ownsProbe(probe part, cluster string, freed bool) bool {
	return (probe.Name == sharedProbe || uidIn(ruleShape, probe.Name) != "") && (freed || c.soleUser(cluster))
}
