package sweep

import (
	"slices"
	"strings"
)

// KeepList matches objects against the user's keep entries and notes which entries matched.
// It ignores case and padding, because a looser match can only keep more.
type KeepList struct {
	entries []string
	matched map[string]bool
}

// NewKeepList returns a list for one run of a judge. Empty entries are ignored.
func NewKeepList(entries []string) *KeepList {
	list := &KeepList{matched: map[string]bool{}}
	for _, entry := range entries {
		key := foldKeep(entry)
		if _, seen := list.matched[key]; key != "" && !seen {
			list.entries = append(list.entries, entry)
			list.matched[key] = false
		}
	}
	return list
}

// Has reports whether any of an object's IDs and names is listed. A judge asks it about every
// object in the inventory, foreign ones too, so that Unmatched is accurate.
func (l *KeepList) Has(names ...string) bool {
	if len(l.entries) == 0 {
		return false
	}
	found := false
	for _, name := range names {
		key := foldKeep(name)
		if _, listed := l.matched[key]; listed {
			l.matched[key], found = true, true
		}
	}
	return found
}

// Unmatched returns the entries that named no object given to Has, sorted.
func (l *KeepList) Unmatched() []string {
	var unmatched []string
	for _, entry := range l.entries {
		if !l.matched[foldKeep(entry)] {
			unmatched = append(unmatched, entry)
		}
	}
	slices.Sort(unmatched)
	return unmatched
}

func foldKeep(text string) string {
	return strings.ToLower(strings.TrimSpace(text))
}
