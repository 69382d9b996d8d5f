package aws

import (
	_ "embed"
	"strings"
	"testing"
	"time"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/test/aws/ccm"
	"github.com/kubesweep/terraform-provider-kubesweep/test/aws/moto"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
	"github.com/kubesweep/terraform-provider-kubesweep/test/stuck"
)

//go:embed testdata/edge.tf
var edgeFile string

// entangled adds the leaks that hang any other wiring, because they hold the nodes' group and
// one is freed only by the node's end. Interfaces linger.
func entangled(t harness.T) stuck.Scene { return entangle(moto.NewAccount(t)) }

func entangle(account *moto.Account) stuck.Scene {
	s := scene(account)
	s.Leak = func(w *harness.Workspace) sweep.Values {
		n, node, nodes := applied(account, w)
		leakBoth(n, ccm.New(n, sceneCluster, node))
		n.Egress(elbGroup(n, sceneCluster, "mutual", owned(sceneCluster)), moto.Everything(nodes))
		n.Attach(cniInterface(n, sceneCluster, node, nodes), node)
		account.Behave(moto.Behaviour{Linger: 2 * time.Second})
		return nil
	}
	return s
}

// adopted adds an ALB of Terraform's, to which the controller has given its backend group.
func adopted(t harness.T) stuck.Scene {
	account := moto.NewAccount(t)
	s := entangle(account)
	files, leak := s.Files(true), s.Leak
	files["edge.tf"] = edgeFile
	s.Files = func(bool) map[string]string { return files }
	s.Leak = func(w *harness.Workspace) sweep.Values {
		n, _, nodes := applied(account, w)
		backend := backendGroup(n, sceneCluster)
		n.Ingress(nodes, moto.Everything(backend))
		moto.Do(t, n.ELBv2.SetSecurityGroups, &elbv2.SetSecurityGroupsInput{LoadBalancerArn: new(w.Output("edge")), SecurityGroups: []string{backend}})
		return leak(w)
	}
	return s
}

func TestDestroySucceedsFirstTry(t *testing.T) {
	t.Parallel()
	for _, program := range []string{harness.Terraform, harness.OpenTofu} {
		t.Run(program+" with an adopted ALB", func(t *testing.T) {
			t.Parallel()
			stuck.FirstTry(t, adopted, program)
		})
		t.Run(program+" one at a time", func(t *testing.T) {
			t.Parallel()
			stuck.FirstTry(t, entangled, program, "-parallelism=1")
		})
	}
}

func TestRescueByCommand(t *testing.T) {
	t.Parallel()
	stuck.RescueByCommand(t, Stage, harness.OpenTofu)
}

func TestRescueByAction(t *testing.T) {
	t.Parallel()
	stuck.RescueByAction(t, Stage)
}

// Terraform calls Delete for all of these, under a cluster that still serves traffic.
func TestChangingTheResourceUnderARunningCluster(t *testing.T) {
	t.Parallel()
	s := Stage(t)
	w := harness.NewWorkspace(t, harness.Terraform, s.Env...)
	for name, text := range s.Files(true) {
		w.Write(name, text)
	}
	wiring := strings.Replace(withCleanupFile, "  keep ", "  cluster_wait = \"0s\"\n  keep ", 1)
	renamed := strings.NewReplacer(`cleanup" "this"`, `cleanup" "renamed"`, "cleanup.this", "cleanup.renamed").Replace(wiring)
	w.Write("cluster.tf", wiring)
	w.Init()
	w.Apply().Must(t)
	s.Leak(w)
	running := s.State()

	refused := func(args ...string) {
		t.Helper()
		w.Apply(args...).Exits(t, 1, `Cluster "demo" is still running`, "instance i-", "Nothing was deleted", "moved block", "KUBESWEEP_ON_FAILURE=warn")
		s.State().Require(t, running)
	}
	refused("-replace=kubesweep_aws_cleanup.this")
	w.Write("cluster.tf", renamed)
	refused()
	w.Write("cluster.tf", withoutCleanupFile)
	refused()

	// The way out that the error gives.
	w.With("KUBESWEEP_ON_FAILURE=warn").Apply().Must(t, "is still running", "dropped from state")
	s.State().Require(t, running)
}
