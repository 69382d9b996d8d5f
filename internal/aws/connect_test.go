package aws

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// stub is an empty account on loopback, with the environment pointing at it.
type stub struct {
	*httptest.Server

	mu sync.Mutex
	// calls holds "Action by KEY" for each request.
	calls []string
	// answer may reply in place of the stub, and then returns true.
	answer func(w http.ResponseWriter, r *http.Request) bool
}

var signerPattern = regexp.MustCompile(`Credential=([^/]+)`)

func newStub(t *testing.T) *stub {
	t.Helper()
	s := &stub{}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", tempFile(t, ""))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", tempFile(t, ""))
	t.Setenv("AWS_ENDPOINT_URL", s.URL)
	t.Setenv("AWS_REGION", "us-east-1")
	t.Setenv("AWS_ACCESS_KEY_ID", "ambient")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "hidden")
	return s
}

func tempFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (s *stub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	action, signer := r.FormValue("Action"), r.FormValue("WebIdentityToken")
	if match := signerPattern.FindStringSubmatch(r.Header.Get("Authorization")); match != nil {
		signer = match[1]
	}
	s.calls = append(s.calls, cmp.Or(action, "DescribeCluster")+" by "+signer)
	result := ""
	switch {
	case s.answer != nil && s.answer(w, r):
		return
	case action == "":
		w.Header().Set("X-Amzn-Errortype", "ResourceNotFoundException")
		w.WriteHeader(http.StatusNotFound)
		return
	case action == "GetCallerIdentity":
		result = "<Account>123456789012</Account>"
	case strings.HasPrefix(action, "AssumeRole"):
		result = "<Credentials><AccessKeyId>" + filepath.Base(r.FormValue("RoleArn")) + "</AccessKeyId><SecretAccessKey>hidden</SecretAccessKey>" +
			"<SessionToken>hidden</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials>"
	}
	reply(w, action, result)
}

func reply(w http.ResponseWriter, action, result string) bool {
	fmt.Fprintf(w, "<%sResponse><%[1]sResult>%s</%[1]sResult></%[1]sResponse>", action, result)
	return true
}

// refuse answers in the formats of both EC2 and the other services.
func refuse(w http.ResponseWriter, status int, code, message string) bool {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Response><Errors>%s</Errors>%[1]s</Response>", "<Error><Code>"+code+"</Code><Message>"+message+"</Message></Error>")
	return true
}

var fast = sweep.Link{Clock: sweep.Clock{Speedup: 1000}}

func connect(t *testing.T, c Config) sweep.Session {
	t.Helper()
	s, err := c.Connect(t.Context(), fast)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func role(name string) string { return "arn:aws:iam::123456789012:role/" + name }

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestSignIn(t *testing.T) {
	files := []string{tempFile(t, "[profile dev]\naws_access_key_id=dev\naws_secret_access_key=hidden\n"+
		"[profile admin]\nsource_profile=dev\nrole_arn="+role("admin")+"\n"+
		"[profile ci]\nweb_identity_token_file="+tempFile(t, "filed")+"\nrole_arn="+role("ci")+"\n")}
	for name, test := range map[string]struct {
		config Config
		want   string
	}{
		"environment":     {Config{}, "GetCallerIdentity by ambient"},
		"keys":            {Config{AccessKey: "given", SecretKey: "hidden"}, "GetCallerIdentity by given"},
		"profile":         {Config{Profile: "dev", SharedConfigFiles: files}, "GetCallerIdentity by dev"},
		"profile's role":  {Config{Profile: "admin", SharedConfigFiles: files}, "AssumeRole by dev, GetCallerIdentity by admin"},
		"profile's token": {Config{Profile: "ci", SharedConfigFiles: files}, "AssumeRoleWithWebIdentity by filed, GetCallerIdentity by ci"},
		"chain": {
			Config{AssumeRole: []AssumeRole{{RoleARN: role("one")}, {RoleARN: role("two")}}},
			"AssumeRole by ambient, AssumeRole by one, GetCallerIdentity by two",
		},
		"web identity": {
			Config{WebIdentity: []WebIdentity{{RoleARN: role("web"), Token: "jwt"}}, AssumeRole: []AssumeRole{{RoleARN: role("two")}}},
			"AssumeRoleWithWebIdentity by jwt, AssumeRole by web, GetCallerIdentity by two",
		},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := newStub(t)
			var wrapped atomic.Int64
			// The wrapper also keeps a client that missed the endpoint from leaving loopback.
			link := sweep.Link{Wrap: func(next http.RoundTripper) http.RoundTripper {
				return roundTripper(func(r *http.Request) (*http.Response, error) {
					if wrapped.Add(1); "http://"+r.URL.Host != cloud.URL {
						return nil, errors.New("not the configured endpoint")
					}
					return next.RoundTrip(r)
				})
			}}
			s, err := test.config.Connect(t.Context(), link)
			if err != nil || len(cloud.calls) > 0 {
				t.Fatalf("connecting gave %v and sent %v", err, cloud.calls)
			}
			account, err := s.Account(t.Context())
			if got := strings.Join(cloud.calls, ", "); err != nil || account != "123456789012" || got != test.want || int(wrapped.Load()) != len(cloud.calls) {
				t.Errorf("account %q, %v, after %s, of which %d passed the link", account, err, got, wrapped.Load())
			}
		})
	}
}

