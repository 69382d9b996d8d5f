package openstack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

var errChanged = sweep.Conflict.Mark(errors.New("it changed after it was judged"))

func (s *session) remove(ctx context.Context, kind collection, id string) error {
	return ignoreNotFound(s.api.send(ctx, kind.item(http.MethodDelete, "delete", id)))
}

// update writes one field of an object, on condition that it is still at the given revision.
func update[T any](ctx context.Context, s *session, kind collection, id string, revision *int, field string, values []T) error {
	req := kind.item(http.MethodPut, "put", id)
	req.revision, req.body = revision, map[string]map[string][]T{kind.one: {field: append([]T{}, values...)}}
	return ignoreNotFound(s.api.send(ctx, req))
}

type deleteFloatingIP struct {
	id, address string
	revision    *int
}

func (op deleteFloatingIP) String() string {
	return fmt.Sprintf("delete floating IP %s (%s)", op.id, op.address)
}

// apply is conditional, since Neutron would also delete an address that has just been moved.
func (op deleteFloatingIP) apply(ctx context.Context, s *session) error {
	req := networking("floatingip").item(http.MethodDelete, "delete", op.id)
	req.revision = op.revision
	return ignoreNotFound(s.api.send(ctx, req))
}

// tagGroup records a group's network before the ports and load balancers that prove it go.
type tagGroup struct{ id, tag string }

func (op tagGroup) String() string { return "tag security group " + op.id + " with its network" }

// apply also gets 404 from a cloud without tags, where the sweep goes on without the record.
func (op tagGroup) apply(ctx context.Context, s *session) error {
	req := networking("security_group").item(http.MethodPut, "put", op.id)
	req.path += "/tags/" + url.PathEscape(op.tag)
	return ignoreNotFound(s.api.send(ctx, req))
}

type deleteGroup struct{ id string }

func (op deleteGroup) String() string { return "delete security group " + op.id }

func (op deleteGroup) apply(ctx context.Context, s *session) error {
	err := s.remove(ctx, networking("security_group"), op.id)
	if sweep.ClassOf(err) == sweep.InUse {
		return fmt.Errorf(`%w; a port still has it: see "openstack port list --security-group %s"`, err, op.id)
	}
	return err
}

// detachGroups takes groups off a port that stays.
type detachGroups struct {
	port, device string
	groups       []string
}

func (op detachGroups) String() string {
	return fmt.Sprintf("take %s off port %s", sweep.Count(len(op.groups), "security group"), op.port)
}

func (op detachGroups) apply(ctx context.Context, s *session) error {
	now, err := get[port](ctx, s.api, networking("port"), op.port)
	if err != nil || now == nil {
		return err
	}
	rest := without(now.Groups, op.groups)
	switch {
	case len(rest) == len(now.Groups):
		return nil
	case now.DeviceID != op.device:
		return errChanged
	}
	return update(ctx, s, networking("port"), op.port, now.Revision, "security_groups", rest)
}

func without[T comparable](items, unwanted []T) []T {
	drop := make(map[T]bool, len(unwanted))
	for _, item := range unwanted {
		drop[item] = true
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return drop[item] })
}

type removeRoutes struct {
	router string
	routes []route
}

func (op removeRoutes) String() string {
	return fmt.Sprintf("remove %s from router %s", sweep.Count(len(op.routes), "pod route"), op.router)
}

func (op removeRoutes) apply(ctx context.Context, s *session) error {
	routers := networking("router")
	req := routers.item(http.MethodPut, "put", op.router)
	req.path, req.rule = req.path+"/remove_extraroutes", "remove_extraroutes"
	req.body = map[string]map[string][]route{"router": {"routes": op.routes}}
	if err := s.api.send(ctx, req); !notFound(err) {
		return err
	}
	// Either the router is gone, or the cloud lacks the extraroute-atomic extension.
	now, err := get[router](ctx, s.api, routers, op.router)
	if err != nil || now == nil {
		return err
	}
	return update(ctx, s, routers, op.router, now.Revision, "routes", without(now.Routes, op.routes))
}

// awaitPort waits for a port that its deleted load balancer should take along.
type awaitPort struct{ id, balancer string }

func (op awaitPort) String() string { return "wait for port " + op.id + " to go" }

func (op awaitPort) apply(ctx context.Context, s *session) error {
	now, err := get[port](ctx, s.api, networking("port"), op.id)
	if err != nil || now == nil {
		return err
	}
	balancers, err := s.balancers.Next(ctx)
	if err != nil {
		return err
	}
	if balancers[op.balancer] != nil {
		// The load balancer was made while the cloud was being listed.
		return errChanged
	}
	return sweep.InUse.Mark(fmt.Errorf(`its load balancer is gone, but the cloud has not removed it: check it, then run "openstack port delete %s"`, op.id))
}

// deleteStorage deletes a volume or a snapshot.
type deleteStorage struct {
	kind, id string
}

func (op deleteStorage) String() string { return "delete " + op.kind + " " + op.id }

func (op deleteStorage) apply(ctx context.Context, s *session) error {
	refused := s.remove(ctx, storing(op.kind), op.id)
	if refused != nil && statusOf(refused) != http.StatusBadRequest {
		return refused
	}
	// Cinder answers 400 both for what is in use and for what is already being deleted.
	return await(ctx, s, s.storage[op.kind], func(statuses map[string]string) (string, error) {
		switch status := statuses[op.id]; {
		case status == "":
			return "", nil
		case strings.HasPrefix(status, "error_deleting"):
			return "", errors.New("it is in state error_deleting, which the cloud's operator must reset")
		case status != "deleting":
			return "", sweep.InUse.Mark(refused)
		}
		return "deleting", nil
	})
}

func (s *session) storageStatuses(ctx context.Context, kind string) (map[string]string, error) {
	items, err := list[volume](ctx, s.api, storing(kind), nil)
	statuses := make(map[string]string, len(items))
	for _, item := range items {
		statuses[item.ID] = item.Status
	}
	return statuses, err
}
