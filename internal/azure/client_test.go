package azure

import (
	"encoding/json"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func TestAListingIsWholeOrAnError(t *testing.T) {
	page := okay(`{"value":[` + string(must(json.Marshal(newEstate().madeIP("home", "c1", 1)))) + `]}`)
	more := okay(`{"value":[],"nextLink":"$URL/page2"}`)
	for name, c := range map[string]struct {
		first, second []reply
		want          string
	}{
		"an empty page":           {[]reply{more}, []reply{page}, "-c1-U1"},
		"throttling and an error": {[]reply{fault(429, "TooManyRequests"), {status: 502, body: "<html>"}, page}, nil, "-c1-U1"},
		"a group that is missing": {[]reply{fault(404, "ResourceGroupNotFound")}, nil, ""},
		"a group that goes":       {[]reply{more, fault(404, "ResourceGroupNotFound")}, []reply{fault(404, "ResourceGroupNotFound")}, ""},
		"an unknown subscription": {[]reply{fault(404, "SubscriptionNotFound")}, nil, "error: SubscriptionNotFound"},
		"a denial":                {[]reply{fault(403, "AuthorizationFailed")}, nil, "error: Microsoft.Network/publicIPAddresses/read"},
		"a page that is missing":  {[]reply{more}, []reply{fault(404, "NotFound")}, "error: NotFound"},
		"pages in a loop":         {[]reply{more}, []reply{more}, "error: never end"},
		"no list":                 {[]reply{okay(`{}`)}, nil, "error: not a list"},
		"a link to another port":  {[]reply{okay(`{"value":[],"nextLink":"https://127.0.0.1:1/x"}`)}, nil, "error: is not Resource Manager"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			s.on("GET publicIPAddresses", c.first...)
			s.on("GET page2", c.second...)
			plan, err := sweep.Job{Session: s.session(t), Request: newEstate().req}.Scan(t.Context())
			text, fails := strings.CutPrefix(c.want, "error: ")
			switch {
			case fails != (err != nil), fails && !strings.Contains(err.Error(), text):
				t.Errorf("got %v, want %q", err, c.want)
			case !fails:
				checkPlan(t, plan, c.want)
			}
		})
	}
}

func TestWritesAreClassed(t *testing.T) {
	accepted := reply{status: http.StatusAccepted, header: map[string]string{"Azure-AsyncOperation": "$URL/operation"}}
	failed := func(code string) reply { return okay(`{"status":"Failed","error":{"code":"` + code + `"}}`) }
	const success = sweep.Class(-1)
	for name, c := range map[string]struct {
		answer, outcome reply
		want            sweep.Class
	}{
		"done":               {accepted, okay(`{"status":"Succeeded"}`), success},
		"gone already":       {fault(404, "ResourceNotFound"), reply{}, success},
		"a stale etag":       {fault(412, "PreconditionFailed"), reply{}, sweep.Conflict},
		"busy":               {fault(409, "AnotherOperationInProgress"), reply{}, sweep.Transient},
		"in use":             {fault(400, "PublicIPAddressCannotBeDeleted"), reply{}, sweep.InUse},
		"denied":             {fault(403, "AuthorizationFailed"), reply{}, sweep.Permanent},
		"failed in the poll": {accepted, failed("Whatever"), sweep.Permanent},
		"locked in the poll": {accepted, failed("ScopeLocked"), sweep.Fatal},
		"superseded":         {accepted, okay(`{"status":"Canceled"}`), sweep.Conflict},
		"a lost operation":   {accepted, fault(404, "NotFound"), sweep.Conflict},
	} {
		t.Run(name, func(t *testing.T) {
			s, ip := newServer(t), newEstate().ip("home", "ip")
			s.on("GET ip", okay(`{"etag":"W/\"1\""}`))
			s.on("DELETE ip", c.answer)
			s.on("GET operation", okay(`{"status":"InProgress"}`), fault(500, "InternalServerError"), c.outcome)
			deletion := opOn(kindPublicIP, ip.ID, ip)
			deletion.action = destroy
			err := s.session(t).Apply(t.Context(), deletion)
			if (err == nil) != (c.want == success) || err != nil && sweep.ClassOf(err) != c.want {
				t.Errorf("got %v, of class %d", err, sweep.ClassOf(err))
			}
			if sent := s.sent(http.MethodDelete); len(sent) != 1 || sent[0].header.Get("If-Match") != `W/"1"` {
				t.Errorf("sent %v, want one conditional DELETE", sent)
			}
		})
	}
}

func TestARewriteChangesOnlyWhatWasJudged(t *testing.T) {
	const (
		ours   = `{"id":"/lb/frontendIPConfigurations/ours"},`
		member = `{"id":"/nic"}`
		judged = `{"etag":"1","future":12345678901234567890,"properties":{"backendAddressPools":[{"properties":{"backendIPConfigurations":[` +
			member + `]}}],"frontendIPConfigurations":[` + ours + `{"id":"/lb/frontendIPConfigurations/api","zz":{"future":1.50}}]}}`
	)
	for name, c := range map[string]struct {
		now    string
		writes bool
	}{
		"unchanged":          {judged, true},
		"a member has left":  {strings.Replace(judged, member, "", 1), true},
		"a member has come":  {strings.Replace(judged, member, member+`,{"id":"/new"}`, 1), false},
		"a frontend has too": {strings.Replace(judged, ours, ours+`{"id":"/new"},`, 1), false},
	} {
		t.Run(name, func(t *testing.T) {
			s, lb := newServer(t), newEstate().lb("home", "lb")
			if err := json.Unmarshal([]byte(judged), lb); err != nil {
				t.Fatal(err)
			}
			s.on("GET lb", okay(c.now))
			trimming := balancerOp(*lb)
			trimming.drop = []key{lb.first().key()}
			err := s.session(t).Apply(t.Context(), trimming)
			sent := s.sent(http.MethodPut)
			if c.writes && (err != nil || len(sent) != 1 || sent[0].body != strings.Replace(c.now, ours, "", 1) || sent[0].header.Get("If-Match") != "1") ||
				!c.writes && (sweep.ClassOf(err) != sweep.Conflict || len(sent) > 0) {
				t.Errorf("got %v, and sent %v", err, sent)
			}
		})
	}
}

func TestASharedListingHidesNoFailedDeletion(t *testing.T) {
	ip := newEstate().ip("home", "ip")
	listed := func(state string) reply {
		return okay(`{"value":[{"id":"` + ip.ID + `","properties":{"provisioningState":"` + state + `"}}]}`)
	}
	for fails, last := range map[bool]reply{false: okay(`{"value":[]}`), true: listed("Failed")} {
		s := newServer(t)
		s.on("DELETE ip", reply{status: http.StatusAccepted, header: map[string]string{"Azure-AsyncOperation": "$URL/operation"}})
		s.on("GET operation", okay(`{"status":"Failed","error":{"code":"Whatever"}}`))
		s.on("GET publicIPAddresses", last)
		opened, _ := s.session(t).(*session)
		c := must(opened.open(t.Context()))
		c.watchDepartures(path.Dir(ip.ID)).waiters.Add(fewDeletions)
		if err := c.write(t.Context(), http.MethodDelete, ip.ID, "", nil); (err != nil) != fails {
			t.Errorf("after the listing %s: got %v", last.body, err)
		}
	}
}
