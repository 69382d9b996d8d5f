package azure

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// server signs anyone in and lists nothing, except where a test scripts a reply. It is for the
// wire's corner cases; the simulator in the test module has Azure's behaviour.
type server struct {
	*httptest.Server

	mu      sync.Mutex
	scripts map[string][]reply
	signIns []url.Values
	// requests holds the requests to Resource Manager.
	requests []request
}

type reply struct {
	status int
	body   string
	header map[string]string
}

type request struct {
	method, name, body string
	header             http.Header
}

func fault(status int, code string) reply {
	return reply{status: status, body: fmt.Sprintf(`{"error":{"code":%q,"message":"no"}}`, code)}
}

func okay(body string) reply { return reply{status: http.StatusOK, body: body} }

// forgetCredentials hides the developer's own.
func forgetCredentials(t *testing.T) {
	t.Helper()
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		for _, prefix := range []string{"ARM_", "AZURE", "ACTIONS_ID_", "SYSTEM_", "MSAL_"} {
			if strings.HasPrefix(name, prefix) {
				t.Setenv(name, "")
			}
		}
	}
	t.Setenv("PATH", t.TempDir())
}

func newServer(t *testing.T) *server {
	t.Helper()
	forgetCredentials(t)
	s := &server{scripts: map[string][]reply{}}
	s.Server = httptest.NewTLSServer(s)
	t.Cleanup(s.Close)
	return s
}

// on scripts the replies to "METHOD last-segment". The final one repeats.
func (s *server) on(call string, replies ...reply) { s.scripts[call] = replies }

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	name, answer := lastSegment(r.URL.Path), okay(`{"value":[]}`)
	switch name {
	case "endpoints":
		answer = okay(`{"resourceManager":"$URL/","authentication":{"loginEndpoint":"$URL"}}`)
	case "openid-configuration":
		answer = okay(`{"authorization_endpoint":"$URL/tenant/authorize","token_endpoint":"$URL/tenant/token","issuer":"$URL/tenant/v2.0"}`)
	case "token":
		form, _ := url.ParseQuery(string(body))
		s.signIns, answer = append(s.signIns, form), okay(`{"access_token":"from-login","expires_in":3600}`)
	default:
		s.requests = append(s.requests, request{r.Method, name, string(body), r.Header})
	}
	if script := s.scripts[r.Method+" "+name]; len(script) > 0 {
		answer, s.scripts[r.Method+" "+name] = script[0], script[min(1, len(script)-1):]
	}
	for header, value := range answer.header {
		w.Header().Set(header, strings.ReplaceAll(value, "$URL", s.URL))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.status)
	_, _ = io.WriteString(w, strings.ReplaceAll(answer.body, "$URL", s.URL))
}

func (s *server) config() Config {
	return Config{SubscriptionID: testSubscription, TenantID: "tenant", ClientID: "app", MetadataHost: s.Listener.Addr().String()}
}

// RoundTrip reaches this server and nothing else.
func (s *server) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Host != s.Listener.Addr().String() {
		return nil, fmt.Errorf("the test refuses to reach %s", r.URL.Host)
	}
	return s.Client().Transport.RoundTrip(r)
}

func (s *server) connect(t *testing.T, config Config) sweep.Session {
	t.Helper()
	link := sweep.Link{Clock: sweep.Clock{Speedup: 1000}, Wrap: func(http.RoundTripper) http.RoundTripper { return s }}
	session, err := config.Connect(t.Context(), link)
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func (s *server) session(t *testing.T) sweep.Session {
	t.Helper()
	config := s.config()
	config.ClientSecret = "hush-hush"
	return s.connect(t, config)
}

func (s *server) sent(method string) []request {
	s.mu.Lock()
	defer s.mu.Unlock()
	var requests []request
	for _, r := range s.requests {
		if r.method == method {
			requests = append(requests, r)
		}
	}
	return requests
}