func TestBadSettings(t *testing.T) {
	cloud := newStub(t)
	for want, c := range map[string]Config{
		"not an AWS region":      {Region: "us-east-1a"},
		"without its secret key": {AccessKey: "given"},
		"without its access key": {SecretKey: "hidden"},
		"profile, typo":          {Profile: "typo"},
		"read a shared AWS file": {SharedCredentialsFiles: []string{filepath.Join(t.TempDir(), "missing")}},
		"not a role's ARN":       {AssumeRole: []AssumeRole{{RoleARN: "admin"}}},
		"from 15m to 12h":        {AssumeRole: []AssumeRole{{RoleARN: role("a"), Duration: "1m"}}},
		"neither a web identity": {WebIdentity: []WebIdentity{{RoleARN: role("a")}}},
		"not an account ID":      {AllowedAccountIDs: []string{"prod"}},
		"not a URL":              {Endpoints: []Endpoints{{EC2: "localhost:1"}}},
		"negative":               {MaxRetries: new(int64(-1))},
	} {
		if _, err := c.Connect(t.Context(), fast); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, vpc := range []string{"", "vpc-*", " " + testVPC, "subnet-0a1b2c3d"} {
		if _, err := connect(t, Config{}).Inventory(t.Context(), sweep.Request{ClusterName: "c1", Scope: sweep.Values{scopeVPC: {vpc}}}); err == nil {
			t.Errorf("VPC %q was accepted", vpc)
		}
	}
	if len(cloud.calls) > 0 {
		t.Errorf("sent %v", cloud.calls)
	}
}

func TestRuledOutAccountIsNeverListedOrWritten(t *testing.T) {
	cloud := newStub(t)
	for _, c := range []Config{{AllowedAccountIDs: []string{"999999999999"}}, {ForbiddenAccountIDs: []string{"123456789012"}}} {
		s := connect(t, c)
		_, scanErr := s.Inventory(t.Context(), request())
		_, surveyErr := s.Survey(t.Context())
		for _, err := range []error{scanErr, surveyErr, s.Apply(t.Context(), deletion{kind: kindGroup, id: "sg-1"})} {
			if sweep.ClassOf(err) != sweep.Fatal {
				t.Errorf("got %v", err)
			}
		}
	}
	if got := slices.Compact(cloud.calls); len(got) != 1 {
		t.Errorf("sent %v", got)
	}
}

func TestMissingCredentialsNameTheWayOut(t *testing.T) {
	newStub(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	leaky := []string{tempFile(t, "[profile p]\ncredential_process=echo hidden\n")}
	for _, c := range []Config{{}, {Profile: "p", SharedConfigFiles: leaky}} {
		_, err := connect(t, c).Account(t.Context())
		if _, ok := errors.AsType[*sweep.SettingError](err); !ok || !strings.Contains(err.Error(), "sts:GetCallerIdentity") || strings.Contains(err.Error(), "hidden") {
			t.Errorf("got %v", err)
		}
	}
}
