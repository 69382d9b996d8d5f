package azure

import (
	"fmt"
	"regexp"
	"strings"
)

const (
	guidPattern  = `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`
	groupPattern = `[-\p{L}\p{N}_.()]{0,89}[-\p{L}\p{N}_()]`
)

var (
	guidShape  = regexp.MustCompile(`(?i)^` + guidPattern + `$`)
	groupShape = regexp.MustCompile(`^` + groupPattern + `$`)
)

// CheckSubscriptionID refuses what cannot be a subscription's ID.
func CheckSubscriptionID(id string) error {
	if !guidShape.MatchString(id) {
		return fmt.Errorf("%q is not a subscription ID: write it like 00000000-0000-0000-0000-000000000000", id)
	}
	return nil
}

func checkGroupName(name string) error {
	if !groupShape.MatchString(name) {
		return fmt.Errorf("%q is not a resource group's name: give the name, not the ID, "+
			"in up to 90 letters, digits and _-.() with no full stop at the end", name)
	}
	return nil
}

func checkNetworkID(collection string) func(string) error {
	shape := regexp.MustCompile(`(?i)^/subscriptions/` + guidPattern + `/resourceGroups/` + groupPattern +
		`/providers/Microsoft\.Network/` + collection + `/\w[-\w.]{0,79}$`)
	return func(id string) error {
		if !shape.MatchString(id) {
			return fmt.Errorf("%q is not an ID of this kind: write it like %s%s/name", id, exampleNetwork, collection)
		}
		return nil
	}
}

// key is a resource's ID in lower case. Azure returns one ID in varying case, so only keys are compared.
type key string

func keyOf(id string) key { return key(strings.ToLower(id)) }

// The depths of an ID, in path segments.
const (
	groupDepth    = 4
	resourceDepth = 8
	childDepth    = 10
)

// cut returns the ancestor at a depth, or the key itself if it is no deeper.
func (k key) cut(depth int) key {
	for i := range len(k) {
		if k[i] == '/' {
			if depth--; depth < 0 {
				return k[:i]
			}
		}
	}
	return k
}

func (k key) group() key { return k.cut(groupDepth) }

func (k key) name() string { return lastSegment(string(k)) }

func (k key) within(ancestor key) bool {
	return k == ancestor || strings.HasPrefix(string(k), string(ancestor)+"/")
}

// nic returns the interface that holds an IP configuration, or "" if something else does.
func (k key) nic() key {
	holder, _, _ := strings.Cut(string(k), "/ipconfigurations/")
	if !strings.Contains(holder, "/networkinterfaces/") {
		return ""
	}
	return key(holder)
}

func lastSegment(id string) string { return id[strings.LastIndexByte(id, '/')+1:] }

// groupName returns the resource group in an ID, as it is spelt there.
func groupName(id string) string { return lastSegment(string(key(id).cut(groupDepth))) }

// shortID drops the subscription and the resource provider.
func shortID(id string) string {
	parts := strings.Split(id, "/")
	if len(parts) <= resourceDepth || !strings.EqualFold(parts[1], "subscriptions") {
		return id
	}
	return parts[groupDepth] + "/" + strings.Join(parts[resourceDepth-1:], "/")
}

// actionOn returns the permission that a verb needs on a path, such as
// Microsoft.Network/loadBalancers/read. Azure ignores its case.
func actionOn(path, verb string) string {
	const marker = "/providers/"
	at := strings.LastIndex(path, marker)
	if at < 0 {
		path, at = marker+"Microsoft.Resources"+path, 0
	}
	parts := strings.Split(path[at+len(marker):], "/")
	action := parts[0]
	for i := 1; i < len(parts); i += 2 {
		action += "/" + parts[i]
	}
	return action + "/" + verb
}
