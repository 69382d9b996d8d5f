package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func (c *command) surveyCommand() *cobra.Command {
	line := "  kubesweep survey " + c.cloud.Name
	cmd := &cobra.Command{
		Example: line + "\n" + line + ` --json | jq '.clusters[] | select(.state == "gone")'`,
		RunE:    c.runSurvey,
	}
	c.addCommonFlags(cmd)
	return cmd
}

// surveyResult is the output of survey --json.
type surveyResult struct {
	Clusters []surveyed `json:"clusters"`
}

type surveyed struct {
	sweep.Sighting

	// Command scans the cluster. It is empty if scan would refuse the name.
	Command string `json:"command"`
}

func (c *command) runSurvey(cmd *cobra.Command, _ []string) error {
	ctx, cancel := c.limit(cmd.Context())
	defer cancel()
	session, err := c.session(ctx)
	if err != nil {
		return c.fail(err)
	}
	sightings, err := session.Survey(ctx)
	if err != nil {
		return c.fail(cmp.Or(context.Cause(ctx), err))
	}
	result := surveyResult{Clusters: []surveyed{}}
	for _, sighting := range sightings {
		result.Clusters = append(result.Clusters, surveyed{sighting, c.scanLine(sighting)})
	}
	// Dead clusters come first, as "gone" does in the alphabet.
	slices.SortFunc(result.Clusters, func(a, b surveyed) int {
		return cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Command, b.Command))
	})

	out := newScreen(c.Out)
	if c.json {
		out.json(result)
	} else {
		showSurvey(out, result.Clusters)
	}
	return out.failure()
}

func showSurvey(s *screen, clusters []surveyed) {
	gone := 0
	for _, cluster := range clusters {
		colour := green
		if cluster.State == sweep.Gone {
			colour = red
			gone++
		}
		var counts []string
		for _, kind := range slices.Sorted(maps.Keys(cluster.Counts)) {
			counts = append(counts, sweep.Count(cluster.Counts[kind], sweep.Noun(kind)))
		}
		s.printf("%s (%s)\n", s.paint(bold, sweep.Printable(cluster.Name)), s.paint(colour, string(cluster.State)))
		s.paragraph("  ", strings.Join(counts, ", "))
		s.printf("  %s\n\n", s.paint(faint, cmp.Or(cluster.Command, "kubesweep cannot scan a cluster of this name")))
	}
	if len(clusters) == 0 {
		s.printf("No cluster has leftovers here.\n")
		return
	}
	s.printf("%s, of which %d gone.", sweep.Count(len(clusters), "cluster"), gone)
	if gone < len(clusters) {
		s.printf(" A running cluster's counts include what it uses.")
	}
	s.printf("\n")
}

// scanLine returns the command that scans a cluster with the same credentials.
func (c *command) scanLine(sighting sweep.Sighting) string {
	if sweep.CheckClusterName(sighting.Name) != nil {
		return ""
	}
	words := []string{"kubesweep", "scan", c.cloud.Name, "--cluster-name", shellWord(sighting.Name)}
	for _, argument := range slices.Concat(c.cloud.Scope, c.login()) {
		if value := cmp.Or(sighting.Scope[argument.Name], c.values.One(argument.Name)); value != "" {
			words = append(words, "--"+flagName(argument.Name), shellWord(value))
		}
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w./:,@+-]+$`)

// shellWord quotes text from the cloud so that it is safe to paste into a POSIX shell.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return fmt.Sprintf("'%s'", strings.ReplaceAll(sweep.Printable(text), "'", `'\''`))
}
