package harness

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// State is everything that a test cloud holds. Each key names one object, or one entry of an
// object such as a rule or a route, and its value describes it without etags and timestamps.
// Words in a key are separated by spaces, as in "rule sgr-1 of sg-1".
type State map[string]string

// Without returns the state less every key that has one of the IDs as a word. It fails on an
// ID that removes nothing, which would make an expectation empty.
func (s State) Without(t T, ids ...string) State {
	t.Helper()
	rest := maps.Clone(s)
	for _, id := range ids {
		found := false
		for key := range s {
			if key == id || slices.Contains(strings.Fields(key), id) {
				delete(rest, key)
				found = true
			}
		}
		if !found {
			t.Fatalf("the state has no %q", id)
		}
	}
	return rest
}

// Require fails unless the cloud's state is exactly the wanted one.
func (s State) Require(t T, want State) {
	t.Helper()
	if !maps.Equal(s, want) {
		t.Fatalf("the cloud's state differs (-want +got):\n%s", cmp.Diff(want, s))
	}
}
