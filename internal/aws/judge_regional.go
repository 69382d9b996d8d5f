package aws

import (
	"cmp"
	"slices"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// judgeRegional judges what belongs to no VPC, so that only the cluster's name ties it here.
func (j *judge) judgeRegional() {
	cluster := j.req.ClusterName
	exists := map[string]bool{}
	for _, m := range j.machines {
		exists[m.ID] = true
	}
	for _, v := range j.volumes {
		for _, id := range v.machines {
			if j.claims[v.key()].standing == proven && exists[id] && j.machineByID[id] == nil && !j.kept(v.resource) {
				j.namesake = cmp.Or(j.namesake, v.String()+" is attached to instance "+id+", which is not in the VPC")
			}
		}
	}
	for _, v := range j.volumes {
		if v.ephemeral {
			// It goes with its machine.
			j.kept(v.resource)
			continue
		}
		// An attachment may be listed for a moment after its machine is gone.
		attached := slices.DeleteFunc(slices.Clone(v.machines), func(id string) bool { return !exists[id] })
		j.judgeUnscoped(v.resource, j.claims[v.key()], sweep.Volumes, attached)
	}
	for _, r := range j.snapshots {
		j.judgeUnscoped(r, attribute(r, snapshotPrint(r), cluster), sweep.Snapshots, nil)
	}
	for _, r := range j.templates {
		j.judgeUnscoped(r, attribute(r, templatePrint(r), cluster), karpenterNodes, nil)
	}
}

func (j *judge) judgeUnscoped(r resource, c claim, optIn string, machines []string) {
	v := j.decide(r, c, optIn)
	if !r.tags.names(j.req.ClusterName) || j.orphans != nil {
		return
	}
	if c.standing == proven && !v.Pinned && j.namesake != "" {
		v.Proven = false
		v.stay("it may belong to another cluster of the same name: "+j.namesake, "")
	}
	var after []string
	if v.goes {
		// Data and templates outlast a skipped live-cluster check: a detached volume of a
		// running cluster is only waiting for its pod.
		after = append(v.hold(convert(machines, j.machineHolder)), j.clusterGone()...)
	}
	j.settle(r, v, false, deletion{kind: r.kind, id: r.ID}, after...)
}

// clusterGone returns a step that fails while the control plane or any node is still there.
func (j *judge) clusterGone() []string {
	if len(j.plan.Signs) == 0 {
		return nil
	}
	return []string{j.addStep(sweep.Step{Key: "gone:cluster", Op: refusal{"the cluster still lives: " + j.plan.Signs[0].Text}})}
}
