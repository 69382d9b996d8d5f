package openstack_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/test/faults"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/fake"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/lab"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/project"
)

// generator builds an estate at random, and knows from how it built each thing whether it must go.
type generator struct {
	*world

	dice      *rand.Rand
	elsewhere project.Network
	gone      []string
}

func pick[V any](g *generator, choices ...V) V { return choices[g.dice.IntN(len(choices))] }

func (g *generator) chance() bool { return pick(g, true, false) }

func (g *generator) goesIf(condition bool, ids ...string) {
	if condition {
		g.gone = append(g.gone, ids...)
	}
}

func (g *generator) includes(optIn string) bool { return g.request().Includes(optIn) }

func generate(w *world, dice *rand.Rand, size int) faults.Estate {
	g := &generator{world: w, dice: dice, elsewhere: w.RoutedNetwork("10.0.0.0/24")}
	optIns := []string{sweep.Volumes, sweep.Snapshots, sweep.Unscoped, sweep.Unattributed}
	w.set("include", slices.DeleteFunc(optIns, func(string) bool { return g.chance() })...)
	w.set("pod_cidrs", podCIDR)
	if g.chance() {
		w.Machine(w.net)
	}
	for i := range size {
		s := project.Service{
			Cluster: pick(g, cluster, cluster, cluster, "c10", "c1_eu", "C1", "xc1"), Name: fmt.Sprint("s", i),
			Nodes: []string{deadNode}, Monitor: g.chance(), Internal: true,
		}
		network := pick(g, w.net, w.net, g.elsewhere)
		pick(g, g.balancer, g.balancer, g.guest, g.strays, g.data, g.route)(s, network)
	}
	return w.estate(g.gone...)
}

func (g *generator) balancer(s project.Service, network project.Network) {
	s.Controller = pick(g, project.Current, project.Current, project.Legacy, project.Ingress, project.InTree)
	if s.Controller == project.Ingress && g.LBaaSv2() {
		s.Controller = project.Legacy // The ingress controller needs Octavia.
	}
	lb, goes := g.Expose(network, s), network == g.net && s.Cluster == cluster
	if s.Controller == project.InTree {
		goes = network == g.net && g.includes(sweep.Unattributed)
	}
	if g.dice.IntN(6) == 0 {
		g.set("keep", append(g.arguments["keep"], lb.ID)...)
		goes = false
	}
	g.goesIf(goes, lb.ID)
	if own := s.AddressDescription(); own == "" || g.chance() {
		g.FloatingIP(lb.Port, pick(g, "", "the user's", "Floating IP for Kubernetes external service"))
	} else {
		g.goesIf(goes, g.FloatingIP(lb.Port, own))
	}
	if s.Controller != project.InTree && g.chance() {
		g.goesIf(goes, g.ServiceGroup(s, g.Port(network)))
	}
}

func (g *generator) guest(s project.Service, network project.Network) {
	edge := g.UserBalancer(network, pick(g, "edge", "c1", "kube_service_c1"))
	if !g.LBaaSv2() {
		listener, pool := g.Share(edge.ID, s)
		g.goesIf(network == g.net && s.Cluster == cluster, listener, pool, s.BalancerName())
	}
}

func (g *generator) strays(s project.Service, network project.Network) {
	group := g.ServiceGroup(s)
	g.Allow(g.Group("nodes", ""), group)
	if g.chance() {
		g.Port(network, group)
		g.goesIf(network == g.net && s.Cluster == cluster, group)
	} else {
		g.goesIf(g.includes(sweep.Unscoped) && s.Cluster == cluster, group, g.FloatingIP("", s.AddressDescription()))
	}
}

func (g *generator) data(s project.Service, _ project.Network) {
	volume, free := g.Volume(s.Cluster, s.Name), true
	if g.chance() {
		free = s.Cluster == cluster && g.includes(sweep.Snapshots)
		g.goesIf(free, g.Snapshot(s.Cluster, volume))
	}
	g.goesIf(free && s.Cluster == cluster && g.includes(sweep.Volumes), volume)
}

func (g *generator) route(s project.Service, network project.Network) {
	pods := g.chance()
	destination := map[bool]string{true: "10.244.", false: "10.245."}[pods] + strings.TrimPrefix(s.Name, "s") + ".0/24"
	g.Route(network.Router, destination, deadNode)
	g.goesIf(pods && network == g.net, destination)
}

func TestGeneratedEstatesOnTheFake(t *testing.T) {
	t.Parallel()
	count, writes := uint64(100), 0
	if *harness.Long {
		count = 1000
	}
	for seed := *harness.Seed; seed < *harness.Seed+count; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			dice := rand.New(rand.NewPCG(seed, 0))
			w := inFake(t, fake.Options{LBaaSv2: dice.IntN(4) == 0, IgnoreFilters: dice.IntN(4) == 0, PageSize: dice.IntN(3) * 5})
			_, calls := faults.Cloud{Classify: classify, Clock: w.clock}.Verify(t, generate(w, dice, 8))
			writes += calls.Writes()
		})
	}
	t.Logf("%d estates took %d writes", count, writes)
}

// One estate runs by default. With -long, as many run as start within two minutes.
func TestGeneratedEstatesOnTheLab(t *testing.T) {
	t.Parallel()
	lab.Require(t)
	for seed, start := *harness.Seed, time.Now(); seed == *harness.Seed || *harness.Long && time.Since(start) < 2*time.Minute; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := inLab(t)
			faults.Cloud{Classify: classify, Clock: w.clock}.Verify(t, generate(w, rand.New(rand.NewPCG(seed, 0)), 4))
		})
	}
}
