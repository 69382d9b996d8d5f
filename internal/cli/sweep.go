package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func (c *command) sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Example: strings.Join([]string{
			c.example("sweep"),
			c.example("sweep", "--yes --json"),
			c.example("sweep", "--kubeconfig ~/.kube/config --orphans-only"),
		}, "\n"),
		RunE: c.runSweep,
	}
	c.addClusterFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVarP(&c.yes, "yes", "y", false, "Do not ask. Leftovers that appear during the sweep go too.")
	c.options.ClusterWait = sweep.DefaultClusterWait
	flags.Var(durationFlag{&c.options.ClusterWait, sweep.ParseDuration}, "cluster-wait",
		"How long a running cluster may take to start shutting down before the sweep refuses.")
	flags.BoolVar(&c.options.AllowLive, "allow-live-cluster", false,
		"Skip the check that the cluster is gone, and so delete load balancers that may serve traffic.")
	c.addCommonFlags(cmd)
	return cmd
}

// sweepResult is the output of sweep --json.
type sweepResult struct {
	sweep.Report

	// Error is empty on success.
	Error string `json:"error"`
}

func (c *command) runSweep(cmd *cobra.Command, _ []string) error {
	req, err := c.request(cmd)
	if err != nil {
		return err
	}
	out := newScreen(c.Out)
	human := out
	if c.json {
		human = newScreen(c.Err)
	}

	report, err := c.sweep(cmd.Context(), human, req)
	result := sweepResult{Report: report}
	if err != nil {
		result.Error = c.explain(err)
	}
	if c.json {
		out.json(result)
	}
	if err != nil {
		return &failure{result.Error}
	}
	return out.failure()
}

func (c *command) sweep(ctx context.Context, human *screen, req sweep.Request) (sweep.Report, error) {
	job, plan, err := c.scan(ctx, req)
	if err != nil {
		return sweep.Declined(plan, err), err
	}
	c.showPlan(human, req, plan)
	c.showNotes(plan)
	if job.AllowLive {
		c.warn("The live-cluster check is off, so load balancers are deleted even while they serve traffic.")
	}
	if !c.yes {
		job.Confirmed = &plan
		if plan.Writes() && plan.Halt == "" {
			err = c.confirm(ctx, human)
		} else {
			// Nobody was asked, so nothing may be written even if a lock is lifted meanwhile.
			job.Confirmed = &sweep.Plan{}
		}
		if err != nil {
			return sweep.Declined(plan, err), err
		}
	}

	ctx, cancel := c.limit(ctx)
	defer cancel()
	live := &progress{screen: newScreen(c.Err)}
	job.Progress = live.show
	report, err := job.Sweep(ctx)
	live.clear()
	c.showReport(human, report, err)
	return report, err
}

// confirm asks at the terminal whether to carry out the plan that was shown on the screen.
func (c *command) confirm(ctx context.Context, shown *screen) error {
	if _, ok := terminal(c.In); !ok {
		return errors.New("nothing was changed, because there is no terminal to ask at: add --yes to sweep without asking")
	}
	if err := shown.failure(); err != nil {
		return err
	}
	prompt := newScreen(c.Err)
	prompt.printf("\nThis cannot be undone. Type %s to go ahead: ", prompt.paint(bold, "yes"))
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(c.In).ReadString('\n')
		answer <- line
	}()
	select {
	case <-ctx.Done():
		prompt.printf("\n")
	case line := <-answer:
		if strings.EqualFold(strings.TrimSpace(line), "yes") {
			return nil
		}
	}
	return errors.New("nothing was changed, because the answer was not yes")
}

func (c *command) showReport(s *screen, report sweep.Report, err error) {
	if live, ok := errors.AsType[*sweep.LiveClusterError](err); ok {
		s.printf("\nSigns of life after %s (--cluster-wait):\n", sweep.Brief(live.Waited))
		c.showSigns(s, live.Signs)
	} else {
		var rows []row
		for _, failed := range report.Failed {
			rows = append(rows, c.objectRow(failed.Object, c.voice().WhyFailed(failed)))
		}
		s.table(red, "Still standing", objectColumns(), rows)
	}
	switch {
	case err == nil && report.Changed():
		s.printf("\n%s %s. A fresh scan finds nothing more to delete.\n", s.paint(green, "Done:"), report.Tally())
	case err == nil:
		s.printf("\nNothing to sweep.\n")
	case report.Changed():
		s.printf("\nSo far, %s.\n", report.Tally())
	default:
		s.printf("\nNothing was deleted.\n")
	}
	if err == nil && slices.ContainsFunc(report.Kept, func(k sweep.Kept) bool { return k.Blocking }) && !c.orphansOnly {
		c.warn("Some of what was kept may still block the network.")
	}
}

func (c *command) explain(err error) string {
	text := c.voice().Explain(err)
	if _, live := errors.AsType[*sweep.LiveClusterError](err); live {
		return text + ": delete it first, use --orphans-only, or, if the signs of life are wrong, add --allow-live-cluster"
	}
	if errors.Is(err, context.Canceled) {
		return fmt.Sprintf("stopped (%s): run the command again to go on from here", text)
	}
	return text
}
