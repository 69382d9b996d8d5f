package provider

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// voice speaks of arguments.
func (p Platform) voice() sweep.Voice {
	return sweep.Voice{
		Argument: func(name string) string { return name },
		OptIn:    func(name string) string { return fmt.Sprintf("include = [%q]", name) },
		Setting:  func(name string) string { return fmt.Sprintf("%s in the provider's %s block", name, p.cloud.Name) },
	}
}

// message is a diagnostic's detail, as paragraphs.
type message []string

func (m *message) add(paragraphs ...string) { *m = append(*m, paragraphs...) }

// list adds a heading and its items, unless there are none. Terraform does not wrap them.
func (m *message) list(heading string, items []string) {
	if len(items) > 0 {
		m.add(heading + ":\n  - " + strings.Join(items, "\n  - "))
	}
}

func (m *message) String() string { return strings.Join(*m, "\n\n") }

// abridged shortens a list of things that need no decision. The log has them all.
func abridged(items []string) []string {
	const most = 50
	if len(items) <= most {
		return items
	}
	return append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
}

func (p Platform) objectLines(objects []sweep.Object) []string {
	return abridged(each(objects, func(object sweep.Object) string {
		if object.Owner == "" {
			return p.cloud.Describe(object)
		}
		return p.cloud.Describe(object) + ", made for " + sweep.Printable(object.Owner)
	}))
}

func (p Platform) referenceLines(refs []sweep.Reference) []string {
	return abridged(each(refs, p.cloud.DescribeReference))
}

// keptLines puts blockers first.
func (p Platform) keptLines(kept []sweep.Kept) []string {
	var blocking, others []string
	for _, k := range kept {
		line := p.cloud.Describe(k.Object) + ": " + p.voice().WhyKept(k)
		if k.Blocking {
			blocking = append(blocking, line)
		} else {
			others = append(others, line)
		}
	}
	return append(abridged(blocking), abridged(others)...)
}

// outcome words what a sweep did. It returns an empty message if there is nothing to say.
func (p Platform) outcome(report sweep.Report, err error) message {
	voice := p.voice()
	var m message
	if live, ok := errors.AsType[*sweep.LiveClusterError](err); ok {
		m.list(fmt.Sprintf("After %s (cluster_wait), it still shows signs of life", sweep.Brief(live.Waited)), abridged(each(live.Signs, voice.Sign)))
	} else {
		if _, incomplete := errors.AsType[*sweep.IncompleteError](err); err != nil && !incomplete {
			m.add(voice.Explain(err))
		}
		if err != nil && report.Last.Writes() && report.Last.State() == sweep.Stopping {
			m.list("The cluster is still shutting down", abridged(each(report.Last.Signs, voice.Sign)))
		}
		m.list("Still standing", each(report.Failed, func(f sweep.Failure) string {
			return p.cloud.Describe(f.Object) + ": " + voice.WhyFailed(f)
		}))
		m.list("Kept", p.keptLines(slices.DeleteFunc(slices.Clone(report.Kept), sweep.Kept.Unresolved)))
	}
	m.list("Deleted", p.objectLines(report.Deleted))
	m.list("Removed from objects that stay", p.referenceLines(report.RemovedReferences))
	if err != nil && !report.Changed() {
		m.add("Nothing was deleted.")
	}
	m.add(voice.Notes(report.First)...)
	return m
}

// headline is the summary of a sweep's diagnostic.
func headline(cluster string, report sweep.Report, err error) string {
	switch {
	case isLive(err):
		return fmt.Sprintf("Cluster %q is still running", cluster)
	case err != nil && len(report.Failed) > 0:
		return fmt.Sprintf("Could not remove %s of cluster %q", sweep.Count(len(report.Failed), "leftover"), cluster)
	case err != nil:
		return fmt.Sprintf("Could not sweep cluster %q", cluster)
	case report.Changed():
		return fmt.Sprintf("Swept cluster %q: %s", cluster, report.Tally())
	}
	return fmt.Sprintf("Nothing to sweep for cluster %q", cluster)
}

func isLive(err error) bool {
	_, live := errors.AsType[*sweep.LiveClusterError](err)
	return live
}

func warnAllowLive(diags *diag.Diagnostics) {
	diags.AddWarning("The live-cluster check is off",
		"allow_live_cluster is set, so a sweep deletes a cluster's load balancers even while they serve traffic. "+
			"Remove it as soon as this run is done.")
}

// The ways out of a stuck destroy avoid the resource's own arguments: Delete sees only the
// last applied ones, and an apply in mid-destroy would rebuild the cluster.
const (
	overridesAdvice = "To change this without an apply, set keep or include in the provider block, or " +
		sweep.KeepVariable + " or " + sweep.IncludeVariable + " (comma-separated)."
	failureAdvice = "The resource stays in state, so the next destroy tries again. " + overridesAdvice +
		" To let the destroy go on regardless, set " + onFailureVariable + "=warn."
	renameAdvice = "If the cluster is meant to stay, this resource was renamed, replaced or removed. " +
		"To drop the old one without a sweep, apply once with " + onFailureVariable + "=warn, " +
		"use a removed block with lifecycle { destroy = false }, or run terraform state rm on it. " +
		"To rename it, use a moved block from the start."
	orderAdvice = "If the cluster is being destroyed, it must depend on this resource: " +
		"give it its subnets through this resource's subnet_ids. If the signs of life are wrong, " +
		"set allow_live_cluster in the provider block for one run."
)
