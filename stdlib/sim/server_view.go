package sim

import (
	"net/http"
	"slices"
	"strings"
)

func (c *call) serverSummary(s *server) object {
	return object{"id": s.ID, "name": s.Name, "links": c.links("servers", s.ID)}
}

func (c *call) serverDetail(s *server) object {
	view := object{
		"id": s.ID, "name": s.Name, "links": c.links("servers", s.ID),
		"status": s.Status, "tenant_id": c.project, "user_id": userID, "hostId": "",
		"created": stamp(s.Created), "updated": stamp(s.Updated),
		"image": "", "flavor": object{"id": s.Flavor, "links": c.links("flavors", s.Flavor)[1:]},
		"metadata": s.Metadata, "key_name": nullIfEmpty(s.KeyName), "config_drive": "",
		"addresses": c.addressViews(s), "accessIPv4": s.AccessIPv4, "accessIPv6": s.AccessIPv6,
		"OS-DCF:diskConfig": s.DiskConfig, "OS-EXT-STS:power_state": 0,
		"OS-EXT-STS:vm_state": s.vmState(), "OS-EXT-STS:task_state": nullIfEmpty(s.taskState()),
	}
	if s.Image != "" {
		view["image"] = object{"id": s.Image, "links": c.links("images", s.Image)[1:]}
	}
	if s.ConfigDrive {
		view["config_drive"] = "True"
	}
	switch s.Status {
	case statusError, statusDeleted:
		if s.Fault != "" {
			view["fault"] = object{"code": http.StatusInternalServerError, "message": s.Fault, "created": stamp(s.Updated)}
		}
	case statusShutoff, statusSoftDeleted:
		view["OS-EXT-STS:power_state"] = 4
	case statusBuild:
		view["progress"] = 0
	default:
		view["progress"], view["OS-EXT-STS:power_state"] = 0, 1
	}
	if !s.Launched.IsZero() {
		view["hostId"] = strings.Repeat("5e", 28)
	}
	if !c.rackspace {
		c.addExtensions(view, s)
	}
	return view
}

// addExtensions adds what Nova has gained since the version that Rackspace runs.
func (c *call) addExtensions(view object, s *server) {
	view["OS-EXT-AZ:availability_zone"], view["OS-SRV-USG:launched_at"], view["OS-SRV-USG:terminated_at"] = "", nil, nil
	attached := []object{}
	for _, v := range c.volumesOf(s) {
		volume := object{"id": v.ID}
		if c.minor >= 3 {
			volume["delete_on_termination"] = v.DeleteWithServer
		}
		attached = append(attached, volume)
	}
	view["os-extended-volumes:volumes_attached"] = attached
	if !s.Launched.IsZero() {
		view["OS-EXT-AZ:availability_zone"] = zone
		view["OS-SRV-USG:launched_at"] = s.Launched.UTC().Format("2006-01-02T15:04:05") + ".000000"
	}
	var groups []string
	for _, p := range c.visiblePorts(s) {
		groups = append(groups, p.SecurityGroups...)
	}
	if len(groups) > 0 {
		view["security_groups"] = c.groupNames(groups)
	}
	if c.minor >= 9 {
		view["locked"] = s.Locked
	}
	if c.minor >= 19 {
		view["description"] = nullIfEmpty(s.Description)
	}
	if c.minor >= 26 {
		view["tags"] = s.Tags
	}
	if c.minor >= 47 {
		f := c.flavors.get(s.Flavor)
		view["flavor"] = object{
			"original_name": f.Name, "vcpus": f.VCPUs, "ram": f.RAM, "disk": f.Disk, "ephemeral": 0, "swap": 0, "extra_specs": object{},
		}
	}
}

func nullIfEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// visiblePorts returns the ports whose addresses Nova shows: none during a build.
func (r *region) visiblePorts(s *server) []*port {
	if s.Status == statusBuild || s.Status == statusDeleted {
		return nil
	}
	return r.portsOf(s)
}

// addressView is a struct because a list writes so many of them.
type addressView struct {
	Version int    `json:"version"`
	Addr    string `json:"addr"`
	Type    string `json:"OS-EXT-IPS:type,omitempty"`
	MAC     string `json:"OS-EXT-IPS-MAC:mac_addr,omitempty"`
}

// addressViews is keyed by network name, so networks of one name share an entry.
func (r *region) addressViews(s *server) map[string][]addressView {
	views := map[string][]addressView{}
	for _, p := range r.visiblePorts(s) {
		var addresses []addressView
		for _, ip := range p.FixedIPs {
			view := addressView{Version: ipVersion(ip.Address), Addr: ip.Address.String()}
			if !r.rackspace {
				view.Type, view.MAC = "fixed", p.MAC
			}
			addresses = append(addresses, view)
			for _, f := range r.floating[p.ID] {
				if *f.FixedAddress == ip.Address {
					addresses = append(addresses, addressView{4, f.Address.String(), "floating", p.MAC})
				}
			}
		}
		// Rackspace puts IPv6 first for some servers: here, for every other one.
		if p.NetworkID == PublicNet && len(addresses) == 2 && p.FixedIPs[0].Address.AsSlice()[3]%2 == 0 {
			slices.Reverse(addresses)
		}
		name := r.networks.get(p.NetworkID).Name
		views[name] = append(views[name], addresses...)
	}
	return views
}
