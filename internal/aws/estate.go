package aws

import (
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const (
	kindClassic     = "classic_load_balancer"
	kindBalancer    = "load_balancer"
	kindTargetGroup = "target_group"
	kindGroup       = "security_group"
	kindRule        = "security_group_rule"
	kindInterface   = "network_interface"
	kindInstance    = "instance"
	kindTemplate    = "launch_template"
	kindVolume      = "volume"
	kindSnapshot    = "snapshot"
	kindEndpoint    = "vpc_endpoint"
	kindTable       = "route_table"
	kindRoute       = "route"
)

// estate is what one VPC held at one moment, with the region's objects that belong to no VPC.
// A survey's estate holds every VPC.
type estate struct {
	region string
	vpc    string
	// vpcs holds those in reach that exist.
	vpcs []string

	balancers    []balancer
	targetGroups []targetGroup
	groups       []group
	interfaces   []netInterface
	endpoints    []endpoint
	tables       []routeTable
	// machines holds the instances that are not terminated. It may include other VPCs', which
	// show that a cluster of the same name lives there.
	machines      []machine
	controlPlanes []controlPlane

	volumes   []volume
	snapshots []resource
	templates []resource
}

type tags map[string]string

// resource is what all kinds have in common.
type resource struct {
	kind        string
	ID          string
	name        string
	description string
	vpc         string
	tags        tags
}

func (r resource) id() string { return r.ID }

// key is that of the step which deletes the resource.
func (r resource) key() string { return stepKey(r.kind, r.ID) }

func stepKey(kind, id string) string { return kind + ":" + id }

func (r resource) String() string {
	return sweep.Object{Kind: r.kind, ID: shortID(r.ID), Name: r.name}.String()
}

// The types of load balancer that controllers make.
const (
	typeClassic     = "classic"
	typeNetwork     = "network"
	typeApplication = "application"
)

type balancer struct {
	resource

	typ       string
	scheme    string
	host      string
	created   time.Time
	groups    []string
	protected bool
	// members holds a classic load balancer's instances.
	members []string
}

type targetGroup struct {
	resource

	balancers []string
	// ofBalancers says that its target is an application load balancer.
	ofBalancers bool
	// ports holds its traffic port and its health check's.
	ports []string
	// members holds instance IDs or addresses.
	members []string
}

type group struct {
	resource

	// peers and servesNLB summarise the rules. Only rules has their IDs, and it costs another
	// call, so it is read only if these show one that may have to go.
	peers     []string
	servesNLB bool
	rules     []rule
}

type rule struct {
	resource

	holder string
	egress bool
	// peer is the group that it names, if any.
	peer string
	port string
}

type netInterface struct {
	resource

	available bool
	// managed says that an AWS service made it, and only that service may delete it.
	managed bool
	machine string
	// ephemeral says that it is deleted with its machine.
	ephemeral bool
	primary   bool
	groups    []string
	addresses []string
}

type machine struct {
	resource

	state  string
	groups []string
}

func (m machine) stopping() bool { return m.state == "shutting-down" }

type endpoint struct {
	resource

	groups     []string
	interfaces []string
}

type routeTable struct {
	resource

	routes []route
}

// route is one whose next hop is an instance or an interface.
type route struct {
	destination string
	machine     string
	via         string
}

// controlPlane is an EKS cluster.
type controlPlane struct {
	name   string
	vpc    string
	status string
}

func (c controlPlane) stopping() bool { return c.status == "DELETING" }

// within takes a cluster that reports no VPC to be in every one, which can only keep more.
func (c controlPlane) within(vpc string) bool { return c.vpc == vpc || c.vpc == "" }

type volume struct {
	resource

	machines  []string
	ephemeral bool
}
