package sim

import (
	"cmp"
	"crypto/rand"
	"net"
	"net/netip"
	"strings"
)

const portDown = "DOWN"

type port struct {
	common
	NetworkID      string        `json:"network_id"`
	MAC            string        `json:"mac_address"`
	AdminStateUp   bool          `json:"admin_state_up"`
	Status         string        `json:"status"`
	DeviceID       string        `json:"device_id"`
	DeviceOwner    string        `json:"device_owner"`
	FixedIPs       []fixedIP     `json:"fixed_ips"`
	PortSecurity   bool          `json:"port_security_enabled"`
	SecurityGroups []string      `json:"security_groups"`
	VNICType       string        `json:"binding:vnic_type"`
	AddressPairs   []addressPair `json:"allowed_address_pairs"`
	DHCPOptions    []dhcpOption  `json:"extra_dhcp_opts"`
	DNSAssignment  []dnsRecord   `json:"dns_assignment,omitempty"`
}

type dnsRecord struct {
	Address  netip.Addr `json:"ip_address"`
	Hostname string     `json:"hostname"`
	FQDN     string     `json:"fqdn"`
}

// assignDNS names each address of a port after itself.
func (r *region) assignDNS(p *port) {
	if p.DNSAssignment = nil; !r.config.PortDNS {
		return
	}
	for _, ip := range p.FixedIPs {
		host := "host-" + strings.NewReplacer(".", "-", ":", "-").Replace(ip.Address.String())
		p.DNSAssignment = append(p.DNSAssignment, dnsRecord{ip.Address, host, host + ".openstacklocal."})
	}
}

type fixedIP struct {
	SubnetID string     `json:"subnet_id"`
	Address  netip.Addr `json:"ip_address"`
}

type addressPair struct {
	Address string `json:"ip_address"`
	MAC     string `json:"mac_address"`
}

type dhcpOption struct {
	Name      string `json:"opt_name"`
	Value     string `json:"opt_value"`
	IPVersion int    `json:"ip_version,omitempty"`
}

func portCollection(r *region) collection[port, *port] {
	return collection[port, *port]{
		singular: "port", title: "Port", table: &r.ports, defaults: port{AdminStateUp: true},
		mutable: []string{
			"admin_state_up", "device_id", "device_owner", "fixed_ips", "port_security_enabled",
			"security_groups", "binding:vnic_type", "allowed_address_pairs", "extra_dhcp_opts",
		},
		fixed:    []string{"network_id", "mac_address"},
		reserved: []string{"binding:host_id", "binding:profile"},
		dropped:  []string{"tags"},
		add:      r.addPort,
		update:   r.updatePort,
		remove: func(p *port) *problem {
			if p.DeviceOwner == routerInterface && r.routers.get(p.DeviceID) != nil {
				return conflict("Port %s cannot be deleted directly via the port API: has device owner %s.", p.ID, p.DeviceOwner).as("ServicePortInUse")
			}
			r.removePort(p)
			return nil
		},
	}
}

func (r *region) addPort(p *port, given attributes) *problem {
	n, refusal := r.ownNetwork(p.NetworkID, "port")
	if refusal != nil {
		return refusal
	}
	if r.rackspace && !n.Shared && len(n.ports) >= 250 {
		return conflict("Quota exceeded for resources: ['ports_per_network'].").as("OverQuota")
	}
	p.Status, p.VNICType = portDown, cmp.Or(p.VNICType, "normal")
	if given["port_security_enabled"] == nil {
		p.PortSecurity = n.PortSecurity
	}
	if p.SecurityGroups == nil && p.PortSecurity && !r.rackspace {
		p.SecurityGroups = []string{r.securityGroupNamed("default").ID}
	}
	if refusal = cmp.Or(p.settleMAC(n), r.settlePort(p)); refusal != nil {
		return refusal
	}
	if p.FixedIPs == nil {
		p.FixedIPs, refusal = r.anyAddresses(n)
	} else {
		p.FixedIPs, refusal = r.askedAddresses(n, p.FixedIPs, nil)
	}
	if refusal == nil {
		r.claim(p)
		r.ports.put(p.ID, p)
	}
	return refusal
}

