// Package lab runs a real OpenStack control plane on loopback: see lab.sh.
package lab

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/project"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/record"
)

var running = flag.String("lab", "", "use the lab that \"lab.sh serve\" runs in this `folder`, and start none")

// Cloud is a running lab. Tests share it, each in a project of its own.
type Cloud struct {
	URLs     map[string]string `json:"urls"`
	Password string            `json:"password"`

	dir   string
	token string
	roles map[string]string
}

func script(t harness.T) string {
	return filepath.Join(harness.Root(t), "test", "openstack", "lab", "lab.sh")
}

// absence says why the lab cannot run here, or is empty.
var absence = harness.Shared(func(t harness.T) string {
	if result := (harness.Command{}).Run(t, script(t), "check"); result.Code != 0 {
		return strings.TrimSpace(result.Stderr) + "."
	}
	return ""
})

// Require returns the lab. Where it is not installed the test is skipped, except in CI.
func Require(t *testing.T) *Cloud {
	t.Helper()
	if testing.Short() {
		t.Skip("Not run against real OpenStack services, because of -short.")
	}
	if why := absence(t); why != "" && os.Getenv("CI") == "" {
		t.Skip("Not run against real OpenStack services. " + why)
	}
	return Get(t)
}

// Get returns the process's lab, starting it on first use.
var Get = harness.Shared(func(t harness.T) *Cloud {
	if why := absence(t); why != "" {
		t.Fatalf("%s", why)
	}
	c := &Cloud{dir: *running, roles: map[string]string{}}
	if c.dir == "" {
		c.dir = t.TempDir()
		ready := func() error { _, err := os.Stat(filepath.Join(c.dir, "clouds.yaml")); return err }
		harness.Command{}.Serve(t, ready, script(t), "serve", c.dir)
	}
	settings, err := os.ReadFile(filepath.Join(c.dir, "lab.json"))
	harness.Check(t, errors.Join(err, json.Unmarshal(settings, c)))

	c.token, _ = project.SignIn(t, c.AuthURL(), "admin", c.Password, record.Record{"name": "admin", "domain": record.Record{"id": "default"}})
	for _, role := range c.keystone(t, http.MethodGet, "/roles", nil).Children("roles") {
		c.roles[role.Text("name")] = role.ID()
	}
	return c
})

func (c *Cloud) keystone(t harness.T, method, path string, body record.Record) record.Record {
	t.Helper()
	return project.Send(t, method, c.AuthURL()+path, body, "X-Auth-Token", c.token).Must(t)
}

// AuthURL returns Keystone's address.
func (c *Cloud) AuthURL() string { return c.URLs["keystone"] + "/v3" }

// NewProject returns the ID of an empty project.
func (c *Cloud) NewProject(t harness.T) string {
	t.Helper()
	body := record.Record{"project": record.Record{"name": "project-" + rand.Text(), "domain_id": "default"}}
	return c.keystone(t, http.MethodPost, "/projects", body).Child("project").ID()
}

// NewUser returns the name and password of a user with roles in the project.
func (c *Cloud) NewUser(t harness.T, projectID string, roles ...string) (name, password string) {
	t.Helper()
	name = "user-" + rand.Text()
	body := record.Record{"user": record.Record{"name": name, "password": c.Password, "domain_id": "default"}}
	user := c.keystone(t, http.MethodPost, "/users", body).Child("user").ID()
	for _, role := range roles {
		c.keystone(t, http.MethodPut, "/projects/"+projectID+"/users/"+user+"/roles/"+c.roles[role], nil)
	}
	return name, c.Password
}

// Steer starts or ends an order for a project's load balancers: "hold" or "fail".
func (c *Cloud) Steer(t harness.T, projectID, order string, on bool) {
	t.Helper()
	path := filepath.Join(c.dir, order+"-"+projectID)
	if on {
		harness.Check(t, os.WriteFile(path, nil, 0o600))
	} else {
		harness.Check(t, os.Remove(path))
	}
}

// Patch changes a "user" or a "project" in Keystone.
func (c *Cloud) Patch(t harness.T, kind, id string, fields record.Record) {
	t.Helper()
	c.keystone(t, http.MethodPatch, "/"+kind+"s/"+id, record.Record{kind: fields})
}
