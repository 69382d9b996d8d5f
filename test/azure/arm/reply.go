package arm

import (
	"fmt"
	"maps"
	"net/http"
	"strconv"
)

// Error is a refusal in ARM's terms.
type Error struct {
	Status  int
	Code    string
	Message string
	// Detail is the code of the one nested error, if any.
	Detail string
	// RetryAfter is in seconds.
	RetryAfter int
	// InPoll, on an error from an interceptor, accepts the write and then fails its operation.
	InPoll bool
}

func (e *Error) Error() string { return fmt.Sprintf("%d %s: %s", e.Status, e.Code, e.Message) }

// Body returns the JSON that Azure sends for the error.
func (e *Error) Body() string { return Object{"error": e.object()}.String() }

func (e *Error) object() Object {
	object := Object{"code": e.Code, "message": e.Message}
	if e.Detail != "" {
		object["details"] = []Object{{"code": e.Detail, "message": e.Message}}
	}
	return object
}

func (e *Error) reply() reply {
	out := reply{status: e.Status, body: Object{"error": e.object()}, code: e.Code}
	if e.RetryAfter > 0 {
		out.header = http.Header{"Retry-After": {strconv.Itoa(e.RetryAfter)}}
	}
	return out
}

func refuse(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalid(code, format string, args ...any) *Error {
	return refuse(http.StatusBadRequest, code, format, args...)
}

type reply struct {
	status int
	header http.Header
	body   Object
	code   string
}

func ok(body Object) reply { return reply{status: http.StatusOK, body: body} }

func (r reply) send(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	if r.body == nil || r.status == http.StatusNoContent {
		w.WriteHeader(r.status)
		return
	}
	text := r.body.String()
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	w.WriteHeader(r.status)
	_, _ = w.Write([]byte(text)) // The client may have gone.
}
