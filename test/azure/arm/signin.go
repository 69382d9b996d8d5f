package arm

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
)

// signIn serves the cloud's metadata and the client-credentials flow.
func (s *Server) signIn(r *http.Request, body []byte) reply {
	tenant, rest, _ := strings.Cut(r.URL.Path[1:], "/")
	switch {
	case r.URL.Path == "/metadata/endpoints":
		return ok(Object{
			"name": "Simulator", "resourceManager": s.URL + "/", "microsoftGraphResourceId": s.URL + "/", "graph": s.URL + "/",
			"authentication": Object{"loginEndpoint": s.URL, "audiences": []string{s.URL + "/"}, "tenant": "common", "identityProvider": "AAD"},
			"suffixes":       Object{"keyVaultDns": "vault.invalid", "storage": "storage.invalid"},
		})
	case tenant != Tenant && tenant != "adfs":
		return signInError(http.StatusBadRequest, "invalid_tenant", "AADSTS90002: there is no such tenant.")
	case strings.HasSuffix(rest, ".well-known/openid-configuration"):
		base := s.URL + "/" + tenant
		return ok(Object{"issuer": base + "/v2.0", "token_endpoint": base + "/oauth2/v2.0/token", "authorization_endpoint": base + "/oauth2/v2.0/authorize"})
	case rest != "oauth2/v2.0/token":
		return refuse(http.StatusNotFound, "NotFound", "Nothing is served at %s.", r.URL.Path).reply()
	}
	form, err := url.ParseQuery(string(body))
	if err != nil || form.Get("client_id") != ClientID || form.Get("client_secret") != ClientSecret {
		return signInError(http.StatusUnauthorized, "invalid_client", "AADSTS7000215: the client secret is wrong.")
	}
	return ok(Object{"token_type": "Bearer", "expires_in": 3599, "ext_expires_in": 3599, "access_token": Token})
}

func signInError(status int, code, description string) reply {
	return reply{status: status, body: Object{"error": code, "error_description": description}}
}

// Token is the access token that the simulator issues. It has the claims that azurerm reads.
var Token = strings.Join([]string{
	base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none","typ":"JWT"}`)),
	base64.RawURLEncoding.EncodeToString([]byte(Object{"tid": Tenant, "appid": ClientID, "oid": ClientID, "idtyp": "app"}.String())),
	"c2ltdWxhdGVk",
}, ".")
