package lightaws

import (
	"fmt"
	"net/http/httptest"
	"os"
	"slices"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/test/bench/model"
)

// Stage serves an estate on a loopback port.
func Stage(spec model.Estate, meter *model.Meter) (model.Scene, error) {
	e := newEstate(spec, meter)
	work := e.work()
	server := httptest.NewServer(e.cloud)
	return model.Scene{
		Env: []string{
			"AWS_ENDPOINT_URL=" + server.URL, "AWS_REGION=" + region, "AWS_ACCESS_KEY_ID=bench", "AWS_SECRET_ACCESS_KEY=bench",
			"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		},
		Account: account,
		Request: sweep.Request{ClusterName: cluster, Scope: sweep.Values{"vpc_id": {e.vpcID}}},
		Work:    work, Pages: e.pages(), Leftovers: len(work.Writes()), Check: e.check, Close: server.Close,
	}, nil
}

// inScope counts the objects of a kind in the cluster's VPC.
func (e *estate) inScope(k kind) int {
	count := 0
	for _, o := range e.byKind[k] {
		placed := o
		if k == rule {
			placed = e.byID[o.fields["group-id"][0]]
		}
		if o.leftover || slices.Contains(placed.fields["vpc-id"], e.vpcID) {
			count++
		}
	}
	return count
}

func tagCalls(candidates int) int { return (candidates + tagBatch - 1) / tagBatch }

func (e *estate) pages() map[string]int {
	pages := map[string]int{
		"sts:GetCallerIdentity":       1,
		"eks:DescribeCluster":         1,
		"elb:DescribeLoadBalancers":   model.Pages(len(e.byKind[classic]), elbPage),
		"elbv2:DescribeLoadBalancers": model.Pages(len(e.byKind[balancer]), elbPage),
		"elbv2:DescribeTargetGroups":  model.Pages(len(e.byKind[targetGroup]), elbPage),
		"elb:DescribeTags":            tagCalls(e.inScope(classic)),
		"elbv2:DescribeTags":          tagCalls(e.inScope(balancer) + e.inScope(targetGroup)),
	}
	for action, list := range listings {
		pages["ec2:"+action] = model.Pages(e.inScope(list.kind), ec2Page)
	}
	return pages
}

func (e *estate) work() model.Work {
	return model.Work{Scan: scan(e.inScope), Services: e.services, Rescan: scan(func(kind) int { return 0 })}
}

// scan is the least reading that finds the leftovers: the listings, and the tags that ELB
// leaves out of them.
func scan(count func(kind) int) []*model.Task {
	reading := func(version, action string) []model.Limit { return limits(query(version, action, "MaxResults", "")) }
	tasks := slices.Concat(
		model.Listing(count(group), ec2Page, reading(ec2, "DescribeSecurityGroups")...),
		model.Listing(count(iface), ec2Page, reading(ec2, "DescribeNetworkInterfaces")...))
	for _, list := range []struct {
		kind    kind
		version string
	}{{classic, elb}, {balancer, elbv2}, {targetGroup, elbv2}} {
		buckets := reading(list.version, "Describe")
		pages := model.Listing(count(list.kind), elbPage, buckets...)
		tasks = append(tasks, pages...)
		for i := range tagCalls(count(list.kind)) {
			tasks = append(tasks, &model.Task{Limits: buckets, After: []*model.Task{pages[i*tagBatch/elbPage]}})
		}
	}
	return tasks
}

func (e *estate) check() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.now = e.meter.Now()
	for _, o := range e.byID {
		switch {
		case o.leftover && e.stands(o):
			return fmt.Errorf("leftover %s still stands", o.id)
		case !o.leftover && !e.stands(o):
			return fmt.Errorf("%s is gone, and was no leftover", o.id)
		}
	}
	return nil
}
