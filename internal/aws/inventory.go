package aws

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"golang.org/x/sync/errgroup"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// parallelReads is enough to empty a rate limit's bucket within a round trip or two.
const parallelReads = 40

// search says what an inventory is for. Its zero value covers every cluster and VPC.
type search struct {
	vpc     string
	cluster string
	// allPlanes asks for every EKS cluster, and not only the one of this name.
	allPlanes bool
	// routes says that routes may be removed.
	routes bool
}

func (s *session) Inventory(ctx context.Context, req sweep.Request) (sweep.Inventory, error) {
	vpc, err := s.vpcOf(ctx, req)
	if err != nil {
		return nil, err
	}
	if err := sweep.CheckClusterName(req.ClusterName); err != nil {
		return nil, err
	}
	e, err := s.gather(ctx, search{vpc: vpc, cluster: req.ClusterName, allPlanes: req.Includes(sweep.Unattributed), routes: len(req.PodCIDRs) > 0})
	if err != nil {
		return nil, err
	}
	return e, nil
}

// task is a read that stores its own result.
type task func(context.Context) error

func together(ctx context.Context, tasks ...task) error {
	pool, ctx := errgroup.WithContext(ctx)
	pool.SetLimit(parallelReads)
	for _, t := range tasks {
		pool.Go(func() error { return t(ctx) })
	}
	return pool.Wait()
}

func into[T, Arg any](result *T, fetch func(context.Context, Arg) (T, error), arg Arg) task {
	return func(ctx context.Context) (err error) {
		*result, err = fetch(ctx, arg)
		return err
	}
}

// gather lists what points at something before what it points at: routes, then interfaces and
// rules, then load balancers and machines. So a target that is missing is gone, and not new.
func (s *session) gather(ctx context.Context, q search) (*estate, error) {
	e := &estate{region: s.region, vpc: q.vpc}
	scoped, tagged := inVPC(q.vpc), q.tagFilter()
	first := []task{
		into(&e.vpcs, s.listVPCs, scoped),
		into(&e.interfaces, s.listInterfaces, scoped),
		into(&e.endpoints, s.listEndpoints, scoped),
		into(&e.volumes, s.listVolumes, tagged),
		into(&e.snapshots, s.listSnapshots, tagged),
		into(&e.templates, s.listTemplates, tagged),
		func(ctx context.Context) error { return s.gatherGroups(ctx, e, q) },
	}
	if tables := into(&e.tables, s.listTables, scoped); !q.routes {
		first = append(first, tables)
	} else if err := tables(ctx); err != nil {
		return nil, err
	}
	if err := together(ctx, first...); err != nil {
		return nil, err
	}

	var classic []balancer
	var distant []machine
	second := []task{
		into(&classic, s.listClassic, q.vpc),
		into(&e.balancers, s.listBalancers, q.vpc),
		into(&e.targetGroups, s.listTargetGroups, q.vpc),
		into(&e.machines, s.listMachines, scoped),
		into(&e.controlPlanes, s.listControlPlanes, q),
	}
	if q.vpc != "" && len(e.volumes)+len(e.snapshots)+len(e.templates) > 0 {
		second = append(second, into(&distant, s.listMachines, tagged))
	}
	if err := together(ctx, second...); err != nil {
		return nil, err
	}
	e.balancers = append(classic, e.balancers...)
	e.machines = append(e.machines, slices.DeleteFunc(distant, func(m machine) bool { return m.vpc == q.vpc })...)
	if err := s.gatherVolumeHolders(ctx, e, q); err != nil {
		return nil, err
	}
	if err := s.gatherTags(ctx, e); err != nil {
		return nil, err
	}
	return e, s.gatherDetails(ctx, e, q)
}

// gatherVolumeHolders looks up the unknown machines that the cluster's volumes are attached to.
// Each is either untagged and in another VPC, or terminated since the volumes were listed.
func (s *session) gatherVolumeHolders(ctx context.Context, e *estate, q search) error {
	unknown := map[string]bool{}
	for _, v := range e.volumes {
		if v.tags.names(q.cluster) {
			for _, id := range v.machines {
				unknown[id] = true
			}
		}
	}
	for _, m := range e.machines {
		delete(unknown, m.ID)
	}
	for batch := range slices.Chunk(slices.Sorted(maps.Keys(unknown)), maxFilterValues) {
		found, err := s.machinesByID(ctx, batch)
		if err != nil {
			return err
		}
		e.machines = append(e.machines, found...)
	}
	return nil
}

// tagFilter selects what may name the cluster. Values are compared later, exactly.
func (q search) tagFilter() []types.Filter {
	key := clusterKeyPrefix + q.cluster
	if q.cluster == "" {
		key += "*"
	}
	return filter("tag-key", append([]string{key}, clusterNameKeys...)...)
}

