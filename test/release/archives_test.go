package release_test

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

const (
	released = "1.2.3"
	prefix   = "terraform-provider-kubesweep_" + released + "_"
	platform = runtime.GOOS + "_" + runtime.GOARCH
)

// release runs the project's release configuration on a tag, for this platform only and with a
// throwaway key. It returns a shell in the folder of results whose keyring has that key.
func release(t *testing.T) harness.Command {
	t.Helper()
	shell, home := newcomer(t)
	const all = "goos: [linux, darwin, windows]\n    goarch: [amd64, arm64]"
	config := read(t, shell.Dir, ".goreleaser.yml")
	if !strings.Contains(config, all) {
		t.Fatalf(".goreleaser.yml lacks %q", all)
	}
	narrowed := write(t, strings.Replace(config, all, fmt.Sprintf("targets: [%s]", platform), 1), home, "goreleaser.yml")

	// The agent's socket lives here, and the path of a socket must be short.
	keyring, err := os.MkdirTemp("/tmp", "gpg") //nolint:usetesting // See above.
	harness.Check(t, err)
	t.Cleanup(func() { harness.Check(t, os.RemoveAll(keyring)) })
	shell = shell.With("GNUPGHOME="+keyring, "GPG_FINGERPRINT=release@example.com")
	defer shell.Run(t, "gpgconf", "--kill", "gpg-agent")
	shell.Run(t, "gpg", "--batch", "--passphrase=", "--quick-generate-key", "release@example.com", "rsa2048", "sign").Must(t)

	shell.Run(t, "git", "remote", "set-url", "origin", "https://github.com/kubesweep/terraform-provider-kubesweep").Must(t)
	shell.Run(t, "git", "tag", "v"+released).Must(t)
	goreleaser := harness.Tool(t, "goreleaser")
	shell.Run(t, goreleaser, "check").Must(t)
	shell.Run(t, goreleaser, "release", "--config", narrowed, "--skip", "publish,announce", "--timeout", "1h").Must(t)
	shell.Dir = filepath.Join(shell.Dir, "dist")
	return shell
}

func TestReleaseArchives(t *testing.T) {
	t.Parallel()
	dist := release(t)
	const provider, sums, cli = prefix + platform + ".zip", prefix + "SHA256SUMS", "kubesweep_" + released + "_" + platform + ".tar.gz"
	packed, manifest := read(t, dist.Dir, provider), read(t, harness.Root(t), "terraform-registry-manifest.json")

	want := fmt.Sprintf("%x  %s\n%x  %smanifest.json\n", sha256.Sum256([]byte(packed)), provider, sha256.Sum256([]byte(manifest)), prefix)
	if got := read(t, dist.Dir, sums); got != want {
		t.Errorf("%s is\n%swant\n%s", sums, got, want)
	}
	for _, signed := range []string{sums, cli} {
		dist.Run(t, "gpg", "--no-autostart", "--verify", signed+".sig", signed).Must(t)
		if strings.HasPrefix(read(t, dist.Dir, signed+".sig"), "-----") {
			t.Errorf("the signature of %s is armored", signed)
		}
	}

	var declared struct {
		Metadata struct {
			Protocols []string `json:"protocol_versions"`
		} `json:"metadata"`
	}
	harness.Check(t, json.Unmarshal([]byte(manifest), &declared))
	if !slices.Equal(declared.Metadata.Protocols, []string{"6.0"}) {
		t.Errorf("the manifest declares protocols %q", declared.Metadata.Protocols)
	}

	archive, err := zip.NewReader(strings.NewReader(packed), int64(len(packed)))
	harness.Check(t, err)
	var names []string
	for _, file := range archive.File {
		names = append(names, file.Name)
	}
	if slices.Sort(names); !slices.Equal(names, []string{"LICENSE", "terraform-provider-kubesweep_v" + released}) {
		t.Errorf("%s holds %q", provider, names)
	}

	home := t.TempDir()
	dist.Run(t, "tar", "-xzf", cli, "-C", home).Must(t)
	dist.Run(t, filepath.Join(home, "kubesweep"), "--version").Must(t, "kubesweep "+released)
	for _, host := range []string{"registry.terraform.io", "registry.opentofu.org"} {
		write(t, packed, home, ".terraform.d", "plugins", host, "kubesweep", "kubesweep", provider)
	}
	sweepsAs(t, home, released)
}