func (p *port) settleMAC(n *network) *problem {
	if p.MAC == "" {
		for p.MAC == "" || n.ports[p.MAC] != "" {
			mac := net.HardwareAddr{0xfa, 0x16, 0x3e, 0, 0, 0}
			_, _ = rand.Read(mac[3:])
			p.MAC = mac.String()
		}
		return nil
	}
	mac, err := net.ParseMAC(p.MAC)
	if err != nil {
		return badRequest("Invalid input for mac_address. Reason: '%s' is not a valid MAC address.", p.MAC)
	}
	if p.MAC = mac.String(); n.ports[p.MAC] != "" {
		return conflict("Unable to complete operation for network %s. The mac address %s is in use.", n.ID, p.MAC).as("MacAddressInUse")
	}
	return nil
}

// settlePort checks the port's security settings and fills in their defaults.
func (r *region) settlePort(p *port) *problem {
	p.SecurityGroups, p.AddressPairs, p.DHCPOptions = sortedSet(p.SecurityGroups), orEmpty(p.AddressPairs), orEmpty(p.DHCPOptions)
	for _, id := range p.SecurityGroups {
		if !isUUID(id) {
			return errInput("'%s' is not an integer or uuid", id)
		}
		if r.securityGroups.get(id) == nil {
			return notFound("Security group %s does not exist", id).as("SecurityGroupNotFound")
		}
	}
	for i, pair := range p.AddressPairs {
		p.AddressPairs[i].MAC = cmp.Or(pair.MAC, p.MAC)
	}
	switch {
	case !p.PortSecurity && len(p.SecurityGroups) > 0:
		return badRequest("Port security must be enabled and port must have an IP address in order to use security groups.").as("PortSecurityAndIPRequiredForSecurityGroups")
	case !p.PortSecurity && len(p.AddressPairs) > 0:
		return conflict("Port Security must be enabled in order to have allowed address pairs on a port.").as("AddressPairAndPortSecurityRequired")
	}
	return nil
}

func (r *region) updatePort(p, next *port, given attributes) *problem {
	if !next.PortSecurity && len(next.SecurityGroups) > 0 && given["security_groups"] == nil {
		return conflict("Port has security group associated. Cannot disable port security or IP address until security group is removed.").as("PortSecurityPortHasSecurityGroup")
	}
	refusal := r.settlePort(next)
	if refusal == nil {
		next.FixedIPs, refusal = r.askedAddresses(r.networks.get(p.NetworkID), next.FixedIPs, p.FixedIPs)
	}
	if refusal == nil {
		r.disclaim(p)
		p.FixedIPs = next.FixedIPs
		r.claim(p)
	}
	return refusal
}

func (r *region) removePort(p *port) {
	r.unfloat(p)
	r.disclaim(p)
	r.ports.remove(p.ID)
}

// claim enters the port in its network and its addresses in their subnets.
func (r *region) claim(p *port) {
	r.assignDNS(p)
	n := r.networks.get(p.NetworkID)
	if n.ports == nil {
		n.ports = map[string]string{}
	}
	n.ports[p.MAC] = p.ID
	for _, ip := range p.FixedIPs {
		s := r.subnets.get(ip.SubnetID)
		if s.taken == nil {
			s.taken = map[netip.Addr]*port{}
		}
		s.taken[ip.Address] = p
	}
}

func (r *region) disclaim(p *port) {
	delete(r.networks.get(p.NetworkID).ports, p.MAC)
	for _, ip := range p.FixedIPs {
		delete(r.subnets.get(ip.SubnetID).taken, ip.Address)
	}
}
