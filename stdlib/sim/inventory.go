package sim

import (
	"bytes"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Inventory is a copy of what exists in all regions, fixtures included, oldest first.
type Inventory struct {
	Servers  []Server
	Networks []Net
	Subnets  []Subnet
	Ports    []Port

	// Volumes and ServerGroups hold ids, and KeyPairs names.
	Volumes, ServerGroups, KeyPairs []string

	// Containers holds the names of Swift's.
	Containers []string
	// Routers, FloatingIPs and SecurityGroups hold ids.
	Routers, FloatingIPs, SecurityGroups []string
}

// Server is a server that has not been deleted.
type Server struct {
	ID, Name, Region           string
	Status                     string
	FlavorID, ImageID, KeyName string
	// UserData is decoded from base64. It is nil for a server from an earlier process.
	UserData    []byte
	ConfigDrive bool
	Metadata    map[string]string
	Tags        []string
	// Addresses is keyed by network name and ordered as the API shows it.
	Addresses  map[string][]string
	AccessIPv4 string
	// PortIDs and NetworkIDs are in the order of the server's NICs.
	PortIDs, NetworkIDs []string
}

// Net is a network. On Rackspace, Name is its label.
type Net struct {
	ID, Name, Description, Region string
	SubnetIDs, Tags               []string
}

// Subnet is a subnet. Gateway is "" if it has none.
type Subnet struct {
	ID, Name, Description, Region string
	NetworkID, CIDR, Gateway      string
	Tags                          []string
}

// Port is a port, whether a client or Nova made it.
type Port struct {
	ID, Name, Description, Region     string
	NetworkID, DeviceID, MAC          string
	Addresses, SecurityGroupIDs, Tags []string
}

// Inventory returns what exists now. After Close it still tells what was left.
func (c *Cloud) Inventory() Inventory {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.catchUp()
	var all Inventory
	for _, r := range c.regions {
		r.addTo(&all)
	}
	return all
}

func (r *region) addTo(all *Inventory) {
	for _, s := range r.servers.all() {
		if s.Status != statusDeleted {
			all.Servers = append(all.Servers, r.describe(s))
		}
	}
	all.Volumes = append(all.Volumes, r.volumes.ids()...)
	all.ServerGroups = append(all.ServerGroups, r.serverGroups.ids()...)
	all.KeyPairs = append(all.KeyPairs, r.keyPairs.ids()...)
	all.Containers = append(all.Containers, slices.DeleteFunc(r.containers.ids(), func(name string) bool { return name == "" })...)
	all.Routers = append(all.Routers, r.routers.ids()...)
	all.FloatingIPs = append(all.FloatingIPs, r.floatingIPs.ids()...)
	all.SecurityGroups = append(all.SecurityGroups, r.securityGroups.ids()...)
	for _, n := range r.networks.all() {
		all.Networks = append(all.Networks, Net{n.ID, n.Name, n.Description, r.name, slices.Clone(n.Subnets), slices.Clone(n.Tags)})
	}
	for _, s := range r.subnets.all() {
		gateway := ""
		if s.Gateway != nil {
			gateway = s.Gateway.String()
		}
		all.Subnets = append(all.Subnets, Subnet{s.ID, s.Name, s.Description, r.name, s.NetworkID, s.CIDR.String(), gateway, slices.Clone(s.Tags)})
	}
	for _, p := range r.ports.all() {
		var addresses []string
		for _, ip := range p.FixedIPs {
			addresses = append(addresses, ip.Address.String())
		}
		all.Ports = append(all.Ports, Port{
			p.ID, p.Name, p.Description, r.name, p.NetworkID, p.DeviceID, p.MAC, addresses, slices.Clone(p.SecurityGroups), slices.Clone(p.Tags),
		})
	}
}

func (r *region) describe(s *server) Server {
	described := Server{
		ID: s.ID, Name: s.Name, Region: r.name, Status: s.Status, FlavorID: s.Flavor, ImageID: s.Image, KeyName: s.KeyName,
		UserData: bytes.Clone(s.userData), ConfigDrive: s.ConfigDrive, Metadata: maps.Clone(s.Metadata), Tags: slices.Clone(s.Tags),
		Addresses: map[string][]string{}, AccessIPv4: s.AccessIPv4,
	}
	for name, addresses := range r.addressViews(s) {
		for _, address := range addresses {
			described.Addresses[name] = append(described.Addresses[name], address.Addr)
		}
	}
	for _, p := range r.portsOf(s) {
		described.PortIDs, described.NetworkIDs = append(described.PortIDs, p.ID), append(described.NetworkIDs, p.NetworkID)
	}
	return described
}

// Do makes a request behind the client's back, as in Do(Compute, "DELETE",
// "/servers/"+id, ""). It goes to the default region at microversion 2.1, needs
// no token, meets no latency, fault or rate limit, and is not logged.
func (c *Cloud) Do(service Service, method, path, body string) (status int, reply []byte) {
	request, err := http.NewRequest(method, c.Endpoint(service)+path, strings.NewReader(body))
	if err != nil {
		return http.StatusBadRequest, []byte(err.Error())
	}
	w := &recorder{header: http.Header{}}
	c.mux.ServeHTTP(w, request)
	return w.status, w.Bytes()
}

// recorder takes the reply to Do. Package httptest would add to every start of stackc.
type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (w *recorder) Header() http.Header    { return w.header }
func (w *recorder) WriteHeader(status int) { w.status = status }
