package openstack

import "github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"

func (v heldStorage) object() sweep.Object {
	return describe(v.kind, v.ID, v.Name, v.mark, "the storage driver made it for this cluster")
}

// judgeStorage never deletes by default, because Cinder does not record the reclaim policy.
func (j *judge) judgeStorage() {
	doomed := map[string]bool{}
	for _, v := range j.held.storage {
		if v.kind == kindSnapshot {
			doomed[v.ID] = j.storageMayGo(v, sweep.Snapshots, "")
		}
	}
	// holder names, for each volume, a snapshot that stays.
	holder, after := map[string]string{}, map[string][]string{}
	for _, snapshot := range j.estate.snapshots {
		if !doomed[snapshot.ID] {
			holder[snapshot.VolumeID] = snapshot.ID
		}
		after[snapshot.VolumeID] = append(after[snapshot.VolumeID], stepKey(kindSnapshot, snapshot.ID))
	}
	for _, v := range j.held.storage {
		if v.kind == kindVolume {
			doomed[v.ID] = j.storageMayGo(v, sweep.Volumes, holder[v.ID])
			// Some back ends refuse to delete a snapshot before the volumes restored from it.
			after[v.SnapshotID] = append(after[v.SnapshotID], stepKey(kindVolume, v.ID))
		}
	}
	for _, v := range j.held.storage {
		if doomed[v.ID] {
			j.delete(v.object(), deleteStorage{kind: v.kind, id: v.ID}, after[v.ID]...)
		}
	}
}

func (j *judge) storageMayGo(v heldStorage, optIn, snapshot string) bool {
	if j.pinned[v.ID] {
		j.keep(v.object(), onKeepList, sweep.Kept{Proven: true, Pinned: true})
		return false
	}
	if !j.optedIn(v.object(), optIn, "it holds the cluster's data") {
		return false
	}
	if snapshot != "" {
		j.keep(v.object(), "its snapshot "+snapshot+" stays, and needs it", sweep.Kept{Proven: true})
	}
	return snapshot == ""
}
