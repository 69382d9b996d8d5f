package sweep

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Link is what a session needs besides credentials.
type Link struct {
	// Region overrides the region of the credentials' configuration.
	Region    string
	UserAgent string
	// Clock times every wait, retry, poll, request time limit and rate limit of the session.
	Clock Clock
	// Wrap, if set, wraps the transport of every HTTP request, below all retries.
	Wrap func(http.RoundTripper) http.RoundTripper
}

// Client returns the HTTP client for a session. It follows no redirect, which could turn a
// DELETE into a GET, or carry credentials to another host.
func (l Link) Client(base http.RoundTripper) *http.Client {
	if l.Wrap != nil {
		base = l.Wrap(base)
	}
	return &http.Client{Transport: base, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

const (
	// ReadRetries leaves one read in millions failing when a fifth of all requests do.
	ReadRetries = 10
	// UnreachableRetries is low because a wrong address does not get better.
	UnreachableRetries = 2
	longestRetryAfter  = 5 * time.Minute
)

// Reread repeats a read while its error is [Transient]. The read also returns the pause that
// the cloud asked for, if any. Writes are not repeated here: the runner does that.
func Reread(ctx context.Context, clock Clock, retries int, read func() (time.Duration, error)) error {
	for try, refusals := 0, 0; ; try++ {
		pause, err := read()
		if Unreachable(err) {
			refusals++
		}
		if ClassOf(err) != Transient || try >= retries || refusals > UnreachableRetries {
			return err
		}
		if stopped := clock.Sleep(ctx, max(pause, Backoff(try))); stopped != nil {
			return stopped
		}
	}
}

// TransientStatus reports whether an HTTP status says to try again later.
func TransientStatus(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusRequestTimeout ||
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

// RetryAfter returns the pause that a reply asks for, within reason.
func RetryAfter(header http.Header) time.Duration {
	seconds, _ := strconv.ParseUint(header.Get("Retry-After"), 10, 16) // An unreadable header asks for no pause.
	return min(time.Duration(seconds)*time.Second, longestRetryAfter)
}

// Unreachable reports whether no connection could be made: it was refused, or the name is unknown.
func Unreachable(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	_, unknownHost := errors.AsType[*net.DNSError](err)
	return unknownHost || ok && (failed.Op == "dial" || failed.Op == "proxyconnect")
}

// Untrusted reports whether the server's certificate was refused, which no retry cures.
func Untrusted(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted
}

// ExpandHome resolves a leading "~/" in the path of a credentials file.
func ExpandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~/")
	if home, err := os.UserHomeDir(); found && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}
