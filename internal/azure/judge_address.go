package azure

import (
	"slices"
	"strings"
)

func (j *judge) judgePublicIPs() {
	// An address at home vouches for the other half of its dual-stack pair, wherever that is.
	for _, ip := range j.publicIPs {
		if uid, _ := ip.madeFor(j.cluster); j.atHome(ip.key()) && ip.namedCluster() == j.cluster {
			j.witnesses[uid] = append(j.witnesses[uid], stepKey(ip.ID))
		}
	}
	delete(j.witnesses, "")
	frontends := map[key]bool{}
	for _, lb := range j.balancers {
		for _, f := range lb.Properties.Frontends {
			frontends[f.key()] = true
		}
	}
	for _, ip := range j.publicIPs {
		// The two listings may straddle a frontend's deletion. Keeping the address would then end
		// the sweep early, and the last look before its deletion refuses one that is attached.
		if on := ip.Properties.IPConfiguration.key(); j.listsFrontend(on) && !frontends[on] {
			ip.Properties.IPConfiguration = ref{}
		}
		if !j.judgePublicIP(ip) && !j.leavesFrontend(ip) {
			j.staying[evidence{address: addressOf(ip.Properties.IPAddress)}] = true
		}
	}
}

// listsFrontend reports whether the key is a frontend's that the inventory would show.
func (j *judge) listsFrontend(k key) bool {
	return strings.Contains(string(k), "/microsoft.network/loadbalancers/") && (j.atHome(k) ||
		slices.ContainsFunc(j.req.Scope[argExtraGroups], func(name string) bool {
			return k.group() == j.home.cut(groupDepth-1)+"/"+keyOf(name)
		}))
}

// leavesFrontend reports whether the sweep ends the cluster's use of an address that stays.
func (j *judge) leavesFrontend(ip publicIP) bool {
	return len(j.going[evidence{address: addressOf(ip.Properties.IPAddress)}]) > 0
}

// judgePublicIP reports whether the address goes.
func (j *judge) judgePublicIP(ip publicIP) bool {
	described := object(kindPublicIP, ip.part, strings.Join(ip.services(), ","), "it has the controller's name and tags for the cluster")
	holder := ip.holder()
	_, onOwnFrontend := j.fates[holder.key()]
	uid, made := ip.madeFor(j.cluster)
	if !made {
		if rival := ip.namedCluster(); rival != "" {
			j.plan.OtherClusters = append(j.plan.OtherClusters, rival)
		} else if j.wants == nil && (onOwnFrontend || ip.cluster() == j.cluster) {
			described.Controller = ""
			j.stay(described, hold{reason: "it lacks the name or the tags of an address that the controller made"}, standing{})
		}
		return false
	}

	// vouchers are the steps that remove what ties the address to the cluster.
	vouchers := slices.Clone(j.witnesses[uid])
	if onOwnFrontend && j.inScope[holder.key().cut(resourceDepth)] {
		vouchers = append(vouchers, stepKey(string(holder.key().cut(resourceDepth))))
	}
	selfEvident := j.anchored(ip.resource) && (ip.cluster() != "" || ip.tag(markTag) == j.mark())
	proven := !j.markedForAnother(ip.resource) && (selfEvident || len(vouchers) > 0 || j.wants.knows(uid))
	if h := j.publicIPHold(ip, uid, proven); h.stays() {
		j.stay(described, h, standing{proven: proven})
		j.staying[evidence{uid: uid}] = j.staying[evidence{uid: uid}] || holder.ID == ""
		return false
	}

	deletion := opOn(kindPublicIP, ip.ID, ip)
	var after []string
	if !selfEvident && len(vouchers) > 0 {
		after = append(after, j.addMark(deletion, vouchers...))
	}
	if holder.ID != "" {
		after = append(after, stepKey(string(holder.key().cut(resourceDepth))))
	}
	j.addDeletion(deletion, described, after...)
	if selfEvident && strings.EqualFold(ip.Properties.PublicIPAllocationMethod, "Static") {
		// It keeps its address and its proof when detached, so its frontend need not wait for the security rules.
		delete(j.going, evidence{address: addressOf(ip.Properties.IPAddress)})
	}
	for _, e := range []evidence{{address: addressOf(ip.Properties.IPAddress)}, {uid: uid}} {
		j.going[e] = append(j.going[e], stepKey(ip.ID))
	}
	return true
}

func (j *judge) publicIPHold(ip publicIP, uid string, proven bool) hold {
	holder := ip.holder()
	fate, onOwnFrontend := j.fates[holder.key()]
	switch {
	case j.wants.publicIP(ip, uid):
		return wanted
	case j.kept(ip.part) || j.keep.Has(ip.Properties.IPAddress):
		return pinned
	case fate.stays():
		fate.reason = "its frontend stays: " + fate.reason
		return fate
	case holder.ID != "" && !onOwnFrontend:
		return hold{reason: "it is attached to " + shortID(holder.ID) + ", which is not provably the cluster's"}
	case proven:
		return hold{}
	case !j.atHome(ip.key()) && ip.cluster() == "":
		return hold{reason: "it has no cluster tag, and nothing links it to the cluster"}
	case !j.atHome(ip.key()) || j.markedForAnother(ip.resource):
		return j.unscopedHold(ip.resource)
	}
	return j.unattributedHold("it has the controller's name and service tag, but no cluster tag")
}
