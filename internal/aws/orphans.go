package aws

import (
	"fmt"
	"regexp"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func (e *estate) JudgeOrphans(req sweep.Request, live sweep.Workloads) (sweep.Plan, error) {
	j := newJudge(e, req)
	if err := j.checkNodes(live.Nodes); err != nil {
		return sweep.Plan{}, err
	}
	j.orphans = newOrphanage(j, live)
	return j.run(), nil
}

var providerIDPattern = regexp.MustCompile(`^aws://(?:[^/]*/)*(i-[0-9a-f]+)$`)

// checkNodes proves that the nodes are this cluster's. Autoscaling adds and removes nodes between
// the two listings, so a minority may be missing. Fargate and hybrid nodes are no instances.
func (j *judge) checkNodes(nodes []sweep.Node) error {
	ours, missing, example := 0, 0, "none of its nodes is an EC2 instance"
	for _, node := range nodes {
		match := providerIDPattern.FindStringSubmatch(node.ProviderID)
		if match == nil {
			continue
		}
		is := fmt.Sprintf("node %s is instance %s", node.Name, match[1])
		switch m := j.machineByID[match[1]]; {
		case m == nil:
			missing, example = missing+1, is+", which is not in "+j.vpc
		case m.tags.names(j.req.ClusterName) && (len(m.tags.clusters()) == 1 || m.tags[clusterKeyPrefix+j.req.ClusterName] == "owned"):
			ours++
		default:
			return &sweep.WrongClusterError{Evidence: fmt.Sprintf("%s, which is not tagged as a node of %q", is, j.req.ClusterName)}
		}
	}
	if ours <= missing {
		return &sweep.WrongClusterError{Evidence: example}
	}
	return nil
}

// unwanted says whether a running cluster has given an object up. Its zero value says that the
// object is in use, or that nothing proves otherwise.
type unwanted struct {
	// because is the proof that it is an orphan.
	because string
	// but is why it stays for now all the same.
	but string
}

func (u unwanted) apply(v *verdict) {
	switch {
	case u.because == "":
		v.goes, v.related = false, false
	case !v.goes:
	case u.but != "":
		v.stay(u.because+", but "+u.but, "")
	default:
		v.Reason = u.because + "; " + v.Reason
	}
}
