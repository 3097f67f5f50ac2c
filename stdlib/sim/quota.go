package sim

import (
	"net/http"
)

// Quota names a limit of the project, in each region.
type Quota string

// The quotas. RAM is in MB, and MetadataItems is for each server.
const (
	Instances      Quota = "instances"
	Cores          Quota = "cores"
	RAM            Quota = "ram"
	KeyPairs       Quota = "key_pairs"
	ServerGroups   Quota = "server_groups"
	Volumes        Quota = "volumes"
	Gigabytes      Quota = "gigabytes"
	MetadataItems  Quota = "metadata_items"
	Networks       Quota = "network"
	Subnets        Quota = "subnet"
	Ports          Quota = "port"
	Routers        Quota = "router"
	FloatingIPs    Quota = "floatingip"
	SecurityGroups Quota = "security_group"
	SecurityRules  Quota = "security_group_rule"
)

const unlimited = -1

func (r *region) limit(q Quota) int {
	if limit, set := r.config.Quotas[q]; set {
		return limit
	}
	switch q {
	case MetadataItems:
		return byDialect(r.Cloud, 128, 40)
	case Instances:
		return byDialect(r.Cloud, unlimited, 100)
	case RAM:
		return byDialect(r.Cloud, unlimited, 131072)
	case Networks:
		return byDialect(r.Cloud, unlimited, 10)
	}
	return unlimited
}

// usage leaves out the operator's fixtures: public, or PublicNet and ServiceNet.
func (r *region) usage(q Quota) int {
	switch q {
	case Instances:
		return r.used.instances
	case Cores:
		return r.used.cores
	case RAM:
		return r.used.ram
	case KeyPairs:
		return r.keyPairs.len()
	case ServerGroups:
		return r.serverGroups.len()
	case Volumes:
		return r.volumes.len()
	case Gigabytes:
		return r.gigabytes()
	case Networks:
		return r.networks.len() - byDialect(r.Cloud, 1, 2)
	case Subnets:
		return r.subnets.len() - byDialect(r.Cloud, 1, 3)
	case Ports:
		return r.ports.len()
	case Routers:
		return r.routers.len()
	case FloatingIPs:
		return r.floatingIPs.len()
	case SecurityGroups:
		return r.securityGroups.len()
	case SecurityRules:
		return r.securityRules.len()
	}
	return 0
}

func (r *region) exceeds(q Quota, more int) bool {
	return more > 0 && r.limit(q) != unlimited && r.usage(q)+more > r.limit(q)
}

// charge adds a server's share to the usage, or with a sign of -1 takes it away.
func (r *region) charge(s *server, sign int) {
	f := r.flavors.get(s.Flavor)
	r.used.instances += sign
	r.used.cores += sign * f.VCPUs
	r.used.ram += sign * f.RAM
}

func (r *region) checkComputeQuota(instances, cores, ram int) *problem {
	more := []int{instances, cores, ram}
	for i, q := range []Quota{Instances, Cores, RAM} {
		if r.exceeds(q, more[i]) {
			return r.overQuota("Quota exceeded for %s: Requested %d, but already used %d of %d %[1]s", q, more[i], r.usage(q), r.limit(q))
		}
	}
	return nil
}

// overQuota is Nova's refusal. Rackspace's has the status of its rate limit, but no time to retry.
func (r *region) overQuota(format string, args ...any) *problem {
	return refuse(byDialect(r.Cloud, http.StatusForbidden, http.StatusRequestEntityTooLarge), format, args...)
}

func showLimits(c *call) (reply, *problem) {
	absolute := object{
		"maxTotalInstances": c.limit(Instances), "totalInstancesUsed": c.usage(Instances),
		"maxTotalCores": c.limit(Cores), "totalCoresUsed": c.usage(Cores),
		"maxTotalRAMSize": c.limit(RAM), "totalRAMUsed": c.usage(RAM),
		"maxServerMeta": c.limit(MetadataItems), "maxTotalKeypairs": c.limit(KeyPairs),
	}
	if c.rackspace {
		absolute["maxTotalPrivateNetworks"], absolute["totalPrivateNetworksUsed"] = c.limit(Networks), c.usage(Networks)
	} else {
		absolute["maxServerGroups"], absolute["maxServerGroupMembers"], absolute["totalServerGroupsUsed"] = c.limit(ServerGroups), 10, c.usage(ServerGroups)
	}
	return ok(object{"limits": object{"rate": c.rateViews(), "absolute": absolute}})
}

func networkQuotaRoutes() routes {
	return routes{
		"GET /quotas/{project}/details":      showNetworkQuotas,
		"GET /quotas/{project}/details.json": showNetworkQuotas,
	}
}

func showNetworkQuotas(c *call) (reply, *problem) {
	if c.request.PathValue("project") != c.project {
		return reply{}, forbidden("Only admin is authorized to access quotas for another tenant").as("AdminRequired")
	}
	quotas := object{}
	for _, q := range []Quota{Networks, Subnets, Ports, Routers, FloatingIPs, SecurityGroups, SecurityRules} {
		quotas[string(q)] = object{"limit": c.limit(q), "used": c.usage(q), "reserved": 0}
	}
	return ok(object{"quota": quotas})
}
