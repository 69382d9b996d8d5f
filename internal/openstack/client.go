package openstack

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// inFlight stands in for a rate limit, which OpenStack does not document: the slower a cloud
// answers, the less it is asked.
const inFlight = 16

// client sends signed requests. It uses gophercloud below its resource packages, which follow
// next-page links that have lost their filters and cannot make a delete conditional.
type client struct {
	clock        sweep.Clock
	http         http.Client
	userAgent    string
	identity     string
	auth         gophercloud.AuthOptions
	region       string
	endpointType string
	overrides    map[service]string
	slots        chan struct{}

	// signing guards login. It is a channel so that waiting for it ends with the context.
	signing chan struct{}
	login   *login
}

func newClient(given settings, overrides map[string]string, link sweep.Link) (*client, error) {
	c := &client{
		clock: link.Clock, userAgent: link.UserAgent, region: given["region_name"],
		slots: make(chan struct{}, inFlight), signing: make(chan struct{}, 1),
	}
	var err error
	if c.identity, err = given.identityURL(); err != nil {
		return nil, err
	}
	if c.auth, err = given.authOptions(); err != nil {
		return nil, err
	}
	if c.endpointType, err = given.endpointType(); err != nil {
		return nil, err
	}
	if c.overrides, err = parseOverrides(overrides); err != nil {
		return nil, err
	}
	tlsConfig, err := given.tlsConfig()
	if err != nil {
		return nil, err
	}
	c.http = *link.Client(&http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSClientConfig:     tlsConfig,
		MaxIdleConnsPerHost: inFlight,
		IdleConnTimeout:     30 * time.Second,
	})
	return c, nil
}

func (c *client) provider(token string) *gophercloud.ProviderClient {
	provider := &gophercloud.ProviderClient{HTTPClient: c.http, TokenID: token}
	if c.userAgent != "" {
		provider.UserAgent.Prepend(c.userAgent)
	}
	return provider
}

// call is one request.
type call struct {
	service service
	method  string
	// path is relative to the service's versioned root, and already escaped.
	path  string
	query url.Values
	// rule is the policy rule that allows the call.
	rule string
	// revision, if set, makes a write conditional.
	revision *int
	// body and reply are anything that encoding/json accepts.
	body, reply any
}

// send makes one attempt, apart from renewing an expired token.
func (c *client) send(ctx context.Context, req call) error {
	current, err := c.signIn(ctx, nil)
	if err != nil {
		return err
	}
	if err = c.sendAs(ctx, current, req); statusOf(err) != http.StatusUnauthorized {
		return err
	}
	if current, err = c.signIn(ctx, current); err != nil {
		return err
	}
	return c.sendAs(ctx, current, req)
}

func (c *client) sendAs(ctx context.Context, as *login, req call) error {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, c.clock.RequestTimeout())
	defer cancel()
	opts := &gophercloud.RequestOpts{
		JSONBody: req.body, JSONResponse: req.reply,
		OkCodes: []int{http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNoContent},
	}
	if req.revision != nil {
		opts.MoreHeaders = map[string]string{"If-Match": "revision_number=" + strconv.Itoa(*req.revision)}
	}
	address := as.roots[req.service] + req.path
	if len(req.query) > 0 {
		address += "?" + req.query.Encode()
	}
	_, err := c.provider(as.token).Request(ctx, req.method, address, opts) //nolint:bodyclose // Request closes it.
	return c.explain(err, fmt.Sprintf("%s %s on the %s service", req.method, req.path, req.service), req.rule)
}

// retry repeats a read while it fails in a way that may pass.
func (c *client) retry(ctx context.Context, read func() error) error {
	return sweep.Reread(ctx, c.clock, sweep.ReadRetries, func() (time.Duration, error) {
		err := read()
		return retryAfter(err), err
	})
}

// collection is one kind of resource in one service.
type collection struct {
	service service
	path    string
	// one and many are the JSON keys of an item and of a page.
	one, many string
	// rule gives the policy rule for get_all, get_one, put or delete.
	rule func(verb string) string
}

func (k collection) item(method, verb, id string) call {
	return call{service: k.service, method: method, path: k.path + "/" + url.PathEscape(id), rule: k.rule(verb)}
}

type envelope map[string]json.RawMessage

// read fetches a reply that must hold key, and decodes that part.
func read[T any](ctx context.Context, c *client, req call, key string) (T, envelope, error) {
	var reply envelope
	var value T
	req.reply = &reply
	if err := c.retry(ctx, func() error { return c.send(ctx, req) }); err != nil {
		return value, nil, err
	}
	if err := json.Unmarshal(reply[key], &value); err != nil {
		return value, nil, fmt.Errorf("GET %s on the %s service: read %q in the reply: %w", req.path, req.service, key, err)
	}
	return value, reply, nil
}

// get returns nil if the object does not exist.
func get[T any](ctx context.Context, c *client, kind collection, id string) (*T, error) {
	value, _, err := read[*T](ctx, c, kind.item(http.MethodGet, "get_one", id), kind.one)
	return value, ignoreNotFound(err)
}

// list returns every page. Callers check each item again, since a filter may be ignored.
func list[T any](ctx context.Context, c *client, kind collection, filter url.Values) ([]T, error) {
	req := call{service: kind.service, method: http.MethodGet, path: kind.path, query: filter, rule: kind.rule("get_all")}
	if kind.service == cinder {
		req.path += "/detail"
	}
	var items []T
	visited := map[string]bool{}
	for restarts := 0; ; {
		page, reply, err := read[[]T](ctx, c, req, kind.many)
		if code := statusOf(err); len(visited) > 0 && (code == http.StatusNotFound || code == http.StatusBadRequest) {
			// The item that marks the page has just been deleted.
			if restarts++; restarts == sweep.ReadRetries {
				return nil, sweep.Transient.Mark(fmt.Errorf("list %s: its pages keep changing: %s", kind.many, err.Error()))
			}
			items, visited, req.query = nil, map[string]bool{}, filter
			if err := c.clock.Sleep(ctx, sweep.Backoff(restarts-1)); err != nil {
				return nil, err
			}
			continue
		}
		if err != nil {
			return nil, err
		}
		items = append(items, page...)
		if req.query, err = nextPage(reply[kind.many+"_links"], filter); err != nil {
			return nil, fmt.Errorf("list %s: %w", kind.many, err)
		}
		if req.query == nil {
			return items, nil
		}
		if visited[req.query.Encode()] {
			return nil, fmt.Errorf("list %s: the cloud's next-page links go round in a circle", kind.many)
		}
		visited[req.query.Encode()] = true
	}
}

// nextPage returns the query for the next page, or nil. Only the link's query is used, with
// the filter put back: Octavia drops it, and behind a proxy the link's host is often wrong.
func nextPage(raw json.RawMessage, filter url.Values) (url.Values, error) {
	var links []struct {
		Rel  string `json:"rel"`
		Href string `json:"href"`
	}
	if raw != nil {
		if err := json.Unmarshal(raw, &links); err != nil {
			return nil, fmt.Errorf("read the page links: %w", err)
		}
	}
	for _, link := range links {
		if link.Rel == "next" {
			_, text, _ := strings.Cut(link.Href, "?")
			query, err := url.ParseQuery(text)
			if err != nil {
				return nil, fmt.Errorf("read the next-page link: %w", err)
			}
			maps.Copy(query, filter)
			return query, nil
		}
	}
	return nil, nil
}
