package azure

import (
	"cmp"
	"slices"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// linkServicesHold says why the private link services on a frontend make it stay.
func (j *judge) linkServicesHold(services []linkService) hold {
	for _, s := range services {
		if h := j.linkServiceHold(s); h.stays() {
			h.reason = "private link service " + s.Name + " uses it, and stays: " + h.reason
			return h
		}
	}
	return hold{}
}

func (j *judge) linkServiceHold(s linkService) hold {
	connections := s.Properties.Connections
	switch {
	case j.kept(s.part):
		return pinned
	case !s.madeFor(j.cluster):
		return hold{reason: "the cluster's controller did not make it"}
	case slices.ContainsFunc(connections, func(c connection) bool { return j.kept(c.part) }):
		return hold{reason: "one of its connections is on the keep list", pinned: true}
	case j.wants.young(s.key()):
		return wanted
	case len(connections) > 0 && !j.req.Includes(optInConnections):
		reason := "deleting it would cut off"
		for _, c := range connections {
			reason += " connection " + c.Name + " from " + cmp.Or(c.Properties.PrivateEndpoint.ID, "an unknown endpoint") + ","
		}
		return hold{reason: reason[:len(reason)-1], optIn: optInConnections}
	}
	return hold{}
}

// judgeLinkServices lets a private link service go exactly when its frontend does.
func (j *judge) judgeLinkServices() {
	for _, s := range j.linkServices {
		described := object(kindLinkService, s.part, s.owner(), "it has the controller's tags for the cluster, and is on the cluster's frontend")
		at := slices.IndexFunc(s.Properties.Frontends, func(f ref) bool { _, own := j.fates[f.key()]; return own })
		if at < 0 {
			if s.madeFor(j.cluster) && j.wants == nil {
				j.stay(described, hold{reason: "it names the cluster, but its frontend is not provably the cluster's"}, standing{blocking: true})
			}
			continue
		}
		on := s.Properties.Frontends[at].key()
		lb := on.cut(resourceDepth)
		if fate := j.fates[on]; fate.stays() {
			if !fate.wanted && !fate.pinned {
				fate = cmp.Or(j.linkServiceHold(s), fate)
			}
			j.stay(described, fate, standing{proven: s.madeFor(j.cluster) && j.inScope[lb], blocking: true})
			continue
		}
		var connections []string
		for _, c := range s.Properties.Connections {
			cutOff := opOn(kindLinkService, s.ID, s)
			cutOff.child = c.ID
			// One at a time, because Azure allows one operation on the service.
			j.addDeletion(cutOff, object(kindConnection, c.part, s.owner(), "it connects to a private link service that goes"), connections...)
			connections = []string{stepKey(c.ID)}
		}
		j.addDeletion(opOn(kindLinkService, s.ID, s), described, connections...)
		j.after[stepKey(string(lb))] = append(j.after[stepKey(string(lb))], stepKey(s.ID))
	}
	j.awaitLinkInterfaces()
}

// awaitLinkInterfaces waits for the interfaces of deleted services, which hold their subnet.
func (j *judge) awaitLinkInterfaces() {
	services := index(j.linkServices)
	for _, n := range j.nics {
		service := n.Properties.PrivateLinkService.key()
		if _, exists := services[service]; !exists && j.atHome(service) {
			j.plan.Steps = append(j.plan.Steps, sweep.Step{
				Key: stepKey(n.ID), Op: op{action: await, kind: kindNIC, id: n.ID},
				Awaits: []sweep.Object{object(kindNIC, n.part, "", "its private link service is gone, and Azure is removing it")},
			})
		}
	}
}
