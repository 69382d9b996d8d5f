package arm_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/arm"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

// recording is real traffic in go-vcr's format, as cloud-provider-azure ships it.
type recording struct {
	Interactions []struct {
		Request struct {
			Method, URL, Body string
			Headers           http.Header
		}
		Response struct {
			Code    int
			Body    string
			Headers http.Header
		}
	}
}

// TestRepliesMatchRecordedTraffic replays requests that were sent to Azure. Statuses, error
// codes and polling headers must be the same, and the simulator may invent no field.
func TestRepliesMatchRecordedTraffic(t *testing.T) {
	const module = "sigs.k8s.io/cloud-provider-azure/pkg/azclient"
	harness.Go(t, ".", "mod", "download", module).Must(t)
	dir := strings.TrimSpace(harness.Go(t, ".", "list", "-m", "-f", "{{.Dir}}", module).Must(t).Stdout)
	for _, kind := range []string{
		"loadbalancer", "backendaddresspool", "publicipaddress", "securitygroup", "routetable",
		"privatelinkservice", "subnet", "interface", "disk", "snapshot", "virtualmachinescaleset",
	} {
		t.Run(kind, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join(dir, kind+"client", "testdata", "AZURECLOUD.yaml"))
			harness.Check(t, err)
			var tape recording
			const anonymous = "/subscriptions/00000000-0000-0000-0000-000000000000"
			harness.Check(t, yaml.Unmarshal([]byte(strings.ReplaceAll(string(text), anonymous, "/subscriptions/"+arm.Subscription)), &tape))
			replay(t, tape)
		})
	}
}

func replay(t *testing.T, tape recording) {
	cloud, compared := start(t, arm.Options{}), 0
	for _, step := range tape.Interactions {
		target, err := url.Parse(step.Request.URL)
		harness.Check(t, err)
		if !strings.Contains(strings.ToLower(target.Path), "/resourcegroups/") {
			continue // Sign-in, and polls of operations that only Azure knew.
		}
		// The recorder blanks etags, so one that Azure accepted stands for the current one.
		ifMatch := step.Request.Headers.Get("If-Match")
		if ifMatch != "" && step.Response.Code != http.StatusPreconditionFailed {
			ifMatch = cloud.Get(target.Path).Text("etag")
		}
		got := send(t, cloud, step.Request.Method, target.Path, ifMatch, step.Request.Body)
		want, _ := arm.Parse([]byte(step.Response.Body))
		call := step.Request.Method + " " + arm.ShortID(target.Path)
		compared++
		if got.status != step.Response.Code || got.body.Text("error.code") != want.Text("error.code") {
			t.Errorf("%s gave %d %s, but Azure %d %s", call, got.status, got.body.Text("error.code"), step.Response.Code, want.Text("error.code"))
			continue
		}
		for _, name := range []string{"Azure-AsyncOperation", "Location"} {
			if step.Response.Headers.Get(name) != "" && got.header.Get(name) == "" {
				t.Errorf("%s lacks the header %s", call, name)
			}
		}
		if step.Request.Method == http.MethodGet {
			compareShapes(t, call, shape(got.body), shape(want))
		}
	}
	if compared < 5 {
		t.Errorf("only %d replies were compared", compared)
	}
}

func compareShapes(t *testing.T, call string, got, want map[string]string) {
	t.Helper()
	for path, kind := range got {
		if want[path] != kind {
			t.Errorf("%s has the %s %s, where Azure has %q", call, kind, path, want[path])
		}
	}
	for path := range want {
		for _, needed := range []string{".id", ".etag", ".ipAddress", ".privateIPAddress", ".diskState"} {
			if strings.HasSuffix(path, needed) && got[path] == "" {
				t.Errorf("%s lacks %s", call, path)
			}
		}
	}
}

// shape maps the path of each value to its type. Empty lists have none.
func shape(object arm.Object) map[string]string {
	paths := map[string]string{}
	for key, value := range object {
		list, isList := value.([]arm.Object)
		if child, isObject := value.(arm.Object); isObject {
			list, isList = []arm.Object{child}, true
		}
		if !isList {
			paths["."+key] = fmt.Sprintf("%T", value)
		}
		for _, child := range list {
			for path, kind := range shape(child) {
				paths["."+key+path] = kind
			}
		}
	}
	return paths
}
