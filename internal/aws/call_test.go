package aws

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func TestRefusalsHaveAClass(t *testing.T) {
	cloud := newStub(t)
	s := connect(t, Config{})
	for _, test := range []struct {
		status int
		code   string
		class  sweep.Class
		text   string
	}{
		{503, "RequestLimitExceeded", sweep.Transient, "RequestLimitExceeded"},
		{500, "InternalError", sweep.Transient, "InternalError"},
		{403, "UnauthorizedOperation", sweep.Permanent, "grant the IAM action ec2:DeleteVolume"},
		{400, "VolumeInUse", sweep.InUse, "delete volume vol-1"},
		{400, "RequestExpired", sweep.Fatal, "sign in again"},
		{403, "SignatureDoesNotMatch", sweep.Fatal, "sign in again"},
	} {
		cloud.answer = func(w http.ResponseWriter, _ *http.Request) bool { return refuse(w, test.status, test.code, "detail") }
		err := s.Apply(t.Context(), deletion{kind: kindVolume, id: "vol-1"})
		if sweep.ClassOf(err) != test.class || !strings.Contains(fmt.Sprint(err), test.text) || strings.Contains(err.Error(), "detail") == (test.class == sweep.Fatal) {
			t.Errorf("%s: class %d, %v", test.code, sweep.ClassOf(err), err)
		}
	}
	cloud.answer = func(w http.ResponseWriter, _ *http.Request) bool { return refuse(w, 400, "InvalidVolume.NotFound", "") }
	if err := s.Apply(t.Context(), deletion{kind: kindVolume, id: "vol-1"}); err != nil {
		t.Errorf("not-found gave %v", err)
	}
}

func TestReadsRetry(t *testing.T) {
	cloud := newStub(t)
	cloud.answer = func(w http.ResponseWriter, _ *http.Request) bool {
		switch len(cloud.calls) {
		case 1:
			return refuse(w, 400, "Throttling", "")
		case 2:
			panic(http.ErrAbortHandler)
		case 4:
			return refuse(w, 502, "", "")
		}
		return false
	}
	s := connect(t, Config{AssumeRole: []AssumeRole{{RoleARN: role("a")}}})
	if _, err := s.Account(t.Context()); err != nil || len(cloud.calls) != 5 {
		t.Errorf("%v after %v", err, cloud.calls)
	}
	cloud.calls = nil
	if _, err := connect(t, Config{MaxRetries: new(int64(0))}).Account(t.Context()); err == nil || len(cloud.calls) != 1 {
		t.Errorf("without retries: %v after %v", err, cloud.calls)
	}
}

func TestDeniedRoleIsNamed(t *testing.T) {
	newStub(t).answer = func(w http.ResponseWriter, _ *http.Request) bool { return refuse(w, 403, "AccessDenied", "") }
	_, err := connect(t, Config{AssumeRole: []AssumeRole{{RoleARN: role("a")}, {RoleARN: role("b")}}}).Account(t.Context())
	if sweep.ClassOf(err) != sweep.Fatal || !strings.Contains(err.Error(), "IAM action sts:AssumeRole") {
		t.Errorf("got %v", err)
	}
}

func TestScanCost(t *testing.T) {
	cloud := newStub(t)
	cloud.answer = func(w http.ResponseWriter, r *http.Request) bool {
		if r.FormValue("Action") != "DescribeLoadBalancers" || r.FormValue("Version") != "2012-06-01" {
			return false
		}
		var members strings.Builder
		for i := range 300 {
			fmt.Fprintf(&members, "<member><LoadBalancerName>lb%d</LoadBalancerName><VPCId>%s</VPCId></member>", i, []string{testVPC, "vpc-2", "vpc-3"}[i%3])
		}
		return reply(w, "DescribeLoadBalancers", "<LoadBalancerDescriptions>"+members.String()+"</LoadBalancerDescriptions>")
	}
	if _, err := connect(t, Config{}).Inventory(t.Context(), request()); err != nil {
		t.Fatal(err)
	}
	const listings, tagCalls = 13, 100 / 20
	if len(cloud.calls) != listings+tagCalls {
		t.Errorf("sent %d: %v", len(cloud.calls), cloud.calls)
	}
}

func TestVanishedObjectSparesItsBatch(t *testing.T) {
	batch := []*resource{{ID: "a"}, {ID: "gone"}, {ID: "c"}}
	err := readTags(t.Context(), func(_ context.Context, ids []string) (map[string]tags, error) {
		if slices.Contains(ids, "gone") {
			return nil, &callError{code: "LoadBalancerNotFound"}
		}
		return map[string]tags{"a": owned("c1"), "c": owned("c1")}, nil
	}, batch)
	if err != nil || batch[0].tags == nil || batch[1].ID != "" || batch[2].tags == nil {
		t.Errorf("%v: %+v", err, batch)
	}
}

func TestRouteThatChangedIsJudgedAgain(t *testing.T) {
	cloud := newStub(t)
	s := connect(t, Config{})
	for hop, want := range map[string]string{"i-0a": "DeleteRoute", "i-0b": "DescribeRouteTables"} {
		cloud.answer = func(w http.ResponseWriter, _ *http.Request) bool {
			fmt.Fprint(w, "<R><routeTableSet><item><routeTableId>rtb-1</routeTableId><routeSet><item><destinationCidrBlock>10.244.1.0/24"+
				"</destinationCidrBlock><instanceId>"+hop+"</instanceId></item></routeSet></item></routeTableSet></R>")
			return true
		}
		err := s.Apply(t.Context(), routeRemoval{"rtb-1", route{destination: "10.244.1.0/24", machine: "i-0a"}})
		if last := cloud.calls[len(cloud.calls)-1]; !strings.HasPrefix(last, want) || (sweep.ClassOf(err) == sweep.Conflict) != (hop == "i-0b") {
			t.Errorf("through %s: %v, last call %s", hop, err, last)
		}
	}
}
