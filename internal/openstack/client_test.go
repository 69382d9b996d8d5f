package openstack

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const signIn = "POST /v3/auth/tokens -> 201 CATALOG"

// script serves "request -> status body" lines, and requires exactly those requests in order.
// A request is its method, URI, If-Match header and, for a PUT, its body.
func script(t *testing.T, lines ...string) Config {
	t.Helper()
	isolate(t, "")
	var mu sync.Mutex
	var got, want []string
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var sent []byte
		if r.Method == http.MethodPut {
			sent, _ = io.ReadAll(r.Body)
		}
		got = append(got, strings.Join(strings.Fields(fmt.Sprint(r.Method, " ", r.URL, " ", r.Header.Get("If-Match"), " ", string(sent))), " "))
		if len(got) > len(lines) {
			w.WriteHeader(http.StatusTeapot)
			return
		}
		_, reply, _ := strings.Cut(lines[len(got)-1], " -> ")
		var status int
		_, _ = fmt.Sscan(reply, &status)
		entry := `{"type":%q,"endpoints":[{"interface":"public","region_id":"r1","url":"https://` + r.Host + `/%s"}]}`
		catalog := fmt.Sprintf(`{"token":{"project":{"id":"mine"},"catalog":[`+entry+","+entry+`]}}`, neutron, "n/", octavia, "o/v2")
		w.Header().Set("X-Subject-Token", "issued")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, strings.Replace(reply[3:], "CATALOG", catalog, 1))
	}))
	t.Cleanup(func() {
		server.Close()
		for _, line := range lines {
			request, _, _ := strings.Cut(line, " -> ")
			want = append(want, request)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return Config{AuthURL: server.URL, UserID: "u", Password: "hunter2", CACertFile: string(authority)}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && (!strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "hunter2")) {
		t.Errorf("got %v, want %q and no secret", err, text)
	}
}

func TestSignIn(t *testing.T) {
	for name, c := range map[string]struct {
		lines  []string
		adjust func(*Config)
		want   string
	}{
		"after an outage": {[]string{"POST /v3/auth/tokens -> 503", signIn}, nil, ""},
		"wrong password":  {[]string{`POST /v3/auth/tokens -> 401 {"error":{"message":"Not hunter2."}}`}, nil, `Not ***; check the user "u"`},
		"a web page":      {[]string{"POST /v3/auth/tokens -> 201 <html>"}, nil, "does not lead to an OpenStack API"},
		"no project":      {[]string{`POST /v3/auth/tokens -> 201 {"token":{}}`}, nil, "not scoped to a project"},
		"a token":         {[]string{"GET /v3/auth/tokens -> 200 CATALOG"}, func(c *Config) { c.Token = "t" }, ""},
		"unknown region":  {[]string{signIn}, func(c *Config) { c.Region = "r2" }, `no region "r2", only r1`},
		"no such URL":     {[]string{signIn}, func(c *Config) { c.EndpointType = "internalURL" }, "has no internal endpoint"},
		"untrusted":       {nil, func(c *Config) { c.CACertFile = "" }, "certificate"},
		"insecure":        {[]string{signIn}, func(c *Config) { c.CACertFile, c.Insecure = "", new(true) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			config := script(t, c.lines...)
			if c.adjust != nil {
				c.adjust(&config)
			}
			_, err := connect(t, config).Account(t.Context())
			wantError(t, err, c.want)
		})
	}
}

const listBalancers = "GET /o/v2.0/lbaas/loadbalancers?project_id=mine -> "

func TestListing(t *testing.T) {
	const (
		first  = listBalancers + `200 {"loadbalancers":[{"id":"a"}],"loadbalancers_links":[{"rel":"next","href":"http://127.0.0.1:1/x?marker=a"}]}`
		second = "GET /o/v2.0/lbaas/loadbalancers?marker=a&project_id=mine -> "
		last   = `200 {"loadbalancers":[{"id":"b"}]}`
	)
	for name, c := range map[string]struct {
		lines []string
		count int
		want  string
	}{
		"pages keep the filter":  {[]string{first, second + "429", second + last}, 2, ""},
		"the marker vanishes":    {[]string{first, second + "404", listBalancers + last}, 1, ""},
		"the token expires":      {[]string{listBalancers + "401", signIn, listBalancers + last}, 1, ""},
		"the password changes":   {[]string{listBalancers + "401", "POST /v3/auth/tokens -> 401"}, 0, "sign in at"},
		"a later page is denied": {[]string{first, second + "403"}, 0, "os_load-balancer_api:loadbalancer:get_all"},
		"links go round":         {[]string{first, second + strings.TrimPrefix(first, listBalancers)}, 0, "circle"},
		"a wrong endpoint":       {[]string{listBalancers + "404"}, 0, "404"},
		"another API's reply":    {[]string{listBalancers + "200 {}"}, 0, `read "loadbalancers"`},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := connect(t, script(t, append([]string{signIn}, c.lines...)...)).balancersByID(t.Context())
			if wantError(t, err, c.want); len(found) != c.count {
				t.Errorf("found %d, want %d", len(found), c.count)
			}
		})
	}
}

