package openstack_test

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/test/faults"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/record"
)

var (
	endsInID = regexp.MustCompile(`/[0-9a-f-]{36}$`)
)

// kindOf returns the kind that a path addresses, or "" for sign-in.
func kindOf(path string) (kind record.Kind) {
	for segment := range strings.SplitSeq(path, "/") {
		for _, candidate := range record.Kinds() {
			if candidate.Segment() == segment {
				kind = candidate
			}
		}
	}
	return kind
}

// classify names the rule of the service's own policy that guards a request.
func classify(r *http.Request, _ []byte) faults.Call {
	kind := kindOf(r.URL.Path)
	if kind == "" {
		return faults.Call{}
	}
	verb := strings.ToLower(r.Method)
	call := faults.Call{Write: verb != "get"}
	listing := verb == "get" && !endsInID.MatchString(r.URL.Path)
	switch {
	case kind.Service() == record.Cinder:
		if listing {
			verb = "get_all"
		}
		call.Permission = "volume:" + verb
		if kind == record.Snapshot {
			call.Permission += map[bool]string{true: "_snapshots", false: "_snapshot"}[listing]
		}
	case kind.Service() == record.Octavia && !strings.HasPrefix(r.URL.Path, "/"+record.Neutron):
		if verb == "get" {
			verb = map[bool]string{true: "get_all", false: "get_one"}[listing]
		}
		call.Permission = "os_load-balancer_api:" + string(kind) + ":" + verb
	case strings.HasSuffix(r.URL.Path, "/remove_extraroutes"):
		call.Permission = "remove_extraroutes"
	default:
		call.Permission = strings.Replace(verb, "put", "update", 1) + "_" + string(kind)
	}
	return call
}

// refuse answers as the services and their front ends do.
func refuse(r *http.Request, _ []byte, why faults.Refusal) faults.Reply {
	asJSON := http.Header{"Content-Type": {"application/json"}}
	switch why {
	case faults.Throttled:
		return faults.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"1"}}, Body: "Too Many Requests"}
	case faults.ServerError:
		return faults.Reply{Status: http.StatusServiceUnavailable, Body: "<html><body><h1>503 Service Unavailable</h1></body></html>"}
	case faults.Expired:
		return faults.Reply{Status: http.StatusUnauthorized, Header: asJSON, Body: `{"error": {"code": 401, "message": "The request you have made requires authentication."}}`}
	default:
		return faults.Reply{Status: http.StatusForbidden, Header: asJSON, Body: map[string]string{
			record.Neutron: `{"NeutronError": {"type": "PolicyNotAuthorized", "message": "This is disallowed by policy", "detail": ""}}`,
			record.Octavia: `{"faultcode": "Client", "faultstring": "Policy does not allow this request to be performed.", "debuginfo": null}`,
			record.Cinder:  `{"forbidden": {"code": 403, "message": "Policy doesn't allow this to be performed."}}`,
		}[kindOf(r.URL.Path).Service()]}
	}
}
