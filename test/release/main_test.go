// Package release_test checks what users receive: installation, release archives, examples,
// and compatibility with earlier versions.
package release_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

var update = flag.Bool("update", false, "record the schema, and the state files that are missing")

const requirement = `
terraform {
  required_providers {
    kubesweep = { source = "kubesweep/kubesweep" }
  }
}
`

func TestMain(m *testing.M) { harness.Main(m) }

func programs() []string { return []string{harness.Terraform, harness.OpenTofu} }

func read(t harness.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	harness.Check(t, err)
	return string(data)
}

func write(t harness.T, text string, path ...string) string {
	t.Helper()
	name := filepath.Join(path...)
	harness.Check(t, os.MkdirAll(filepath.Dir(name), 0o750))
	harness.Check(t, os.WriteFile(name, []byte(text), 0o600))
	return name
}
