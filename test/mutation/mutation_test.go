package mutation_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
	"github.com/kubesweep/terraform-provider-kubesweep/test/mutation"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestInstrumentFindsEachCondition(t *testing.T) {
	const source = `package p
func f(a, b, c bool) bool {
	if a {
		return b && (c || !a)
	}
	// Equivalent mutant: an example.
	if b {
		return true
	}
	switch {
	case c:
	}
	return false
}`
	text, mutants, err := mutation.Instrument("f.go", source)
	harness.Check(t, err)
	var conditions []string
	for _, mutant := range mutants {
		conditions = append(conditions, mutant.Condition)
	}
	if want := []string{"a", "b", "c", "!a", "c"}; !slices.Equal(conditions, want) {
		t.Errorf("found %q, want %q", conditions, want)
	}
	want := `return (activeMutant == "f.go:4:10-11" || (b)) && ((activeMutant != "f.go:4:16-17" && (c)) || `
	if !strings.Contains(text, want) {
		t.Errorf("want %s in\n%s", want, text)
	}
}

func TestEveryOwnershipConditionMatters(t *testing.T) {
	for _, cloud := range []string{"aws", "azure", "openstack"} {
		t.Run(cloud, func(t *testing.T) {
			dir := filepath.Join(harness.Root(t), "internal", cloud)
			binary, mutants := instrument(t, dir)
			run := func(t *testing.T, id string, args ...string) harness.Result {
				return harness.Command{Dir: dir}.With(mutation.Variable+"="+id, "RAPID_NOFAILFILE=true", "RAPID_SHRINKTIME=1ms").
					Run(t, binary, append(args, "-test.short", "-test.failfast", "-test.timeout=5m")...)
			}
			run(t, "none").Must(t)
			for _, mutant := range mutants {
				// Most die in the quick tests that have Ownership in their name.
				if run(t, mutant.ID, "-test.run=Ownership").Code == 0 && run(t, mutant.ID).Code == 0 {
					t.Errorf("%s: no test fails without %s", mutant.ID, mutant.Condition)
				}
			}
			t.Logf("%d conditions", len(mutants))
		})
	}
}

// instrument builds a package's tests with a switch on every ownership condition.
func instrument(t *testing.T, dir string) (string, []mutation.Mutant) {
	t.Helper()
	scratch, overlay := t.TempDir(), map[string]string{}
	write := func(name, text string) string {
		path := filepath.Join(scratch, name)
		harness.Check(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	paths, err := filepath.Glob(filepath.Join(dir, "ownership*.go"))
	harness.Check(t, err)
	var all []mutation.Mutant
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		source, err := os.ReadFile(path)
		harness.Check(t, err)
		text, mutants, err := mutation.Instrument(filepath.Base(path), string(source))
		harness.Check(t, err)
		overlay[path], all = write(filepath.Base(path), text), append(all, mutants...)
	}
	if len(all) == 0 {
		t.Fatalf("%s has no conditions in ownership*.go", dir)
	}
	overlay[filepath.Join(dir, "mutant.go")] = write("mutant.go", mutation.Runtime(filepath.Base(dir)))
	spec, err := json.Marshal(map[string]map[string]string{"Replace": overlay})
	harness.Check(t, err)
	binary := filepath.Join(scratch, "mutants.test")
	harness.Go(t, dir, "test", "-c", "-vet=off", "-ldflags=-s -w", "-overlay", write("overlay.json", string(spec)), "-o", binary).Must(t)
	return binary, all
}
