package openstack

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// refusalError is a reply with an error status.
type refusalError struct {
	status     int
	text       string
	retryAfter time.Duration
}

func (e *refusalError) Error() string { return e.text }

// statusOf returns the status with which a service refused a call, or 0.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*refusalError](err); ok {
		return refusal.status
	}
	return 0
}

func retryAfter(err error) time.Duration {
	if refusal, ok := errors.AsType[*refusalError](err); ok {
		return refusal.retryAfter
	}
	return 0
}

// ignoreNotFound passes on a failed sign-in, which Keystone may also answer with 404.
func ignoreNotFound(err error) error {
	if notFound(err) {
		return nil
	}
	return err
}

func notFound(err error) bool {
	return statusOf(err) == http.StatusNotFound && sweep.ClassOf(err) != sweep.Fatal
}

// explain words and classifies the error of one request.
func (c *client) explain(err error, action, rule string) error {
	if err == nil {
		return nil
	}
	reply, answered := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	if !answered {
		return explainSilence(fmt.Errorf("%s: %w", action, err))
	}
	refusal := &refusalError{status: reply.Actual, text: fmt.Sprintf("%s: %d %s", action, reply.Actual, http.StatusText(reply.Actual))}
	if detail := c.redact(faultText(reply.Body)); detail != "" {
		refusal.text += ": " + strings.TrimSuffix(detail, ".")
	}
	refusal.retryAfter = sweep.RetryAfter(reply.ResponseHeader)
	if location := reply.ResponseHeader.Get("Location"); location != "" {
		refusal.text += "; it redirects to " + location
	}
	if rule != "" && (reply.Actual == http.StatusForbidden || reply.Actual == http.StatusUnauthorized) {
		refusal.text += "; the credentials need the policy rule " + rule + ", and an access rule for this call if they have any"
	}
	return classOfStatus(reply.Actual).Mark(refusal)
}

func classOfStatus(status int) sweep.Class {
	switch {
	case status == http.StatusConflict:
		return sweep.InUse
	case status == http.StatusPreconditionFailed:
		return sweep.Conflict
	case sweep.TransientStatus(status), status == http.StatusRequestEntityTooLarge: // Cinder's "over limit".
		return sweep.Transient
	}
	return sweep.Permanent
}

// explainSilence classifies a request that got no usable reply.
func explainSilence(err error) error {
	if sweep.Untrusted(err) {
		return &sweep.SettingError{Err: err, Setting: "cacert_file", Env: "OS_CACERT"}
	}
	_, notJSON := errors.AsType[*json.SyntaxError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	if notJSON || notTLS || errors.Is(err, http.ErrSchemeMismatch) {
		return fmt.Errorf("%w; the address does not lead to an OpenStack API", err)
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	return sweep.Transient.Mark(err)
}

// faultText finds the message in an error body. Octavia has it at the top; the others nest it
// under a key that varies.
func faultText(body []byte) string {
	var flat struct {
		Fault   string `json:"faultstring"`
		Message string `json:"message"`
	}
	var nested envelope
	if json.Unmarshal(body, &nested) != nil || json.Unmarshal(body, &flat) != nil {
		return ""
	}
	for _, part := range nested {
		if flat.Fault+flat.Message == "" && json.Unmarshal(part, &flat) != nil {
			continue
		}
	}
	return strings.Join(strings.Fields(cmp.Or(flat.Fault, flat.Message)), " ")
}

// redact hides secrets that a server repeats, as Keystone does with a token it cannot find.
func (c *client) redact(text string) string {
	for _, secret := range []string{c.auth.Password, c.auth.TokenID, c.auth.ApplicationCredentialSecret} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}