// mayGo reports whether the search could end in deleting an object with this fingerprint.
func (q search) mayGo(r resource, mark fingerprint) bool {
	if q.cluster == "" {
		return mark.found()
	}
	return attribute(r, mark, q.cluster).standing >= unattributed
}

func (s *session) gatherGroups(ctx context.Context, e *estate, q search) (err error) {
	if e.groups, err = s.listGroups(ctx, inVPC(q.vpc)); err != nil {
		return err
	}
	candidates := map[string]bool{}
	for _, g := range e.groups {
		candidates[g.ID] = q.mayGo(g.resource, groupPrint(g.resource))
	}
	holders := map[string]*group{}
	var ids []string
	for i, g := range e.groups {
		if g.servesNLB || slices.ContainsFunc(g.peers, func(peer string) bool { return peer != g.ID && candidates[peer] }) {
			holders[g.ID], ids = &e.groups[i], append(ids, g.ID)
		}
	}
	for batch := range slices.Chunk(ids, maxFilterValues) {
		rules, err := s.listRules(ctx, batch)
		if err != nil {
			return err
		}
		for _, r := range rules {
			if holder := holders[r.holder]; holder != nil {
				holder.rules = append(holder.rules, r)
			}
		}
	}
	return nil
}

func (s *session) gatherTags(ctx context.Context, e *estate) error {
	byKind := map[string][]*resource{}
	for i, b := range e.balancers {
		byKind[b.kind] = append(byKind[b.kind], &e.balancers[i].resource)
	}
	for i := range e.targetGroups {
		byKind[kindTargetGroup] = append(byKind[kindTargetGroup], &e.targetGroups[i].resource)
	}
	var tasks []task
	for kind, resources := range byKind {
		reader := s.balancerTags
		if kind == kindClassic {
			reader = s.classicTags
		}
		for batch := range slices.Chunk(resources, maxTagBatch) {
			tasks = append(tasks, func(ctx context.Context) error { return readTags(ctx, reader, batch) })
		}
	}
	if err := together(ctx, tasks...); err != nil {
		return err
	}
	e.balancers = slices.DeleteFunc(e.balancers, func(b balancer) bool { return b.ID == "" })
	e.targetGroups = slices.DeleteFunc(e.targetGroups, func(t targetGroup) bool { return t.ID == "" })
	return nil
}

// gatherDetails makes the calls that cost one request per leftover.
func (s *session) gatherDetails(ctx context.Context, e *estate, q search) error {
	// Targets are read only to find machines that serve the cluster without bearing its tag.
	hasUntagged := map[string]bool{}
	for _, m := range e.machines {
		if names := m.tags.clusters(); len(names) == 0 || q.cluster != "" && !slices.Contains(names, q.cluster) {
			hasUntagged[m.vpc] = true
		}
	}
	var tasks []task
	for i, t := range e.targetGroups {
		if hasUntagged[t.vpc] && q.mayGo(t.resource, targetGroupPrint(t.resource)) {
			tasks = append(tasks, func(ctx context.Context) error { return s.readMembers(ctx, &e.targetGroups[i]) })
		}
	}
	for i, b := range e.balancers {
		// A survey counts a load balancer whether it is protected or not.
		if q.cluster != "" && b.typ != typeClassic && q.mayGo(b.resource, balancerPrint(b)) {
			tasks = append(tasks, func(ctx context.Context) error { return s.readProtection(ctx, &e.balancers[i]) })
		}
	}
	return together(ctx, tasks...)
}

func (s *session) listControlPlanes(ctx context.Context, q search) ([]controlPlane, error) {
	var names []string
	if q.allPlanes {
		in := &eks.ListClustersInput{}
		var err error
		names, err = list(ctx, s, call{serviceEKS, "ListClusters"}, s.eks.ListClusters, in, &in.NextToken,
			func(out *eks.ListClustersOutput) ([]string, *string) { return out.Clusters, out.NextToken })
		if err != nil {
			return nil, err
		}
	}
	// EKS refuses to look up a name that it would never have accepted.
	if eksNamePattern.MatchString(q.cluster) && !slices.Contains(names, q.cluster) {
		names = append(names, q.cluster)
	}
	var planes []controlPlane
	for _, name := range names {
		out, err := read(ctx, s, call{serviceEKS, "DescribeCluster"}, s.eks.DescribeCluster, &eks.DescribeClusterInput{Name: &name})
		if codeOf(err) == "ResourceNotFoundException" {
			continue
		}
		if err != nil {
			return nil, err
		}
		if out.Cluster == nil {
			return nil, &callError{call: call{serviceEKS, "DescribeCluster"}, text: "the answer describes no cluster"}
		}
		plane := controlPlane{name: name, status: string(out.Cluster.Status)}
		if network := out.Cluster.ResourcesVpcConfig; network != nil {
			plane.vpc = aws.ToString(network.VpcId)
		}
		planes = append(planes, plane)
	}
	return planes, nil
}
