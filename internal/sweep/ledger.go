package sweep

import (
	"errors"
	"slices"
)

var errUnconfirmed = errors.New("it was not in the confirmed plan; sweep again to review it")

// ledger remembers what became of each step over the rounds of one sweep.
type ledger struct {
	// confirmed is nil when everything is allowed.
	confirmed map[subject]bool
	scanned   bool
	first     Plan
	last      Plan
	// ranSinceScan holds the steps that succeeded after the last plan was made.
	ranSinceScan map[string]bool
	succeeded    map[string]bool
	// errs holds the latest error of each step that has not succeeded since.
	errs map[string]error
	// refused holds why each object whose deletion failed for good did so.
	refused map[subject]error
	deleted []Object
	removed []Reference
}

// subject identifies an object or a reference across scans.
type subject struct{ kind, id, holder, target string }

func (o Object) subject() subject    { return subject{kind: o.Kind, id: o.ID} }
func (r Reference) subject() subject { return subject{r.Kind, r.ID, r.HolderID, r.TargetID} }

func (s Step) subjects() []subject {
	subjects := make([]subject, 0, len(s.Deletes)+len(s.Removes))
	for _, object := range s.Deletes {
		subjects = append(subjects, object.subject())
	}
	for _, ref := range s.Removes {
		subjects = append(subjects, ref.subject())
	}
	return subjects
}

func subjectsOf(steps []Step) map[subject]bool {
	set := map[subject]bool{}
	for _, step := range steps {
		for _, s := range step.subjects() {
			set[s] = true
		}
	}
	return set
}

func newLedger(confirmed *Plan) *ledger {
	book := &ledger{succeeded: map[string]bool{}, errs: map[string]error{}, refused: map[subject]error{}}
	if confirmed != nil {
		book.confirmed = subjectsOf(confirmed.Steps)
	}
	return book
}

func (l *ledger) saw(plan Plan) {
	if !l.scanned {
		l.first, l.scanned = plan, true
	}
	l.last, l.ranSinceScan = plan, map[string]bool{}
}

// runnable returns the plan's steps without those that failed for good or were not confirmed,
// those that wait for them, and preparations that then serve nothing.
func (l *ledger) runnable(plan Plan) []Step {
	held := l.hold(plan.Steps)
	needed := map[string]bool{}
	for i, step := range plan.Steps {
		if !held[i] {
			for _, key := range step.After {
				needed[key] = true
			}
		}
	}
	writes := plan.Writes()
	var steps []Step
	for i, step := range plan.Steps {
		if !held[i] && (!step.prepares() || needed[step.Key] && writes) {
			steps = append(steps, step)
		}
	}
	return steps
}

// hold marks the steps that must not run in this round, and records why.
func (l *ledger) hold(steps []Step) []bool {
	untried := map[string]bool{}
	for _, step := range steps {
		untried[step.Key] = !l.succeeded[step.Key] && l.errs[step.Key] == nil
	}
	held := make([]bool, len(steps))
	for i, step := range steps {
		err := l.errs[step.Key]
		switch {
		case l.confirmed != nil && slices.ContainsFunc(step.subjects(), func(s subject) bool { return !l.confirmed[s] }):
			held[i], l.errs[step.Key] = true, errUnconfirmed
		case ClassOf(err) == InUse:
			// A holder that arrived late has a step of its own now, which earns another try.
			held[i] = !slices.ContainsFunc(step.After, func(key string) bool { return untried[key] })
		default:
			held[i] = final(err)
		}
	}
	graph := newGraph(steps)
	for i, direct := range slices.Clone(held) {
		if !direct {
			continue
		}
		graph.eachAfter(i, func(after int) {
			if !held[after] {
				held[after], l.errs[steps[after].Key] = true, skipped(steps[i].Op, l.errs[steps[i].Key])
			}
		})
	}
	return held
}

// final reports whether err is the step's own failure, and one that judging again cannot cure.
func final(err error) bool {
	_, wasSkipped := errors.AsType[*skippedError](err)
	return err != nil && !wasSkipped && ClassOf(err) != Conflict && !errors.Is(err, errUnconfirmed)
}

// record notes a round's outcomes, and reports whether any step was settled for the first time.
func (l *ledger) record(steps []Step, results map[string]error) bool {
	advanced := false
	for _, step := range steps {
		err, ended := results[step.Key]
		switch {
		case !ended:
		case err != nil:
			l.errs[step.Key] = err
			if final(err) {
				advanced = true
				for _, object := range step.Deletes {
					l.refused[object.subject()] = err
				}
			}
		default:
			advanced = advanced || !l.succeeded[step.Key]
			l.succeeded[step.Key], l.ranSinceScan[step.Key] = true, true
			delete(l.errs, step.Key)
			l.deleted = append(l.deleted, step.Deletes...)
			l.removed = append(l.removed, step.Removes...)
		}
	}
	return advanced
}

// report sums up the sweep, which was cut short if stopped is set.
func (l *ledger) report(stopped error) Report {
	standing := slices.DeleteFunc(slices.Clone(l.last.Steps), func(s Step) bool { return l.ranSinceScan[s.Key] })
	failed := []Failure{}
	for _, step := range standing {
		failed = append(failed, step.failures(l.whyStanding(step, stopped))...)
	}
	for _, kept := range l.last.Kept {
		if kept.Unresolved() {
			failed = append(failed, Failure{Object: kept.Object, Error: kept.Reason, OptIn: kept.OptIn})
		} else if err := l.refused[kept.subject()]; err != nil {
			// Its proof has gone since, but this sweep saw that proof.
			failed = append(failed, Failure{Object: kept.Object, Error: err.Error(), OptIn: kept.OptIn})
		}
	}
	slices.SortStableFunc(failed, func(a, b Failure) int { return compareObjects(a.Object, b.Object) })
	failed = slices.CompactFunc(failed, func(a, b Failure) bool { return a.Object == b.Object })

	stands := subjectsOf(standing)
	deleted := slices.DeleteFunc(append([]Object{}, l.deleted...), func(o Object) bool { return stands[o.subject()] })
	removed := slices.DeleteFunc(append([]Reference{}, l.removed...), func(r Reference) bool { return stands[r.subject()] })
	return Report{
		Deleted:           sortedObjects(deleted),
		RemovedReferences: sortedReferences(removed),
		Kept:              append([]Kept{}, l.last.Kept...),
		Failed:            failed,
		First:             l.first,
		Last:              l.last,
	}
}

func (l *ledger) whyStanding(step Step, stopped error) string {
	err := l.errs[step.Key]
	skip, wasSkipped := errors.AsType[*skippedError](err)
	switch {
	case wasSkipped:
		return skip.Error() + ": " + skip.cause.Error()
	case err != nil:
		return err.Error()
	case stopped != nil:
		return "the sweep stopped before it was removed"
	case l.succeeded[step.Key]:
		return "the cloud accepted its removal but still lists it; something may be recreating it"
	}
	return "the sweep gave up before it was removed"
}
