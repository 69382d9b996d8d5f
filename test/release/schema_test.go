package release_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

const schemaFile = "testdata/schema.txt"

// surface maps the path of each type, block and attribute to its type and flags.
type surface map[string]string

// flattener walks a schema.
type flattener struct {
	surface     surface
	undescribed []string
}

func (f *flattener) block(path, shape string, block *tfjson.SchemaBlock) {
	f.add(path, shape, block.Description)
	f.attributes(path, block.Attributes)
	for name, nested := range block.NestedBlocks {
		f.block(path+"."+name, string(nested.NestingMode)+"_block", nested.Block)
	}
}

func (f *flattener) attributes(parent string, attributes map[string]*tfjson.SchemaAttribute) {
	for name, a := range attributes {
		path := parent + "." + name
		var shape string
		if nested := a.AttributeNestedType; nested != nil {
			shape = string(nested.NestingMode) + "_of_object"
			f.attributes(path, nested.Attributes)
		} else {
			shape = strings.ReplaceAll(a.AttributeType.FriendlyName(), " ", "_")
		}
		var flags []string
		for flag, set := range map[string]bool{"required": a.Required, "optional": a.Optional, "computed": a.Computed, "sensitive": a.Sensitive} {
			if set {
				flags = append(flags, flag)
			}
		}
		slices.Sort(flags)
		f.add(path, shape+" "+strings.Join(flags, " "), a.Description)
	}
}

func (f *flattener) add(path, shape, description string) {
	f.surface[path] = shape
	if description == "" {
		f.undescribed = append(f.undescribed, path)
	}
}

func currentSchema(t *testing.T) flattener {
	t.Helper()
	w := harness.NewWorkspace(t, harness.Terraform)
	w.Write("main.tf", requirement)
	w.Init()
	var all tfjson.ProviderSchemas
	harness.Check(t, json.Unmarshal([]byte(w.Command.Run(t, harness.Tool(t, harness.Terraform), "providers", "schema", "-json").Must(t).Stdout), &all))
	schema := all.Schemas["registry.terraform.io/kubesweep/kubesweep"]

	f := flattener{surface: surface{}}
	f.block("provider", "type", schema.ConfigSchema.Block)
	for name, s := range schema.ResourceSchemas {
		f.block("resource."+name, "type", s.Block)
	}
	for name, s := range schema.DataSourceSchemas {
		f.block("data."+name, "type", s.Block)
	}
	for name, s := range schema.ActionSchemas {
		f.block("action."+name, "type", s.Block)
	}
	return f
}

func (s surface) String() string {
	var text strings.Builder
	for _, path := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintln(&text, path, s[path])
	}
	return text.String()
}

func parseSurface(text string) surface {
	s := surface{}
	for line := range strings.Lines(text) {
		path, shape, _ := strings.Cut(strings.TrimSpace(line), " ")
		s[path] = shape
	}
	return s
}

// breaks lists the changes that would stop an existing configuration from working.
func breaks(before, after surface) []string {
	var found []string
	for path, was := range before {
		is, exists := after[path]
		old, current := strings.Fields(was), strings.Fields(is)
		switch {
		case !exists:
			found = append(found, path+" is gone")
		case old[0] != current[0], slices.Contains(old, "optional") && !slices.Contains(current, "optional"):
			found = append(found, fmt.Sprintf("%s was %s and is %s", path, was, is))
		}
	}
	for path, is := range after {
		if before[path] == "" && strings.Contains(is, "required") && before[path[:strings.LastIndex(path, ".")]] != "" {
			found = append(found, path+" is new and required")
		}
	}
	slices.Sort(found)
	return found
}

func TestSchema(t *testing.T) {
	t.Parallel()
	current := currentSchema(t)
	if len(current.undescribed) > 0 {
		t.Errorf("these have no description: %q", current.undescribed)
	}
	if *update {
		write(t, current.surface.String(), schemaFile)
	}
	recorded := parseSurface(read(t, schemaFile))
	if found := breaks(recorded, current.surface); len(found) > 0 {
		t.Fatalf("the schema breaks existing configurations:\n%s", strings.Join(found, "\n"))
	}
	if diff := cmp.Diff(recorded, current.surface); diff != "" {
		t.Fatalf("the schema changed; run make snapshots (-recorded +current):\n%s", diff)
	}
}

func TestBreakingChangesAreRecognised(t *testing.T) {
	t.Parallel()
	const before = "r type\nr.a string optional\n"
	for after, want := range map[string]string{
		before + "r.b string optional":                   "",
		before + "r.b single_block\nr.b.c bool required": "",
		before + "r.b string required":                   "r.b is new and required",
		"r type":                                         "r.a is gone",
		"r type\nr.a bool optional":                      "r.a was string optional and is bool optional",
		"r type\nr.a string required":                    "r.a was string optional and is string required",
	} {
		if got := strings.Join(breaks(parseSurface(before), parseSurface(after)), "; "); got != want {
			t.Errorf("%q: got %q, want %q", after, got, want)
		}
	}
}
