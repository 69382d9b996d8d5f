package sweep_test

import (
	"net/netip"
	"strings"
	"testing"
	"unicode"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func TestBadInputNamesItsCause(t *testing.T) {
	name := sweep.CheckClusterName
	cidr := func(text string) error { _, err := sweep.ParsePodCIDR(text); return err }
	timeout := func(text string) error { _, err := sweep.ParseTimeout(text); return err }
	optIn := func(text string) error { return sweep.CheckOptIn(text, []string{"snapshots", "volumes"}) }
	tests := []struct {
		check      func(string) error
		text, want string
	}{
		{name, "prod.eu-1_é", ""},
		{name, "", "empty"},
		{name, "c1\n", "white space"},
		{name, "\u00a0c1", "white space"},
		{name, "c?", "wildcards"},
		{name, "c\u200b1", "invisible"},
		{name, "c\xff", "invisible"},
		{cidr, "fd00::/48", ""},
		{cidr, "10.244.0.0", "not a CIDR"},
		{cidr, "0.0.0.0/0", "default routes"},
		{cidr, "10.244.1.0/16", "10.244.0.0/16?"},
		{timeout, "1h30m", ""},
		{timeout, "60", "like 90s"},
		{timeout, "-1m", "not a duration"},
		{timeout, "0s", "no time"},
		{optIn, "volumes", ""},
		{optIn, "Volumes", "snapshots, volumes"},
	}
	for _, tt := range tests {
		err := tt.check(tt.text)
		if (err == nil) != (tt.want == "") || err != nil && !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%q: got %v, want %q", tt.text, err, tt.want)
		}
	}
}

func TestInPodCIDRs(t *testing.T) {
	req := sweep.Request{PodCIDRs: []netip.Prefix{netip.MustParsePrefix("10.244.0.0/16")}}
	for route, want := range map[string]bool{
		"10.244.3.0/24": true, "10.244.0.0/16": true,
		"10.244.0.0/15": false, "10.245.0.0/24": false, "0.0.0.0/0": false, "::/64": false, "Internet": false,
	} {
		if got := req.InPodCIDRs(route); got != want {
			t.Errorf("InPodCIDRs(%q) = %t", route, got)
		}
	}
}

func FuzzPrintable(f *testing.F) {
	for _, seed := range []string{"plain é", "\x1b[2J", "a\r\nb", "\u009b31m", "\u202egpj", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := sweep.Printable(text)
		if strings.ContainsFunc(got, func(r rune) bool { return !unicode.IsPrint(r) }) || sweep.Printable(got) != got {
			t.Errorf("Printable(%q) = %q", text, got)
		}
	})
}
