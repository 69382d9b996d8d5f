package aws

import (
	"context"
	"maps"
	"slices"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// Survey lists the region once, and judges each cluster that is named in each VPC.
func (s *session) Survey(ctx context.Context) ([]sweep.Sighting, error) {
	if err := s.checkAccount(ctx); err != nil {
		return nil, err
	}
	region, err := s.gather(ctx, search{allPlanes: true})
	if err != nil {
		return nil, err
	}
	return region.survey(), nil
}

func (e *estate) survey() []sweep.Sighting {
	estates, homes := e.byVPC()
	var sightings []sweep.Sighting
	for _, name := range slices.Sorted(maps.Keys(homes)) {
		if sweep.CheckClusterName(name) != nil {
			continue
		}
		vpcs := slices.Sorted(maps.Keys(homes[name]))
		if len(vpcs) == 0 && len(e.vpcs) > 0 {
			// Only volumes and the like are left, and a scan of any VPC finds those.
			vpcs = []string{slices.Min(e.vpcs)}
		}
		for _, vpc := range vpcs {
			plan := estates[vpc].Judge(sweep.Request{ClusterName: name})
			if sighting, found := sweep.Sight(name, map[string]string{scopeVPC: vpc, "region": e.region}, plan); found {
				sightings = append(sightings, sighting)
			}
		}
	}
	return sightings
}

// byVPC splits a region's estate. It also returns, for each cluster, the VPCs that name it.
func (e *estate) byVPC() (estates map[string]*estate, homes map[string]map[string]bool) {
	estates, homes = map[string]*estate{}, map[string]map[string]bool{}
	of := func(vpc string, clusters ...string) *estate {
		for _, name := range clusters {
			if homes[name] == nil {
				homes[name] = map[string]bool{}
			}
			if vpc != "" {
				homes[name][vpc] = true
			}
		}
		if estates[vpc] == nil {
			estates[vpc] = &estate{
				region: e.region, vpc: vpc, vpcs: e.vpcs, machines: e.machines, controlPlanes: e.controlPlanes,
				volumes: e.volumes, snapshots: e.snapshots, templates: e.templates,
			}
		}
		return estates[vpc]
	}
	home := func(r resource) *estate { return of(r.vpc, r.tags.clusters()...) }
	for _, vpc := range e.vpcs {
		of(vpc)
	}
	for _, plane := range e.controlPlanes {
		of(plane.vpc, plane.name)
	}
	for _, b := range e.balancers {
		part := home(b.resource)
		part.balancers = append(part.balancers, b)
	}
	for _, t := range e.targetGroups {
		part := home(t.resource)
		part.targetGroups = append(part.targetGroups, t)
	}
	for _, g := range e.groups {
		part := home(g.resource)
		part.groups = append(part.groups, g)
	}
	for _, n := range e.interfaces {
		part := home(n.resource)
		part.interfaces = append(part.interfaces, n)
	}
	for _, m := range e.machines {
		home(m.resource)
	}
	for _, v := range e.volumes {
		home(v.resource)
	}
	for _, r := range slices.Concat(e.snapshots, e.templates) {
		home(r)
	}
	return estates, homes
}
