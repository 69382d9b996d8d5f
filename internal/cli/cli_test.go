package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/cli"
	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep/sweeptest"
)

const (
	target    = " memory --cluster-name c1 --network-id net-1"
	untouched = "group balancer lookalike"
)

func TestMain(m *testing.M) {
	for _, name := range []string{sweep.KeepVariable, sweep.IncludeVariable, "NO_COLOR", "TERM"} {
		if err := os.Unsetenv(name); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func estate() *sweeptest.Memory {
	return sweeptest.NewMemory(
		sweeptest.Thing{ID: "group", Cluster: "c1"},
		sweeptest.Thing{ID: "balancer", Name: "web-lb", Cluster: "c1", Owner: "default/web", Uses: []string{"group"}},
		sweeptest.Thing{ID: "lookalike", Cluster: "c10"},
	)
}

type result struct {
	code           int
	stdout, stderr string
}

func run(t *testing.T, cloud *sweeptest.Memory, line string, more ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	app := cli.App{Version: "1.2.3", Clouds: []sweep.Cloud{cloud.Cloud()}, Out: &stdout, Err: &stderr}
	code := app.Run(t.Context(), append(strings.Fields(line), more...))
	return result{code, stdout.String(), stderr.String()}
}

func TestCommands(t *testing.T) {
	running := func(w *sweeptest.World) { w.Signs = []sweep.Sign{{Text: "node n1 runs"}} }
	data := func(w *sweeptest.World) { w.Things[1].OptIn, w.Things[1].Uses = sweep.Volumes, nil }
	tests := []struct {
		line       string
		given      func(*sweeptest.World)
		env        [2]string
		code       int
		says, left string
	}{
		{line: "--version", says: "kubesweep 1.2.3\n"},
		{line: "--help", says: "  kubesweep sweep memory --cluster-name prod --network-id net-1\n"},
		{line: "scan memory --help", says: "volumes: Detached volumes."},
		{line: "completion bash", says: "__start_kubesweep"},
		{line: "__complete scan memory --include v", says: "volumes\tDetached"},
		{line: "", code: 2, says: "name a command"},
		{line: "scan", code: 2, says: "name a cloud: memory"},
		{line: "scan gcp --cluster-name c1", code: 2, says: `unknown cloud "gcp"`},
		{line: "scan" + target + " extra", code: 2, says: "extra"},
		{line: "sweep memory --yes --cluster-name c1", code: 2, says: "--network-id: it is required"},
		{line: "sweep memory --yes --network-id net-1 --cluster-name c*", code: 2, says: "wildcards"},
		{line: "sweep memory --yes --network-id net-1 --cluster-name=", code: 2, says: "must not be empty"},
		{line: "sweep" + target + " --yes --cluster-name c10", code: 2, says: "given twice"},
		{line: "sweep" + target + " --yes --peer-ids net-2,vpc-3", code: 2, says: `"vpc-3" is not a network ID`},
		{line: "sweep" + target + " --yes --include disks", code: 2, says: "the valid ones are volumes"},
		{line: "sweep" + target + " --yes --timeout 5", code: 2, says: "like 90s"},
		{line: "sweep" + target + " --yes --min-age 2h", code: 2, says: "--min-age has no effect without --orphans-only"},
		{line: "sweep" + target + " --yes --kubeconfig f", code: 2, says: "--kubeconfig has no effect"},
		{line: "sweep" + target + " --yes --orphans-only", code: 2, says: "needs --kubeconfig"},
		{line: "sweep" + target + " --yes", env: [2]string{sweep.IncludeVariable, "disks"}, code: 2, says: "KUBESWEEP_INCLUDE"},
		{line: "sweep" + target + " --yes --orphans-only --kubeconfig absent", code: 1, says: "absent"},
		{line: "scan" + target + " --profile missing", code: 1, says: "set --profile or the environment variable MEMORY_PROFILE"},
		{line: "scan memory --network-id net-1 --cluster-name C1", says: `belong to "c1", "c10". Names are compared exactly, so check --cluster-name`},
		{line: "scan" + target + " --keep absent", says: `matches "absent" in --keep`},
		{line: "scan" + target, given: data, says: "it blocks the network; to delete it, use --include volumes"},
		{line: "scan" + target, given: func(w *sweeptest.World) { w.ListError = errors.New("denied") }, code: 1, says: "denied"},
		{line: "sweep" + target, code: 1, says: "add --yes"},
		{line: "sweep" + target + " --yes", says: "Done: deleted 2 leftovers", left: "lookalike"},
		{line: "sweep" + target + " --yes --keep web-lb --keep x,group", says: "Nothing to sweep"},
		{line: "sweep" + target + " --yes", env: [2]string{sweep.KeepVariable, "group"}, says: "1 leftover", left: "group lookalike"},
		{line: "sweep" + target + " --yes", given: data, code: 1, says: "use --include volumes", left: "balancer lookalike"},
		{line: "sweep" + target + " --yes --include volumes", given: data, says: "2 leftovers", left: "lookalike"},
		{line: "sweep" + target + " --yes --cluster-wait 0", given: running, code: 1, says: "node n1 runs"},
		{line: "sweep" + target + " --yes --timeout 10ms", given: running, code: 1, says: "not finished within 10ms (--timeout)"},
		{line: "sweep" + target + " --yes --allow-live-cluster", given: running, says: "check is off", left: "lookalike"},
		{line: "sweep" + target, given: func(w *sweeptest.World) { w.Halt = "a lock is set" }, code: 1, says: "Error: a lock is set"},
		{line: "sweep" + target + " --region south", says: "The network does not exist."},
		{line: "survey memory --profile dev", says: "c1 (gone)\n  2 things\n  kubesweep scan" + target + " --region north --profile dev\n"},
	}
	for _, tt := range tests {
		t.Run(tt.line, func(t *testing.T) {
			cloud := estate()
			if tt.given != nil {
				cloud.Edit(tt.given)
			}
			if tt.env[0] != "" {
				t.Setenv(tt.env[0], tt.env[1])
			}
			if tt.left == "" {
				tt.left = untouched
			}
			got := run(t, cloud, tt.line)
			if got.code != tt.code || !strings.Contains(got.stdout+got.stderr, tt.says) || cloud.IDs() != tt.left {
				t.Errorf("want status %d, %q and %q left; got %d and %q left:\n%s%s", tt.code, tt.says, tt.left, got.code, cloud.IDs(), got.stdout, got.stderr)
			}
		})
	}
}

func TestScanTable(t *testing.T) {
	const want = `Cluster "c1" is gone.

To delete (1)
  KIND   OWNER        ID
  thing  default/web  balancer (web-lb)
      it names the cluster

To keep (1)
  KIND   OWNER  ID
  thing  -      group
      it is on the keep list

1 leftover to delete, 0 references to remove, 1 to keep.
`
	if diff := cmp.Diff(want, run(t, estate(), "scan"+target+" --keep group").stdout); diff != "" {
		t.Error(diff)
	}
}

// These outputs are a promise to scripts: fields may be added, but none may change.
func TestJSONIsStableAndAlone(t *testing.T) {
	const (
		balancer = `"kind":"thing","id":"balancer","name":"web-lb","controller":"test","owner":"default/web","reason":"it names the cluster"`
		kept     = `"kept":[{"kind":"thing","id":"group","name":"","controller":"test","owner":"","reason":"it is on the keep list","opt_in":"","blocking":true}]`
		scope    = `"scope":{"network_id":"net-1","region":"north"},"state":"gone"`
	)
	for line, want := range map[string]string{
		"scan" + target + " --keep group,absent": `{"cluster_state":"gone","leftovers":[{` + balancer + `}],"references":[],` + kept + `}`,
		"sweep" + target + " --keep group --yes": `{"deleted":[{` + balancer + `}],"removed_references":[],` + kept + `,"failed":[],"error":""}`,
		"sweep" + target + " --keep group": `{"deleted":[],"removed_references":[],` + kept +
			`,"failed":[{` + balancer + `,"error":"the sweep stopped before it was removed","opt_in":""}],` +
			`"error":"nothing was changed, because there is no terminal to ask at: add --yes to sweep without asking"}`,
		"survey memory": `{"clusters":[` +
			`{"name":"c1",` + scope + `,"counts":{"thing":2},"command":"kubesweep scan` + target + ` --region north"},` +
			`{"name":"c10",` + scope + `,"counts":{"thing":1},"command":"kubesweep scan memory --cluster-name c10 --network-id net-1 --region north"}]}`,
	} {
		var got bytes.Buffer
		if err := json.Compact(&got, []byte(run(t, estate(), line, "--json").stdout)); err != nil || got.String() != want {
			t.Errorf("%s: %v\n got %s\nwant %s", line, err, &got, want)
		}
	}
}

func TestNamesFromTheCloudStayText(t *testing.T) {
	const hostile = "a\x1b[2J\r\u009b\u202e\x7f\U000e0001\nb"
	for _, line := range []string{"scan" + target, "sweep" + target + " --yes", "survey memory", "scan memory --network-id net-1 --cluster-name x"} {
		for _, format := range []string{"--json=false", "--json"} {
			cloud := sweeptest.NewMemory(
				sweeptest.Thing{ID: "id" + hostile, Name: hostile, Owner: hostile, Cluster: "c1"},
				sweeptest.Thing{ID: "other", Cluster: hostile},
			)
			cloud.Edit(func(w *sweeptest.World) {
				w.Refuse = func(context.Context, string) error { return errors.New(hostile) }
			})
			got := run(t, cloud, line, format)
			all := got.stdout + got.stderr
			if strings.ContainsFunc(all, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) || strings.Contains(all, "\nb") {
				t.Errorf("%s %s printed %q", line, format, all)
			}
			if format == "--json" && !json.Valid([]byte(got.stdout)) {
				t.Errorf("%s printed invalid JSON: %s", line, got.stdout)
			}
		}
	}
}

func TestSurveysCommandIsSafeToPaste(t *testing.T) {
	const name = `it's $(echo x) "y"; z`
	var survey struct{ Clusters []struct{ Command string } }
	got := run(t, sweeptest.NewMemory(sweeptest.Thing{ID: "a", Cluster: name}), "survey memory --json")
	if err := json.Unmarshal([]byte(got.stdout), &survey); err != nil {
		t.Fatal(err)
	}
	seen, err := exec.CommandContext(t.Context(), "sh", "-c", `kubesweep() { printf %s "$4"; }; `+survey.Clusters[0].Command).Output()
	if err != nil || string(seen) != name {
		t.Errorf("the shell read %q, %v", seen, err)
	}
}
