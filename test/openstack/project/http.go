package project

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/record"
)

// Reply is a service's answer.
type Reply struct {
	Call   string
	Status int
	Header http.Header
	Body   record.Record
}

// Send makes one request. The headers are names and values in turn.
func Send(t harness.T, method, url string, body record.Record, headers ...string) Reply {
	t.Helper()
	var content io.Reader
	if body != nil {
		content = strings.NewReader(body.String())
	}
	request, err := http.NewRequestWithContext(t.Context(), method, url, content)
	harness.Check(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	harness.Check(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	harness.Check(t, err)
	reply := Reply{Call: method + " " + url, Status: response.StatusCode, Header: response.Header}
	if json.Unmarshal(data, &reply.Body) != nil {
		reply.Body = record.Record{"text": string(data)}
	}
	return reply
}

// Must requires success, and returns the body.
func (r Reply) Must(t harness.T) record.Record {
	t.Helper()
	if r.Status >= http.StatusBadRequest {
		t.Fatalf("%s gave %d: %s", r.Call, r.Status, r.Body)
	}
	return r.Body
}

// SignIn returns a token for the scope, and what Keystone says about it.
func SignIn(t harness.T, authURL, user, password string, scope record.Record) (token string, details record.Record) {
	t.Helper()
	login := record.Record{"name": user, "password": password, "domain": record.Record{"id": "default"}}
	reply := Send(t, http.MethodPost, authURL+"/auth/tokens", record.Record{"auth": record.Record{
		"identity": record.Record{"methods": []string{"password"}, "password": record.Record{"user": login}},
		"scope":    record.Record{"project": scope},
	}})
	return reply.Header.Get("X-Subject-Token"), reply.Must(t).Child("token")
}
