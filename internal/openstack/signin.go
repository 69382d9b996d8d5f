package openstack

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// service is a type in Keystone's catalog.
type service string

const (
	neutron service = "network"
	octavia service = "load-balancer"
	cinder  service = "volumev3"
)

// catalogTypes returns the types under which clouds list the service, the likeliest first.
func (s service) catalogTypes() []string {
	if s == cinder {
		return []string{string(cinder), "block-storage", "block-store", "volume"}
	}
	return []string{string(s)}
}

// login is the result of one sign-in. It never changes.
type login struct {
	token   string
	project string
	// roots holds the versioned root of each service that the cloud offers.
	roots map[service]string
}

// signIn returns the current login, replacing it first if it is the expired one.
func (c *client) signIn(ctx context.Context, expired *login) (*login, error) {
	select {
	case c.signing <- struct{}{}:
		defer func() { <-c.signing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if c.login != expired {
		return c.login, nil
	}
	var fresh *login
	err := c.retry(ctx, func() (err error) {
		fresh, err = c.authenticate(ctx)
		return err
	})
	if err != nil {
		return nil, sweep.Fatal.Mark(err)
	}
	if expired != nil && fresh.project != expired.project {
		return nil, sweep.Fatal.Mark(fmt.Errorf("sign in again: the project changed from %s to %s", expired.project, fresh.project))
	}
	c.login = fresh
	return fresh, nil
}

// tokenReply is what creating a token and looking one up have in common.
type tokenReply interface {
	ExtractTokenID() (string, error)
	ExtractProject() (*tokens.Project, error)
	ExtractServiceCatalog() (*tokens.ServiceCatalog, error)
}

func (c *client) authenticate(ctx context.Context) (*login, error) {
	ctx, cancel := context.WithTimeout(ctx, c.clock.RequestTimeout())
	defer cancel()
	keystone := &gophercloud.ServiceClient{ProviderClient: c.provider(""), Endpoint: c.identity}
	var reply tokenReply
	if opts := c.auth; opts.TokenID != "" && *opts.Scope == (gophercloud.AuthScope{}) {
		// Exchanging the token for another would lose its project.
		keystone.SetToken(opts.TokenID)
		reply = tokens.Get(ctx, keystone, opts.TokenID)
	} else {
		reply = tokens.Create(ctx, keystone, &opts)
	}
	project, err := reply.ExtractProject()
	if err != nil {
		return nil, c.signInError(err)
	}
	if project == nil || project.ID == "" {
		return nil, settingError("tenant_name", "OS_PROJECT_NAME", "the credentials are not scoped to a project")
	}
	catalog, err := reply.ExtractServiceCatalog()
	if err != nil {
		return nil, c.signInError(err)
	}
	token, err := reply.ExtractTokenID()
	if err != nil {
		return nil, c.signInError(err)
	}
	roots, err := c.locateServices(catalog.Entries, project.ID)
	return &login{token: cmp.Or(token, c.auth.TokenID), project: project.ID, roots: roots}, err
}

func (c *client) signInError(cause error) error {
	err := c.explain(cause, "sign in at "+c.identity, "")
	switch code := statusOf(err); {
	case c.auth.TokenID != "" && (code == http.StatusUnauthorized || code == http.StatusNotFound):
		return fmt.Errorf("%w; the token has expired, or is not valid for the project", err)
	case code == http.StatusUnauthorized && c.auth.Password == "":
		return fmt.Errorf("%w; check the application credential's secret, and that it has not expired", err)
	case code == http.StatusUnauthorized:
		// Keystone compares bytes, so %+q shows how an accent was typed.
		return fmt.Errorf("%w; check the user %+q, the password, the project %+q and their domains",
			err, cmp.Or(c.auth.Username, c.auth.UserID), cmp.Or(c.auth.Scope.ProjectName, c.auth.Scope.ProjectID))
	case code == http.StatusNotFound:
		return fmt.Errorf("%w; check the auth URL, and the application credential if there is one", err)
	}
	return err
}

// locateServices reads the catalog. A service that is not offered is normal, but one that is
// offered only elsewhere than asked must not pass for "nothing to sweep".
func (c *client) locateServices(catalog []tokens.CatalogEntry, project string) (map[service]string, error) {
	roots := map[service]string{}
	region := c.region
	if c.overrides[neutron] == "" {
		var err error
		if region, err = chooseRegion(catalog, region); err != nil {
			return nil, err
		}
	}
	for _, svc := range []service{neutron, octavia, cinder} {
		address, offered := c.overrides[svc], false
		for _, endpoint := range endpointsOf(catalog, svc) {
			if region == "" || endpoint.Region == region || endpoint.RegionID == region {
				offered = true
				if address == "" && endpoint.Interface == c.endpointType {
					address = endpoint.URL
				}
			}
		}
		if address == "" && offered {
			return nil, settingError("endpoint_type", "OS_INTERFACE", fmt.Sprintf("the %s service has no %s endpoint", svc, c.endpointType))
		}
		if address != "" {
			roots[svc] = versionedRoot(svc, address, project)
		}
	}
	return roots, nil
}

func endpointsOf(catalog []tokens.CatalogEntry, svc service) []tokens.Endpoint {
	var endpoints []tokens.Endpoint
	for _, name := range svc.catalogTypes() {
		for _, entry := range catalog {
			if entry.Type == name {
				endpoints = append(endpoints, entry.Endpoints...)
			}
		}
	}
	return endpoints
}

func chooseRegion(catalog []tokens.CatalogEntry, wanted string) (string, error) {
	seen := map[string]bool{}
	for _, endpoint := range endpointsOf(catalog, neutron) {
		if wanted != "" && (endpoint.Region == wanted || endpoint.RegionID == wanted) {
			return wanted, nil
		}
		seen[cmp.Or(endpoint.RegionID, endpoint.Region)] = true
	}
	regions := slices.Sorted(maps.Keys(seen))
	list := strings.Join(regions, ", ")
	switch {
	case len(regions) == 0:
		return "", settingError("auth_url", "OS_AUTH_URL", "the cloud's catalog has no network service")
	case wanted != "":
		return "", settingError("region", "OS_REGION_NAME", fmt.Sprintf("the cloud has no region %q, only %s", wanted, list))
	case len(regions) > 1:
		return "", settingError("region", "OS_REGION_NAME", "the cloud has several regions: "+list)
	}
	return regions[0], nil
}

var (
	networkVersion = regexp.MustCompile(`/v2(\.0)?$`)
	storageVersion = regexp.MustCompile(`/v[123](/[^/]+)?$`)
)

// versionedRoot adds the API version, which catalogs may or may not include.
func versionedRoot(svc service, address, project string) string {
	address = strings.TrimRight(address, "/")
	switch {
	case svc != cinder:
		// Every release of Octavia answers under v2.0, but only the later ones under v2.
		return networkVersion.ReplaceAllString(address, "") + "/v2.0/"
	case storageVersion.MatchString(address):
		return address + "/"
	}
	return address + "/v3/" + project + "/"
}

// parseOverrides ignores the services that only terraform-provider-openstack calls.
func parseOverrides(given map[string]string) (map[service]string, error) {
	overrides := map[service]string{}
	for _, svc := range []service{neutron, octavia, cinder} {
		for _, name := range svc.catalogTypes() {
			text, set := given[name]
			if !set || overrides[svc] != "" {
				continue
			}
			address, ok := httpURL(text)
			if !ok {
				return nil, settingError("endpoint_overrides", "", "the endpoint for "+name+" is not an http or https URL")
			}
			overrides[svc] = address
		}
	}
	return overrides, nil
}
