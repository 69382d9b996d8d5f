package openstack

import "strings"

// networking returns Neutron's collection of the objects that it calls one, such as "port".
func networking(one string) collection {
	verbs := map[string]string{"get_all": "get", "get_one": "get", "put": "update", "delete": "delete"}
	return collection{
		service: neutron, path: strings.ReplaceAll(one, "_", "-") + "s", one: one, many: one + "s",
		rule: func(verb string) string { return verbs[verb] + "_" + one },
	}
}

// balancing returns a collection of Octavia or, where the catalog has none, of the retired
// LBaaS v2 extension, which has the same paths on the network endpoint.
func (l *login) balancing(one string) collection {
	kind := networking(one)
	kind.path = "lbaas/" + kind.path
	if l.hasOctavia() {
		kind.service = octavia
		kind.rule = func(verb string) string { return "os_load-balancer_api:" + one + ":" + verb }
	}
	return kind
}

func (l *login) hasOctavia() bool { return l.roots[octavia] != "" }

// storing returns Cinder's collection of volumes or snapshots.
func storing(one string) collection {
	rules := map[string]string{"get_all": "volume:get_all", "get_one": "volume:get", "delete": "volume:delete"}
	if one == kindSnapshot {
		rules = map[string]string{"get_all": "volume:get_all_snapshots", "get_one": "volume:get_snapshot", "delete": "volume:delete_snapshot"}
	}
	return collection{
		service: cinder, path: one + "s", one: one, many: one + "s",
		rule: func(verb string) string { return rules[verb] },
	}
}
