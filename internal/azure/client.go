package azure

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"golang.org/x/sync/semaphore"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const (
	// maxInFlight bounds the writes under way, and so the polls that a last look queues behind.
	maxInFlight = 200
	firstPoll   = 250 * time.Millisecond
	slowestPoll = 5 * time.Second
)

// client calls Resource Manager within its documented rate limits.
type client struct {
	pipeline     runtime.Pipeline
	endpoint     *url.URL
	subscription string
	clock        sweep.Clock

	reads, writes, deletes *sweep.Limiter
	// networkWrites is Microsoft.Network's own limit, on top of the others.
	networkWrites *sweep.Limiter
	inFlight      *semaphore.Weighted
	departures    departures
}

func newClient(endpoint *url.URL, subscription string, clock sweep.Clock) *client {
	return &client{
		endpoint: endpoint, subscription: subscription, clock: clock,
		reads:         sweep.NewLimiter(clock, 250, 25),
		writes:        sweep.NewLimiter(clock, 200, 10),
		deletes:       sweep.NewLimiter(clock, 200, 10),
		networkWrites: sweep.NewLimiter(clock, 1000, 1000.0/300),
		inFlight:      semaphore.NewWeighted(maxInFlight),
	}
}

func (c *client) subscriptionID() string { return "/subscriptions/" + c.subscription }

func (c *client) groupID(name string) string { return c.subscriptionID() + "/resourceGroups/" + name }

// address returns the URL of a path, with the API version of its type.
func (c *client) address(path string) string {
	query := "api-version=2021-04-01"
	switch kind := strings.ToLower(actionOn(path, "")); {
	case strings.HasPrefix(kind, "microsoft.network/"):
		query = "api-version=2025-05-01"
	case kind == "microsoft.compute/disks/", kind == "microsoft.compute/snapshots/":
		query = "api-version=2024-03-02"
	case kind == "microsoft.compute/virtualmachinescalesets/networkinterfaces/":
		query = "api-version=2018-10-01"
	case strings.HasPrefix(kind, "microsoft.compute/"):
		query = "api-version=2024-11-01"
	case strings.HasPrefix(kind, "microsoft.containerservice/"):
		query = "api-version=2025-03-01"
	case strings.HasPrefix(kind, "microsoft.authorization/"):
		query = "api-version=2020-05-01"
	case strings.HasSuffix(kind, "/resources/"):
		query += "&$expand=createdTime"
	}
	address := *c.endpoint
	address.Path, address.RawQuery = path, query
	return address.String()
}

func (c *client) read(ctx context.Context, address, path string) ([]byte, error) {
	req, err := runtime.NewRequest(ctx, http.MethodGet, address)
	if err != nil {
		return nil, err
	}
	req.Raw().Header.Set("Accept", "application/json")
	resp, err := c.pipeline.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, refused(resp, actionOn(path, "read"))
	}
	return runtime.Payload(resp)
}

// get reads one object, and reports whether it exists.
func get[T any](ctx context.Context, c *client, id string) (object T, found bool, err error) {
	body, err := c.read(ctx, c.address(id), id)
	if missing(err) {
		return object, false, nil
	}
	if err == nil {
		err = json.Unmarshal(body, &object)
	}
	if err != nil {
		return object, false, fmt.Errorf("read %s: %w", id, err)
	}
	return object, true, nil
}

// list reads every page of a collection. One whose parent does not exist is empty.
func list[T any](ctx context.Context, c *client, path string) ([]T, error) {
	var all []T
	seen := map[string]bool{}
	for next := c.address(path); next != ""; {
		var page struct {
			Value    []T
			NextLink string
		}
		seen[next] = true
		body, err := c.read(ctx, next, path)
		switch {
		case missing(err) && len(seen) == 1:
			return nil, nil
		case missing(err):
			// Either the parent has just gone or the link is bad. Only the first means empty.
			if _, again := c.read(ctx, c.address(path), path); missing(again) {
				return nil, nil
			}
		case err == nil:
			err = json.Unmarshal(body, &page)
		}
		if err == nil && (seen[page.NextLink] || page.Value == nil && page.NextLink == "" && len(seen) == 1) {
			err = errors.New("the reply is not a list, or its pages never end")
		}
		if err != nil {
			return nil, fmt.Errorf("list %s: %w", path, err)
		}
		all, next = append(all, page.Value...), page.NextLink
	}
	return all, nil
}

// admit waits for the rate limits of a write. It comes before the last look at the object, so
// that no queue stands between that look and the write.
func (c *client) admit(ctx context.Context, verb, id string) error {
	if strings.Contains(strings.ToLower(id), "/providers/microsoft.network/") {
		if err := c.networkWrites.Wait(ctx); err != nil {
			return err
		}
	}
	if verb == http.MethodDelete {
		return c.deletes.Wait(ctx)
	}
	return c.writes.Wait(ctx)
}

// write sends a PUT or DELETE, conditional if there is an etag, and waits for its outcome.
func (c *client) write(ctx context.Context, verb, id, etag string, body []byte) error {
	req, err := runtime.NewRequest(ctx, verb, c.address(id))
	if err != nil {
		return err
	}
	if etag != "" {
		req.Raw().Header.Set("If-Match", etag)
	}
	action := actionOn(id, "delete")
	if verb == http.MethodPut {
		action = actionOn(id, "write")
		if err := req.SetBody(streaming.NopCloser(bytes.NewReader(body)), "application/json"); err != nil {
			return err
		}
	}
	resp, err := c.pipeline.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusAccepted && verb == http.MethodDelete {
		return c.awaitDeletion(ctx, resp, id)
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		return c.await(ctx, resp, id)
	}
	switch err = refused(resp, action); {
	case missing(err) && verb == http.MethodDelete:
		return nil
	case missing(err), resp.StatusCode == http.StatusUnauthorized:
		// The next scan shows what went missing, or signs in again.
		return sweep.Conflict.Mark(err)
	}
	if pause := c.clock.Sleep(ctx, sweep.RetryAfter(resp.Header)); pause != nil {
		return pause
	}
	return err
}

// await polls an accepted write to its end. It sets its own pace, because the Retry-After of a
// network operation is far longer than most of them take.
func (c *client) await(ctx context.Context, accepted *http.Response, id string) error {
	poller, err := runtime.NewPoller[struct{}](accepted, c.pipeline, nil)
	for pause := firstPoll; err == nil && !poller.Done(); pause = min(pause*3/2, slowestPoll) {
		if err = c.clock.Sleep(ctx, pause); err == nil {
			_, err = poller.Poll(ctx) //nolint:bodyclose // The pipeline has read and closed it.
		}
	}
	if err == nil {
		_, err = poller.Result(ctx)
	}
	failed, ok := errors.AsType[*azcore.ResponseError](err)
	if !ok {
		return err
	}
	err = refused(failed.RawResponse, actionOn(failed.RawResponse.Request.URL.Path, "read"))
	if failed.StatusCode == http.StatusNotFound {
		return sweep.Conflict.Mark(fmt.Errorf("the outcome for %s is no longer on record: %w", shortID(id), err))
	}
	return err
}
