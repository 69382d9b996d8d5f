package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func (c *command) scanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Example: strings.Join([]string{
			c.example("scan"),
			c.example("scan", "--json"),
			c.example("scan", "--kubeconfig ~/.kube/config --orphans-only"),
		}, "\n"),
		RunE: c.runScan,
	}
	c.addClusterFlags(cmd)
	c.addCommonFlags(cmd)
	return cmd
}

// scanResult is the output of scan --json.
type scanResult struct {
	ClusterState sweep.ClusterState `json:"cluster_state"`
	Leftovers    []sweep.Object     `json:"leftovers"`
	References   []sweep.Reference  `json:"references"`
	Kept         []sweep.Kept       `json:"kept"`
}

func (c *command) runScan(cmd *cobra.Command, _ []string) error {
	req, err := c.request(cmd)
	if err != nil {
		return err
	}
	_, plan, err := c.scan(cmd.Context(), req)
	if err != nil {
		return c.fail(err)
	}
	out := newScreen(c.Out)
	if c.json {
		out.json(scanResult{plan.State(), plan.Leftovers(), plan.References(), plan.Kept})
	} else {
		c.showPlan(out, req, plan)
	}
	c.showNotes(plan)
	return out.failure()
}

// scan connects and takes a first look.
func (c *command) scan(ctx context.Context, req sweep.Request) (sweep.Job, sweep.Plan, error) {
	ctx, cancel := c.limit(ctx)
	defer cancel()
	job := sweep.Job{Request: req, Options: c.options}
	if req.OrphansOnly {
		cluster, err := c.cluster.Connect(c.userAgent())
		if err != nil {
			return job, sweep.Plan{}, err
		}
		job.Workloads = cluster.Workloads
	}
	var err error
	if job.Session, err = c.session(ctx); err != nil {
		return job, sweep.Plan{}, err
	}
	plan, err := job.Scan(ctx)
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return job, plan, err
}

func (c *command) showPlan(s *screen, req sweep.Request, plan sweep.Plan) {
	s.printf("Cluster %q is %s.\n", req.ClusterName, s.paint(bold, string(plan.State())))
	if !req.OrphansOnly {
		c.showSigns(s, plan.Signs)
	}
	leftovers, references := plan.Leftovers(), plan.References()

	var rows []row
	for _, object := range leftovers {
		rows = append(rows, c.objectRow(object, sweep.Printable(object.Reason)))
	}
	s.table(red, "To delete", objectColumns(), rows)

	rows = nil
	for _, ref := range references {
		cells := []string{sweep.Noun(ref.Kind), c.cloud.Short(ref.ID), c.cloud.Short(ref.HolderID)}
		rows = append(rows, row{cells, sweep.Printable(ref.Reason)})
	}
	s.table(yellow, "To remove from objects that stay", []string{"KIND", "ID", "FROM"}, rows)

	rows = nil
	for _, kept := range plan.Kept {
		rows = append(rows, c.objectRow(kept.Object, c.voice().WhyKept(kept)))
	}
	s.table(green, "To keep", objectColumns(), rows)

	s.printf("\n%s to delete, %s to remove, %d to keep.\n",
		sweep.Count(len(leftovers), "leftover"), sweep.Count(len(references), "reference"), len(plan.Kept))
	if plan.Writes() && plan.State() != sweep.Gone && !req.OrphansOnly && !c.options.AllowLive {
		s.paragraph("", "This includes what the cluster still uses, so nothing is deleted until it is gone. "+
			"To find only what it no longer wants, use --kubeconfig FILE --orphans-only.")
	}
}

func (c *command) showSigns(s *screen, signs []sweep.Sign) {
	const most = 5
	for _, sign := range signs[:min(len(signs), most)] {
		s.paragraph("  ", c.voice().Sign(sign))
	}
	if len(signs) > most {
		s.printf("  and %d more signs of life\n", len(signs)-most)
	}
}

func (c *command) showNotes(plan sweep.Plan) {
	notes := c.voice().Notes(plan)
	if plan.Halt != "" {
		notes = append(notes, "Nothing can be changed: "+sweep.Printable(plan.Halt))
	}
	for _, note := range notes {
		c.warn(note)
	}
}

func (c *command) warn(text string) {
	s := newScreen(c.Err)
	s.paragraph("", fmt.Sprintf("%s %s", s.paint(yellow, "Warning:"), text))
}

func objectColumns() []string { return []string{"KIND", "OWNER", "ID"} }

func (c *command) objectRow(object sweep.Object, note string) row {
	noun := sweep.Noun(object.Kind)
	return row{[]string{noun, cmp.Or(sweep.Printable(object.Owner), "-"), strings.TrimPrefix(c.cloud.Describe(object), noun+" ")}, note}
}
