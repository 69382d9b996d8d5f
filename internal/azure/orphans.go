package azure

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// JudgeOrphans selects what the controller made for Services that no longer want it. The
// cluster gives no proof about routes, disks or snapshots, so they are left alone.
func (inv *inventory) JudgeOrphans(req sweep.Request, live sweep.Workloads) (sweep.Plan, error) {
	j := newJudge(inv, req)
	if evidence := j.disprove(live.Nodes); evidence != "" {
		return sweep.Plan{}, &sweep.WrongClusterError{Evidence: evidence}
	}
	j.disownStrangers(live.Nodes)
	j.wants = newWants(inv, live, req.MinAge)
	j.judgeServices()
	return j.finish(), nil
}

// disprove says why the nodes may not be this cluster's, or "" if they are.
func (j *judge) disprove(nodes []sweep.Node) string {
	var listed, known bool
	for _, node := range nodes {
		id, onAzure := strings.CutPrefix(node.ProviderID, "azure://")
		if !onAzure {
			continue // A virtual node, or one that has not been initialised.
		}
		m, exists := j.fleet.byKey[keyOf(id)]
		switch {
		case j.nodes[m.key()]:
			known = true
		case j.neighbours[m.key()]:
			return fmt.Sprintf("node %s is in another cluster's backend pool", node.Name)
		case !j.atHome(keyOf(id)):
			return fmt.Sprintf("node %s is machine %s, which is not in resource group %s", node.Name, id, j.req.Scope.One(argGroup))
		}
		listed = listed || exists
	}
	switch {
	case !listed:
		return "none of its nodes is a machine in resource group " + j.req.Scope.One(argGroup)
	case !known && len(j.nodes) > 0:
		return "none of its nodes is among the machines of cluster " + j.cluster
	}
	return ""
}

// disownStrangers takes out of scope a load balancer whose machines are none of the nodes. It is
// a namesake's, and this cluster has never heard of its Services.
func (j *judge) disownStrangers(nodes []sweep.Node) {
	own := map[key]bool{}
	for _, node := range nodes {
		own[j.fleet.find(strings.TrimPrefix(node.ProviderID, "azure://")).key()] = true
	}
	for _, c := range j.claims {
		var members []machine
		for _, p := range c.lb.Properties.Pools {
			if c.pools[p.key()] {
				members = append(members, j.fleet.members(p)...)
			}
		}
		if len(members) > 0 && !slices.ContainsFunc(members, func(m machine) bool { return own[m.key()] }) {
			j.inScope[c.lb.key()] = false
		}
	}
}

// wants is what a running cluster still uses. A nil one wants nothing.
//
// Azure dates whole resources only. A frontend or rule needs no date, because it is named for
// a Service's UID, which is never reused, and it was listed before the Services were.
type wants struct {
	live   sweep.Workloads
	minAge time.Duration
	byUID  map[string]sweep.Owner
	// unsettled holds the paths of Services that a controller may be working on.
	unsettled map[string]bool
	// mentioned holds, in lower case, each address and name that a Service has or asks for.
	mentioned map[string]bool
	// pending says, for internal and public balancers, that a Service is waiting for one.
	pending map[bool]bool
	created map[key]time.Time
}

func newWants(inv *inventory, live sweep.Workloads, minAge time.Duration) *wants {
	w := &wants{
		live: live, minAge: minAge, byUID: map[string]sweep.Owner{},
		unsettled: map[string]bool{}, mentioned: map[string]bool{}, pending: map[bool]bool{}, created: map[key]time.Time{},
	}
	for _, object := range inv.ages {
		w.created[object.key()] = object.CreatedTime
	}
	for _, service := range live.Owners {
		if service.Kind != sweep.Service {
			continue
		}
		w.byUID[service.UIDName()] = service
		w.unsettled[service.Path()] = service.InFlux() || !live.OldEnough(service.Changed, minAge)
		if service.WantsBalancer {
			w.noteBalancer(service)
		}
	}
	delete(w.mentioned, "")
	return w
}

func (w *wants) noteBalancer(service sweep.Owner) {
	const prefix = "service.beta.kubernetes.io/azure-"
	texts := append([]string{service.RequestedIP}, service.Addresses...)
	for name, value := range service.Annotations {
		if strings.HasPrefix(name, prefix) {
			texts = append(texts, strings.Split(value, ",")...)
		}
	}
	for _, text := range texts {
		text = strings.TrimSpace(text)
		if address := addressOf(text); address.IsValid() {
			text = address.String()
		}
		w.mentioned[strings.ToLower(text)] = true
	}
	if service.InFlux() {
		w.pending[strings.EqualFold(service.Annotations[prefix+"load-balancer-internal"], "true")] = true
	}
}

// knows reports whether a Service with this UID name exists.
func (w *wants) knows(uid string) bool {
	if w == nil {
		return false
	}
	_, exists := w.byUID[uid]
	return exists
}

// uid reports whether the Service still wants what was made for it at an address. One that has
// settled at other addresses has moved.
func (w *wants) uid(uid string, at netip.Addr) bool {
	if !w.knows(uid) {
		return false
	}
	service := w.byUID[uid]
	moved := at.IsValid() && !slices.ContainsFunc(service.Addresses, func(text string) bool {
		return addressOf(text) == at || !addressOf(text).IsValid()
	})
	return w.unsettled[service.Path()] || service.WantsBalancer && !moved
}

func (w *wants) young(k key) bool {
	return w != nil && !w.created[k].IsZero() && !w.live.OldEnough(w.created[k], w.minAge)
}

// expects reports whether the controller may be about to add to a load balancer of this kind.
func (w *wants) expects(internal bool) bool { return w != nil && w.pending[internal] }

func (w *wants) publicIP(ip publicIP, uid string) bool {
	if w == nil {
		return false
	}
	at := addressOf(ip.Properties.IPAddress)
	return w.uid(uid, at) || w.young(ip.key()) || w.mentioned[at.String()] || w.mentioned[strings.ToLower(ip.Name)] ||
		slices.ContainsFunc(ip.services(), func(path string) bool { return w.unsettled[path] })
}

func (w *wants) frontend(f frontend, j *judge) bool {
	if w == nil {
		return false
	}
	at, uid := j.addressOf(f), uidIn(frontendShape, f.Name)
	ip, listed := j.ips[f.Properties.PublicIPAddress.key()]
	return w.uid(uid, at) || w.mentioned[at.String()] || w.young(f.key().cut(resourceDepth)) || listed && w.publicIP(ip, uid)
}

func (w *wants) rule(r rule, on frontend, j *judge) bool {
	if w == nil {
		return false
	}
	ip := j.ips[on.Properties.PublicIPAddress.key()]
	return w.uid(uidIn(ruleShape, r.Name), j.addressOf(on)) || w.young(r.key().cut(resourceDepth)) || w.young(ip.key()) ||
		slices.ContainsFunc(ip.services(), func(path string) bool { return w.unsettled[path] })
}
