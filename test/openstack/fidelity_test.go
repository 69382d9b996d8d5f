package openstack_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/fake"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/project"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/record"
)

// answers requires a status, and phrases in the body.
func (w *world) answers(reply project.Reply, status int, phrases ...string) {
	w.t.Helper()
	if reply.Status != status {
		w.t.Fatalf("%s gave %d, want %d: %s", reply.Call, reply.Status, status, reply.Body)
	}
	mentions(w.t, reply.Body.String(), phrases...)
}

func (w *world) tryDelete(kind record.Kind, id string, headers ...string) project.Reply {
	w.t.Helper()
	return w.Do(http.MethodDelete, w.URL(kind, id), nil, headers...)
}

func (w *world) settlesAs(id, want string) {
	w.t.Helper()
	if got := w.Settle(record.Balancer, id); got != want {
		w.t.Fatalf("load balancer %s is %s, want %s", id, got, want)
	}
}

func TestTheFakeRefusesAsOctaviaDoes(t *testing.T) {
	onBoth(t, func(w *world) {
		empty, web := w.State(), service("web")
		release := w.Hold()
		lb := w.StartBalancer(web.Fields(w.net.Subnet), web.Frontend(w.net.Subnet))
		cascade := func() project.Reply { return w.tryDelete(record.Balancer, lb.ID+"?cascade=true") }
		w.answers(cascade(), http.StatusConflict, "PENDING_CREATE")
		release()
		w.Activate(lb.ID)

		w.answers(w.tryDelete(record.Monitor, ""), http.StatusBadRequest)
		w.answers(w.tryDelete(record.Balancer, lb.ID), http.StatusBadRequest, "children")
		w.answers(w.Do(http.MethodGet, w.URL(record.Balancer)+"?nonsense=1", nil), http.StatusBadRequest)
		w.answers(project.Open(w.t, w.Cloud).Do(http.MethodDelete, w.URL(record.Balancer, lb.ID), nil), http.StatusForbidden)
		page := w.Do(http.MethodGet, w.URL(record.Balancer)+"?limit=1&project_id="+w.ID, nil).Must(w.t)
		if next := page.First("loadbalancers_links").Text("href"); next == "" || strings.Contains(next, w.ID) {
			w.t.Fatalf("the next page is %q, want a link that has lost its filter", next)
		}

		address := w.FloatingIP(lb.Port, "")
		w.answers(w.Disconnect(w.net), http.StatusConflict, "RouterInterfaceInUseByFloatingIP")
		w.answers(w.tryDelete(record.Listener, lb.Listener), http.StatusNoContent)
		w.Activate(lb.ID)
		w.Get(record.Pool, lb.Pool)

		mend := w.Break()
		w.answers(cascade(), http.StatusNoContent)
		w.settlesAs(lb.ID, "ERROR")
		mend()
		retag := record.Record{"loadbalancer": record.Record{"tags": []string{"x"}}}
		w.answers(w.Do(http.MethodPut, w.URL(record.Balancer, lb.ID), retag), http.StatusConflict)
		w.answers(cascade(), http.StatusNoContent)
		w.settlesAs(lb.ID, "gone")
		w.answers(w.Do(http.MethodGet, w.URL(record.FloatingIP, address), nil), http.StatusOK, `"port_id":null`)
		w.Delete(record.FloatingIP, address)
		w.State().Require(w.t, empty)
	})
}

func TestTheFakeRefusesAsNeutronAndCinderDo(t *testing.T) {
	onBoth(t, func(w *world) {
		nodes, other := w.Group("nodes", ""), w.Group("other", "")
		rule, machine := w.Allow(nodes, other), w.Machine(w.net, other)
		stale := []string{"If-Match", "revision_number=99"}
		w.answers(w.tryDelete(record.Group, other), http.StatusConflict, "SecurityGroupInUse")
		w.answers(w.Do(http.MethodPut, w.URL(record.Port, machine.Port), record.Record{"port": record.Record{"name": "x"}}, stale...), http.StatusPreconditionFailed)
		w.answers(w.tryDelete(record.FloatingIP, w.FloatingIP("", ""), stale...), http.StatusPreconditionFailed)
		w.answers(w.Do(http.MethodGet, w.URL(record.Port)+"?nonsense=1", nil), http.StatusBadRequest)
		w.answers(w.Do(http.MethodGet, w.URL(record.Port)+"?limit=1&marker="+rule, nil), http.StatusNotFound)
		w.Update(record.Port, machine.Port, record.Record{"security_groups": []string{}})
		w.Delete(record.Group, other)
		w.answers(w.tryDelete(record.Rule, rule), http.StatusNotFound)

		w.Route(w.net.Router, "10.244.0.0/24", deadNode)
		w.answers(w.Disconnect(w.net), http.StatusConflict, "RouterInterfaceInUseByRoute")
		w.Update(record.Router, w.net.Router, record.Record{"routes": []record.Record{}})
		w.answers(w.Disconnect(w.net), http.StatusOK)
		w.answers(w.tryDelete(record.Subnet, w.net.Subnet), http.StatusConflict, "SubnetInUse")
		w.answers(w.tryDelete(record.Network, w.net.ID), http.StatusConflict, "NetworkInUse")

		attached, saved := w.Volume(cluster, "attached"), w.Volume(cluster, "saved")
		w.Attach(attached, machine)
		w.Snapshot(cluster, saved)
		w.answers(w.tryDelete(record.Volume, attached), http.StatusBadRequest)
		w.answers(w.tryDelete(record.Volume, saved), http.StatusBadRequest)
		w.answers(w.Do(http.MethodGet, w.URL(record.Volume, "detail?nonsense=1"), nil), http.StatusOK, attached, saved)
	})
}

func TestTheFakeRefusesAsLBaaSv2Did(t *testing.T) {
	w := inFake(t, fake.Options{LBaaSv2: true})
	web := service("web")
	web.Monitor = true
	lb := w.Expose(w.net, web)
	w.answers(w.tryDelete(record.Balancer, lb.ID+"?cascade=true"), http.StatusConflict, "EntityInUse")
	w.answers(w.tryDelete(record.Pool, lb.Pool), http.StatusConflict, "EntityInUse")
	w.answers(w.tryDelete(record.Monitor, ""), http.StatusNotFound)
	w.answers(w.tryDelete(record.Port, lb.Port), http.StatusConflict, "ServicePortInUse")
	w.answers(w.tryDelete(record.Monitor, w.Get(record.Pool, lb.Pool).Text("healthmonitor_id")), http.StatusNoContent)
	w.answers(w.tryDelete(record.Listener, lb.Listener), http.StatusConflict, "StateInvalid")
}
