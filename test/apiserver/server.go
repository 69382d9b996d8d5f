// Package apiserver runs a real kube-apiserver and etcd on loopback.
package apiserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

// The bearer tokens of an administrator, and of the user "guest", who has no role at first.
const (
	AdminToken = "admin-token"
	GuestToken = "guest-token"
)

// Server is a control plane with no controllers, so tests write statuses themselves.
type Server struct {
	// Config and Client act as the administrator.
	Config *rest.Config
	Client *kubernetes.Clientset
}

// Start takes some seconds, so share the server with harness.Shared and call [Server.Reset].
func Start(t harness.T) *Server {
	t.Helper()
	dir := t.TempDir()
	write := func(name string, data []byte) string {
		harness.Check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
		return filepath.Join(dir, name)
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	harness.Check(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	harness.Check(t, err)
	signingKey := write("accounts.key", pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
	tokens := write("tokens.csv", []byte(AdminToken+",admin,1,system:masters\n"+GuestToken+",guest,2\n"))

	store, address := startEtcd(t), harness.FreeAddress(t)
	_, port, err := net.SplitHostPort(address)
	harness.Check(t, err)
	s := &Server{Config: &rest.Config{Host: "https://" + address, BearerToken: AdminToken, QPS: 1000, Burst: 1000}}
	s.Config.WarningHandler = rest.NoWarnings{}
	harness.Command{}.Serve(t, func() error { return s.ready(t, filepath.Join(dir, "apiserver.crt")) },
		harness.Tool(t, "kube-apiserver"),
		"--etcd-servers="+store, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+port,
		"--cert-dir="+dir, "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16",
		"--token-auth-file="+tokens, "--authorization-mode=RBAC", "--service-account-issuer=https://127.0.0.1",
		"--service-account-key-file="+signingKey, "--service-account-signing-key-file="+signingKey)
	return s
}

func startEtcd(t harness.T) string {
	client, peer := harness.FreeAddress(t), "http://"+harness.FreeAddress(t)
	listens := func() error {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", client)
		if err != nil {
			return err
		}
		return connection.Close()
	}
	harness.Command{}.Serve(t, listens, harness.Tool(t, "etcd"),
		"--data-dir="+filepath.Join(t.TempDir(), "etcd"), "--listen-client-urls=http://"+client, "--advertise-client-urls=http://"+client,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	return "http://" + client
}

func (s *Server) ready(t harness.T, certificate string) (err error) {
	if s.Config.CAData, err = os.ReadFile(certificate); err != nil {
		return err
	}
	if s.Client, err = kubernetes.NewForConfig(s.Config); err != nil {
		return err
	}
	if err := s.Client.RESTClient().Get().AbsPath("/readyz").Do(t.Context()).Error(); err != nil {
		return err
	}
	_, err = s.Client.CoreV1().Services("default").Get(t.Context(), "kubernetes", metav1.GetOptions{})
	return err
}

// Kubeconfig returns the path of a kubeconfig file with the token, and one context, "test".
func (s *Server) Kubeconfig(t harness.T, token string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	harness.Check(t, clientcmd.WriteToFile(api.Config{
		Clusters:       map[string]*api.Cluster{"test": {Server: s.Config.Host, CertificateAuthorityData: s.Config.CAData}},
		AuthInfos:      map[string]*api.AuthInfo{"test": {Token: token}},
		Contexts:       map[string]*api.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	}, path))
	return path
}
