package openstack

import (
	"cmp"
	"strings"
	"time"
)

// estate is what a project held at one moment. Listings may include other projects' objects.
type estate struct {
	project string
	// networkMissing says that the network that was asked for does not exist.
	networkMissing bool
	subnets        []subnet
	ports          []port
	routers        []router
	floatingIPs    []floatingIP
	groups         []group
	balancers      []balancer
	volumes        []volume
	snapshots      []volume
}

// resource holds what Neutron's and Octavia's objects have in common.
type resource struct {
	ID          string    `json:"id"`
	Name        string    `json:"name"`
	Description string    `json:"description"`
	ProjectID   string    `json:"project_id"`
	TenantID    string    `json:"tenant_id"`
	Tags        []string  `json:"tags"`
	Created     timestamp `json:"created_at"`
	// Revision is nil where the cloud does not count revisions.
	Revision *int `json:"revision_number"`
}

func (r resource) project() string { return cmp.Or(r.ProjectID, r.TenantID) }

// timestamp is a time in UTC, which some services write with a zone and some without.
// One that cannot be read is unknown, and so never old enough.
type timestamp struct{ time.Time }

func (t *timestamp) UnmarshalJSON(text []byte) error {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if parsed, err := time.Parse(layout, strings.Trim(string(text), `"`)); err == nil {
			t.Time = parsed
		}
	}
	return nil
}

type reference struct {
	ID string `json:"id"`
}

type subnet struct {
	ID        string `json:"id"`
	NetworkID string `json:"network_id"`
	CIDR      string `json:"cidr"`
}

type portAddress struct {
	SubnetID string `json:"subnet_id"`
	Address  string `json:"ip_address"`
}

type port struct {
	resource

	NetworkID    string        `json:"network_id"`
	DeviceOwner  string        `json:"device_owner"`
	DeviceID     string        `json:"device_id"`
	FixedIPs     []portAddress `json:"fixed_ips"`
	AddressPairs []portAddress `json:"allowed_address_pairs"`
	Groups       []string      `json:"security_groups"`
}

type route struct {
	Destination string `json:"destination"`
	NextHop     string `json:"nexthop"`
}

func (r route) String() string { return r.Destination + " via " + r.NextHop }

type router struct {
	resource

	Routes []route `json:"routes"`
}

type floatingIP struct {
	resource

	Address string `json:"floating_ip_address"`
	PortID  string `json:"port_id"`
}

type groupRule struct {
	ID            string `json:"id"`
	RemoteGroupID string `json:"remote_group_id"`
}

type group struct {
	resource

	Rules []groupRule `json:"security_group_rules"`
}

type balancer struct {
	resource

	Status       string      `json:"provisioning_status"`
	VIPAddress   string      `json:"vip_address"`
	VIPPortID    string      `json:"vip_port_id"`
	VIPSubnetID  string      `json:"vip_subnet_id"`
	VIPNetworkID string      `json:"vip_network_id"`
	ListenerIDs  []reference `json:"listeners"`
	PoolIDs      []reference `json:"pools"`

	// These come from listings of their own.
	listeners []listener
	pools     []pool
}

func (b *balancer) pending() bool { return strings.HasPrefix(b.Status, "PENDING_") }

type listener struct {
	resource

	Balancers     []reference `json:"loadbalancers"`
	DefaultPoolID string      `json:"default_pool_id"`
}

type pool struct {
	resource

	Balancers []reference `json:"loadbalancers"`
	Listeners []reference `json:"listeners"`
	MemberIDs []reference `json:"members"`
	MonitorID string      `json:"healthmonitor_id"`

	// members is listed only where it can matter.
	members []member
}

type member struct {
	Address  string `json:"address"`
	SubnetID string `json:"subnet_id"`
}

type attachment struct {
	ServerID string `json:"server_id"`
}

// volume is a Cinder volume or snapshot.
type volume struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Status      string            `json:"status"`
	Metadata    map[string]string `json:"metadata"`
	Attachments []attachment      `json:"attachments"`
	// VolumeID is a snapshot's source, and SnapshotID a volume's.
	VolumeID   string `json:"volume_id"`
	SnapshotID string `json:"snapshot_id"`
	// Cinder's policy may hide these, but then it lists only the caller's project.
	VolumeProject   string `json:"os-vol-tenant-attr:tenant_id"`
	SnapshotProject string `json:"os-extended-snapshot-attributes:project_id"`
}
