package release_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

// exampleFolders returns every root module under examples, relative to the checkout.
func exampleFolders(t *testing.T) []string {
	t.Helper()
	var folders []string
	harness.Check(t, fs.WalkDir(os.DirFS(harness.Root(t)), "examples", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "modules", entry.Name() == ".terraform":
			return fs.SkipDir
		case filepath.Ext(path) == ".tf" && !slices.Contains(folders, filepath.Dir(path)):
			folders = append(folders, filepath.Dir(path))
		}
		return nil
	}))
	if len(folders) == 0 {
		t.Fatal("found no examples")
	}
	return folders
}

var registryModule = regexp.MustCompile(`source\s*= "terraform-aws-modules/(\w+)/aws"\s+version\s*= ".*"`)

// useStandIns replaces registry modules, which tests cannot download, with local ones that
// have the same dependencies between inputs and outputs.
func useStandIns(t *testing.T, w *harness.Workspace) {
	t.Helper()
	w.Copy("test/release/testdata/standins")
	w.Write("main.tf", registryModule.ReplaceAllString(read(t, w.Dir, "main.tf"), `source = "./$1"`))
}

func TestExamplesValidate(t *testing.T) {
	t.Parallel()
	for _, folder := range exampleFolders(t) {
		for _, program := range programs() {
			if program == harness.OpenTofu && strings.HasPrefix(folder, "examples/actions/") {
				continue // OpenTofu has no actions.
			}
			t.Run(strings.TrimPrefix(folder, "examples/")+"/"+program, func(t *testing.T) {
				t.Parallel()
				w := harness.NewWorkspace(t, program)
				w.Copy(folder)
				switch filepath.Dir(folder) {
				case "examples/actions", "examples/data-sources":
					w.Write("versions.tf", requirement)
				}
				if folder == "examples/stacks/aws-eks" {
					useStandIns(t, w)
				}
				w.Init()
				w.Run("validate").Must(t, "The configuration is valid.")
			})
		}
	}
}