func TestRemoval(t *testing.T) {
	state := func(status, tags string) string {
		return listBalancers + `200 {"loadbalancers":[{"id":"lb","provisioning_status":"` + status + `","tags":[` + tags + `]}]}`
	}
	const cascade, gone = "DELETE /o/v2.0/lbaas/loadbalancers/lb?cascade=true -> 204", listBalancers + `200 {"loadbalancers":[]}`
	whole, failed := deleteBalancer{&balancer{resource: resource{ID: "lb"}}}, state("ERROR", "")
	for name, c := range map[string]struct {
		op    operation
		lines []string
		class sweep.Class
		want  string
	}{
		"waits, and retries ERROR": {op: whole, lines: []string{state("PENDING_CREATE", ""), state("ACTIVE", ""), cascade, failed, cascade, gone}},
		"gives up on ERROR":        {whole, []string{failed, cascade, failed, cascade, failed, cascade, failed}, sweep.Permanent, "3 attempts"},
		"became shared":            {whole, []string{state("ACTIVE", `"new"`)}, sweep.Conflict, "changed"},
		"keeps a tag added meanwhile": {op: trimBalancer{id: "lb", tags: []string{"ours"}}, lines: []string{
			state("ACTIVE", `"ours","new"`), `PUT /o/v2.0/lbaas/loadbalancers/lb {"loadbalancer":{"tags":["new"]}} -> 200`, state("ACTIVE", `"new"`),
		}},
		"an address has moved": {deleteFloatingIP{id: "ip", revision: new(3)}, []string{"DELETE /n/v2.0/floatingips/ip revision_number=3 -> 412"}, sweep.Conflict, "412"},
		"a port's last group": {op: detachGroups{port: "p", groups: []string{"sg"}}, lines: []string{
			`GET /n/v2.0/ports/p -> 200 {"port":{"revision_number":0,"security_groups":["sg"]}}`,
			`PUT /n/v2.0/ports/p revision_number=0 {"port":{"security_groups":[]}} -> 200`,
		}},
		"routes without the atomic call": {op: removeRoutes{"r", []route{{"a", "b"}}}, lines: []string{
			`PUT /n/v2.0/routers/r/remove_extraroutes {"router":{"routes":[{"destination":"a","nexthop":"b"}]}} -> 404`,
			`GET /n/v2.0/routers/r -> 200 {"router":{"revision_number":5,"routes":[{"destination":"a","nexthop":"b"},{"destination":"c","nexthop":"b"}]}}`,
			`PUT /n/v2.0/routers/r revision_number=5 {"router":{"routes":[{"destination":"c","nexthop":"b"}]}} -> 200`,
		}},
		"a failed sign-in is not a deletion": {
			deleteGroup{"sg"}, []string{"DELETE /n/v2.0/security-groups/sg -> 401", "POST /v3/auth/tokens -> 404"}, sweep.Fatal, "sign in at",
		},
	} {
		t.Run(name, func(t *testing.T) {
			err := connect(t, script(t, append([]string{signIn}, c.lines...)...)).Apply(t.Context(), c.op)
			if wantError(t, err, c.want); sweep.ClassOf(err) != c.class {
				t.Errorf("class %d, want %d", sweep.ClassOf(err), c.class)
			}
		})
	}
}
