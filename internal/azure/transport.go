package azure

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const (
	// attempts leaves one read in millions failing when a fifth of all requests do.
	attempts = 10
	// hopelessAttempts is for failures that waiting seldom cures, such as a refused connection.
	hopelessAttempts = 2
	longestPause     = 5 * time.Minute
)

// clientOptions replaces azcore's retries, which know neither the link's clock nor the rate limits.
func clientOptions(link sweep.Link) azcore.ClientOptions {
	base := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: maxInFlight, IdleConnTimeout: 90 * time.Second,
	}
	return azcore.ClientOptions{
		Transport: &http.Client{
			Transport:     link.Transport(base),
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		Retry:            policy.RetryOptions{MaxRetries: -1},
		Telemetry:        policy.TelemetryOptions{Disabled: true},
		PerCallPolicies:  []policy.Policy{retrier{clock: link.Clock}},
		PerRetryPolicies: []policy.Policy{attempt{link}},
	}
}

// attempt names the sender of one request and limits its time, not counting the sign-in before it.
type attempt struct{ link sweep.Link }

func (a attempt) Do(req *policy.Request) (*http.Response, error) {
	// The pipeline has read the body by the time that Next returns.
	ctx, cancel := context.WithTimeout(req.Raw().Context(), a.link.Clock.RequestTimeout())
	defer cancel()
	timed := req.Clone(ctx)
	timed.Raw().Header.Set("User-Agent", a.link.UserAgent)
	resp, err := timed.Next()
	switch {
	case err == nil || req.Raw().Context().Err() != nil:
		return resp, err
	case ctx.Err() != nil:
		err = fmt.Errorf("%s did not answer in time", req.Raw().URL.Host)
	}
	return nil, sweep.Transient.Mark(err)
}

// sameOrigin keeps the token from following a paging or polling link to another host.
type sameOrigin struct{ endpoint *url.URL }

func (s sameOrigin) Do(req *policy.Request) (*http.Response, error) {
	origin := func(u *url.URL) string { return strings.ToLower(u.Scheme + "://" + strings.TrimSuffix(u.Host, ":443")) }
	if to := origin(req.Raw().URL); to != origin(s.endpoint) {
		return nil, fmt.Errorf("the reply links to %s, which is not Resource Manager", to)
	}
	return req.Next()
}

// retrier repeats reads and sign-ins. A write goes back to the engine instead, because the
// object must be read again first.
type retrier struct {
	clock sweep.Clock
	// reads is nil for hosts other than Resource Manager.
	reads *sweep.Limiter
}

func (r retrier) Do(req *policy.Request) (*http.Response, error) {
	ctx := req.Raw().Context()
	if verb := req.Raw().Method; verb == http.MethodPut || verb == http.MethodDelete {
		return req.Next()
	}
	for try := 1; ; try++ {
		if r.reads != nil {
			if err := r.reads.Wait(ctx); err != nil {
				return nil, err
			}
		}
		if err := req.RewindBody(); err != nil {
			return nil, err
		}
		resp, err := req.Clone(ctx).Next()
		if try >= r.attemptsFor(resp, err) {
			return resp, err
		}
		if err := r.clock.Sleep(ctx, max(retryAfter(resp), sweep.Backoff(try-1))); err != nil {
			return nil, err
		}
	}
}

func (r retrier) attemptsFor(resp *http.Response, err error) int {
	_, unknownHost := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		return 1
	case unknownHost || errors.Is(err, syscall.ECONNREFUSED):
		return hopelessAttempts
	case sweep.ClassOf(err) == sweep.Transient, err == nil && transientStatus(resp.StatusCode):
		return attempts
	case err == nil && r.reads != nil && resp.StatusCode == http.StatusUnauthorized:
		return hopelessAttempts // The pipeline has dropped its token, and fetches another.
	}
	return 1
}

func transientStatus(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= http.StatusInternalServerError
}

func retryAfter(resp *http.Response) time.Duration {
	if resp == nil {
		return 0
	}
	seconds, _ := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 16) // An unreadable header asks for no pause.
	return min(time.Duration(seconds)*time.Second, longestPause)
}
