package azure

import "strings"

// judgeStorage judges disks or snapshots. Neither names a cluster, so only the resource group
// ties them to this one, and only while no other cluster could be using it.
func (j *judge) judgeStorage(kind, optIn string, disks []disk) {
	for _, d := range disks {
		if !d.madeByDriver() {
			continue
		}
		described := object(kind, d.part, d.owner(), "the disk driver made it in the cluster's resource group, and nothing holds it")
		described.Controller = diskDriver
		var h hold
		switch {
		case j.kept(d.part):
			h = pinned
		case !d.detached():
			h.reason = "it is in use: " + strings.Join(append(d.holders(), d.Properties.DiskState), ", ")
		case !j.req.Includes(optIn):
			h = hold{reason: "it holds data", optIn: optIn}
		case j.sharesHome:
			h.reason = "it names no cluster, and another cluster lives in the resource group"
		case j.namesakeIn(d.Location):
			h.reason = "another cluster of this name lives in " + d.Location
		default:
			j.addDeletion(opOn(kind, d.ID, d), described)
			continue
		}
		j.stay(described, h, standing{proven: !j.sharesHome})
	}
}

func (d disk) owner() string {
	for _, subject := range []string{"kubernetes.io-created-for-pvc-", "kubernetes.io-created-for-snapshot-"} {
		if name := d.tag(subject + "name"); name != "" {
			return d.tag(subject+"namespace") + "/" + name
		}
	}
	return ""
}
