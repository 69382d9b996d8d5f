package fake

import "github.com/kubesweep/terraform-provider-kubesweep/test/openstack/record"

// What follows is modelled on the last revision of openstack/neutron-lbaas, which cannot be
// installed any more: services/loadbalancer/{plugin,data_models}.py and
// db/loadbalancer/loadbalancer_dbv2.py. It has no tags, timestamps, cascade or vip_network_id.

const legacyOwner = "neutron:LOADBALANCERV2"

func makeLegacy(balancer, vip record.Record) {
	balancer["provider"] = "haproxy"
	update(vip, record.Record{"name": "loadbalancer-" + balancer.ID(), "device_owner": legacyOwner, "device_id": balancer.ID()})
}

// legacyHolder names the child for which the plugin raises EntityInUse, if there is one.
func legacyHolder(kind record.Kind, shown record.Record) string {
	switch {
	case kind == record.Balancer && shown.First("listeners") != nil:
		return "listener " + shown.First("listeners").ID()
	case kind == record.Balancer && shown.First("pools") != nil:
		return "pool " + shown.First("pools").ID()
	case kind == record.Listener && shown.First("l7policies") != nil:
		return "l7policy " + shown.First("l7policies").ID()
	case kind == record.Pool && shown["healthmonitor_id"] != nil:
		return "healthmonitor " + shown.Text("healthmonitor_id")
	}
	return ""
}
