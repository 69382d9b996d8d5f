package fake

import (
	"net/http"

	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/record"
)

func (c *Cloud) addStorage(kind record.Kind, fields record.Record) record.Record {
	defaults := record.Record{"status": "available", "metadata": record.Record{}, "size": 1}
	if kind == record.Volume {
		defaults["attachments"] = []record.Record{}
	}
	return c.add(kind, fields, defaults)
}

func (c *Cloud) changeStorage(req request, object record.Record) reply {
	switch {
	case req.body["os-attach"] != nil:
		attachment := record.Record{"server_id": req.body.Child("os-attach")["instance_uuid"], "volume_id": object.ID()}
		update(object, record.Record{"status": "in-use", "attachments": []record.Record{attachment}})
	case req.body["os-detach"] != nil:
		update(object, record.Record{"status": "available", "attachments": []record.Record{}})
	case req.method != http.MethodDelete || object["status"] != "available" || len(c.where(record.Snapshot, "volume_id", object.ID())) > 0:
		return c.refuse(req.kind, http.StatusBadRequest, "badRequest", "Invalid %s: it must be available, and have no attachments or snapshots.", req.kind)
	default:
		object["status"] = "deleting"
		c.later("", func() { c.drop(req.kind, "id", object.ID()) })
	}
	return reply{status: http.StatusAccepted}
}
