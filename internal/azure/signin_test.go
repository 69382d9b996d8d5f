package azure

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"math/big"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil { //nolint:gosec // One of them is a program.
		t.Fatal(err)
	}
	return path
}

func certificate() string {
	private, template := must(rsa.GenerateKey(rand.Reader, 2048)), &x509.Certificate{SerialNumber: big.NewInt(1)}
	leaf := must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, template, &private.PublicKey, private))))
	return base64.StdEncoding.EncodeToString(must(pkcs12.Modern.Encode(private, leaf, nil, "sesame")))
}

// TestSignInOrder configures every method, then takes the winner away each time.
func TestSignInOrder(t *testing.T) {
	s := newServer(t)
	s.on("GET github", okay(`{"value":"from-github"}`))
	s.on("POST devops", okay(`{"oidcToken":"from-devops"}`))
	s.on("GET identity", okay(`{"access_token":"from-identity","expires_in":"3600"}`))
	writeFile(t, filepath.Join(os.Getenv("PATH"), "az"), "#!/bin/sh\n"+`echo '{"accessToken":"from-cli","expires_on":4102444800}'`)
	for name, value := range map[string]string{
		"ARM_CLIENT_CERTIFICATE_PASSWORD": "sesame", "ARM_USE_OIDC": "true", "ARM_OIDC_REQUEST_TOKEN": "job", "ARM_MSI_ENDPOINT": s.URL + "/identity",
	} {
		t.Setenv(name, value)
	}
	methods := []struct {
		variables map[string]string
		want      string
	}{
		{map[string]string{"ARM_CLIENT_CERTIFICATE": certificate()}, "client_assertion=ey"},
		{map[string]string{"ARM_CLIENT_SECRET_FILE_PATH": writeFile(t, filepath.Join(t.TempDir(), "s"), "hush\n")}, "client_secret=hush&"},
		{map[string]string{"ARM_OIDC_TOKEN": "given"}, "client_assertion=given"},
		{map[string]string{"ARM_OIDC_TOKEN_FILE_PATH": writeFile(t, filepath.Join(t.TempDir(), "t"), "filed")}, "client_assertion=filed"},
		{map[string]string{"ARM_OIDC_REQUEST_URL": s.URL + "/devops", "ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID": "c"}, "=from-devops"},
		{map[string]string{"ACTIONS_ID_TOKEN_REQUEST_URL": s.URL + "/github"}, "=from-github"},
		{map[string]string{"ARM_USE_MSI": "true"}, "Bearer from-identity"},
		{nil, "Bearer from-cli"},
	}
	for _, m := range methods {
		for name, value := range m.variables {
			t.Setenv(name, value)
		}
	}
	for _, m := range methods {
		s.signIns = nil
		if err := s.connect(t, s.config()).CheckScope(t.Context(), newEstate().req); err != nil {
			t.Fatalf("%s: %v", m.want, err)
		}
		reads := s.sent(http.MethodGet)
		got := reads[len(reads)-1].header.Get("Authorization")
		for _, form := range s.signIns {
			got += " " + form.Encode()
		}
		if !strings.Contains(got, m.want) {
			t.Errorf("signed in with %s, want %s", got, m.want)
		}
		for name := range m.variables {
			t.Setenv(name, "")
		}
	}
}

func TestARefusedSignInIsFinalAndHidesTheSecret(t *testing.T) {
	s := newServer(t)
	s.on("POST token", reply{status: http.StatusUnauthorized, body: `{"error":"invalid_client","error_description":"AADSTS7000215: hush-hush"}`})
	err := s.session(t).CheckScope(t.Context(), newEstate().req)
	if sweep.ClassOf(err) != sweep.Fatal || !strings.Contains(err.Error(), "AADSTS7000215") || strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v", err)
	}
	if len(s.signIns) != 1 || len(s.requests) != 0 {
		t.Errorf("%d sign-ins and %d requests, want 1 and 0", len(s.signIns), len(s.requests))
	}
}

func TestTheCLINamesTheDefaultSubscription(t *testing.T) {
	s := newServer(t)
	writeFile(t, filepath.Join(os.Getenv("PATH"), "az"), "#!/bin/sh\necho "+testSubscription)
	got, err := s.connect(t, Config{MetadataHost: s.config().MetadataHost}).Account(t.Context())
	if got != testSubscription || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	forgetCredentials(t)
	secretFile := writeFile(t, filepath.Join(t.TempDir(), "secret"), "other")
	for _, c := range []struct {
		setting string
		config  Config
	}{
		{"subscription_id", Config{SubscriptionID: "../x"}},
		{"subscription_id", Config{ClientSecret: "hush", TenantID: "t", ClientID: "c"}},
		{"tenant_id", Config{ClientSecret: "hush"}},
		{"client_id", Config{ClientSecret: "hush", TenantID: "t"}},
		{"environment", Config{Environment: "mars"}},
		{"metadata_host", Config{MetadataHost: "https://127.0.0.1"}},
		{"client_secret", Config{UseCLI: new(false)}},
		{"client_secret_file_path", Config{ClientSecret: "hush", ClientSecretFilePath: secretFile}},
		{"client_id_file_path", Config{ClientIDFilePath: secretFile + ".missing"}},
	} {
		_, err := c.config.Connect(t.Context(), sweep.Link{})
		if got, ok := errors.AsType[*sweep.SettingError](err); !ok || got.Setting != c.setting || strings.Contains(err.Error(), "hush") {
			t.Errorf("want an error about %s, got %v", c.setting, err)
		}
	}
}

func TestBadScopesAreRefused(t *testing.T) {
	for _, c := range [][2]string{
		{argGroup, ""}, {argGroup, ".."}, {argGroup, groupPrefix + "home"}, {argExtraGroups, "a?b"}, {argExtraGroups, "a b"},
		{argSecurityGroups, "nsg"}, {argSecurityGroups, exampleNetwork + "routeTables/x"},
		{argRouteTables, exampleNetwork + "routeTables/x/routes/y"}, {argRouteTables, exampleNetwork + "routeTables/.."},
	} {
		values := sweep.Values{"cluster_name": {"c1"}, argGroup: {"MC_(prod)_é"}}
		if _, err := sweep.NewRequest(testCloud, values); err != nil {
			t.Fatal(err.Err)
		}
		values[c[0]] = []string{c[1]}
		if _, err := sweep.NewRequest(testCloud, values); err == nil || err.Argument != c[0] {
			t.Errorf("%s = %q: got %v", c[0], c[1], err)
		}
	}
}
