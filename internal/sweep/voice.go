package sweep

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Voice words advice for one front end, which speaks either of arguments or of flags.
// Everything it returns is safe to print.
type Voice struct {
	// Argument spells an argument, such as "pod_cidrs".
	Argument func(name string) string
	// OptIn spells the use of an opt-in.
	OptIn func(name string) string
	// Setting spells a cloud's sign-in setting, or returns "" if the front end lacks it.
	Setting func(name string) string
}

// WhyKept says why an object stays, and what would change that.
func (v Voice) WhyKept(kept Kept) string {
	text := Printable(kept.Reason)
	// What the user pinned is usually Terraform's own, and about to be destroyed.
	if kept.Blocking && !kept.Pinned {
		text += "; it blocks the network"
	}
	if kept.Needs != "" {
		text += "; to judge it, set " + v.Argument(kept.Needs)
	}
	return text + v.toDelete(kept.OptIn)
}

// WhyFailed says why a leftover still stands, and what would change that.
func (v Voice) WhyFailed(failure Failure) string {
	return Printable(failure.Error) + v.toDelete(failure.OptIn)
}

// Sign words a sign of life.
func (v Voice) Sign(sign Sign) string {
	return Printable(sign.Text) + v.toDelete(sign.OptIn)
}

func (v Voice) toDelete(optIn string) string {
	if optIn == "" {
		return ""
	}
	return "; to delete it, use " + v.OptIn(optIn)
}

// Notes returns the sentences that a user should read beside a plan.
func (v Voice) Notes(plan Plan) []string {
	notes := slices.Clone(plan.Warnings)
	if others := plan.onlyOthers(); len(others) > 0 {
		notes = append(notes, fmt.Sprintf("Nothing in scope belongs to this cluster, but some objects belong to %s. "+
			"Names are compared exactly, so check %s.", quoted(others), v.Argument("cluster_name")))
	}
	if len(plan.UnmatchedKeep) > 0 {
		notes = append(notes, fmt.Sprintf("Nothing in scope matches %s in %s, so that protects nothing.",
			quoted(plan.UnmatchedKeep), v.Argument("keep")))
	}
	for i, note := range notes {
		notes[i] = Printable(note)
	}
	return notes
}

// onlyOthers returns the other clusters in scope, if there is no trace of this one.
func (p Plan) onlyOthers() []string {
	if p.Writes() || len(p.Signs) > 0 || slices.ContainsFunc(p.Kept, func(k Kept) bool { return k.Proven }) {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(p.OtherClusters)))
}

// Explain words an error, with the setting that fixes it if there is one.
func (v Voice) Explain(err error) string {
	// Joined errors keep a line each.
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	text := strings.Join(lines, "\n  ")
	missing, ok := errors.AsType[*SettingError](err)
	if !ok {
		return text
	}
	var ways []string
	if missing.Setting != "" && v.Setting(missing.Setting) != "" {
		ways = append(ways, v.Setting(missing.Setting))
	}
	if missing.Env != "" {
		ways = append(ways, "the environment variable "+missing.Env)
	}
	if len(ways) == 0 {
		return text
	}
	return text + "; set " + strings.Join(ways, " or ")
}

func quoted(names []string) string {
	const most = 10
	var list []string
	for _, name := range names[:min(len(names), most)] {
		list = append(list, fmt.Sprintf("%q", name))
	}
	if len(names) > most {
		list = append(list, fmt.Sprintf("%d more", len(names)-most))
	}
	return strings.Join(list, ", ")
}
