package openstack

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func (s *session) Survey(ctx context.Context) ([]sweep.Sighting, error) {
	e, err := s.listEstate(ctx, "")
	if err != nil {
		return nil, err
	}
	if err := s.listMembers(ctx, e, func(b *balancer) bool { return len(clustersOn(b)) > 0 }); err != nil {
		return nil, err
	}
	return e.survey(s.Region()), nil
}

// survey judges each cluster on each network where it left a trace. One that left only what
// belongs to no network, such as volumes, is sighted without a network.
func (e *estate) survey(region string) []sweep.Sighting {
	var sightings []sweep.Sighting
	traces := e.traces()
	for _, cluster := range slices.Sorted(maps.Keys(traces)) {
		networks := traces[cluster]
		if len(networks) > 1 {
			delete(networks, "")
		}
		for _, network := range slices.Sorted(maps.Keys(networks)) {
			plan := e.Judge(sweep.Request{ClusterName: cluster, Scope: sweep.Values{networkArgument: {network}}})
			where := map[string]string{networkArgument: network, "region": region}
			maps.DeleteFunc(where, func(_, value string) bool { return value == "" })
			if sighting, ok := sweep.Sight(cluster, where, plan); ok {
				sightings = append(sightings, sighting)
			}
		}
	}
	return sightings
}

// traces returns the networks on which each cluster's name appears.
func (e *estate) traces() map[string]map[string]bool {
	traces := map[string]map[string]bool{}
	note := func(cluster, network string) {
		if traces[cluster] == nil {
			traces[cluster] = map[string]bool{}
		}
		traces[cluster][network] = true
	}
	index := newScope(e, "")
	clusterOfUID := map[string]string{}
	for _, g := range e.groups {
		m, ok := groupMark(g)
		if !ok {
			continue
		}
		clusterOfUID[m.uidName] = m.cluster
		note(m.cluster, "")
		for _, p := range index.portsWith[g.ID] {
			note(m.cluster, p.NetworkID)
		}
		for _, tag := range g.Tags {
			if network, ok := strings.CutPrefix(tag, scopeTag); ok {
				note(m.cluster, network)
			}
		}
	}
	for i := range e.balancers {
		b := &e.balancers[i]
		for _, cluster := range clustersOn(b) {
			if cluster == "" {
				cluster = clusterOfUID[b.Name]
			}
			note(cluster, index.vipNetwork(b))
		}
	}
	for _, ip := range e.floatingIPs {
		m, _ := addressMark(ip)
		note(m.cluster, "")
	}
	e.storageTraces(note)
	delete(traces, "")
	return traces
}

func (e *estate) storageTraces(note func(cluster, network string)) {
	networkOf := map[string]string{}
	for _, p := range slices.Backward(e.ports) {
		if p.isMachine() {
			networkOf[p.DeviceID] = p.NetworkID
		}
	}
	for _, v := range slices.Concat(e.volumes, e.snapshots) {
		if m, ok := storageMark(v); ok {
			note(m.cluster, "")
			for _, a := range v.Attachments {
				note(m.cluster, networkOf[a.ServerID])
			}
		}
	}
}
