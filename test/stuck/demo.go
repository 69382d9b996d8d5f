package stuck

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

// Demo is the main function of a cloud's demo. It fails unless the story comes true.
func Demo(stage Stage) {
	harness.Program(func(t harness.T) {
		say := func(format string, args ...any) { fmt.Fprintf(os.Stdout, "\n==> "+format+"\n", args...) }
		show := func(r run, line string) *harness.Workspace {
			say("%s", line)
			shown := r.With()
			shown.Echo = &withoutPlan{out: os.Stdout}
			return shown
		}

		say("Part 1 of 2, without kubesweep: starting a local cloud and applying a network and a cluster")
		r := start(t, stage, harness.Terraform, false)
		say("%s", r.Story)
		show(r, "terraform destroy").Destroy().Exits(t, 1, r.Refusal)
		scan := r.commandLine("scan")
		show(r, "kubesweep "+strings.Join(scan, " ")).Kubesweep(scan...).Must(t)

		say("Part 2 of 2, with kubesweep_%s_cleanup: applying the same again", r.Cloud)
		r = start(t, stage, harness.Terraform, true)
		say("%s", r.Story)
		show(r, "terraform destroy").Destroy().Must(t, "Swept cluster")
		r.State().Require(t, r.empty)
		say("Without the resource, the destroy failed with %s. With it, nothing is left.", r.Refusal)
	})
}

// withoutPlan passes on Terraform's output, less the refresh and the attribute-by-attribute plan.
type withoutPlan struct {
	out     io.Writer
	partial string
	inPlan  bool
}

func (w *withoutPlan) Write(data []byte) (int, error) {
	lines := strings.Split(w.partial+string(data), "\n")
	w.partial = lines[len(lines)-1]
	for _, line := range lines[:len(lines)-1] {
		w.inPlan = strings.HasPrefix(line, "Terraform used the selected") || w.inPlan && !strings.HasPrefix(line, "Plan:")
		if !w.inPlan && !strings.Contains(line, "Refreshing state") {
			if _, err := fmt.Fprintln(w.out, line); err != nil {
				return 0, err
			}
		}
	}
	return len(data), nil
}
