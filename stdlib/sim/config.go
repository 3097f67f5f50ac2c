package sim

import (
	"net"
	"time"
)

// Dialect is the kind of cloud to imitate.
type Dialect string

// The dialects.
const (
	OpenStack Dialect = "openstack"
	Rackspace Dialect = "rackspace"
)

// Task is slow work on a server.
type Task string

// The tasks whose time and outcome a Config decides.
const (
	Build   Task = "build"
	Rebuild Task = "rebuild"
	Resize  Task = "resize"
	Delete  Task = "delete"
)

// Never is the Config.ServiceLevel of an account whose servers never get the key.
const Never = "never"

// Config describes a cloud. The zero value is an OpenStack in memory that has no
// quotas and does everything at once. The functions in it run under the cloud's
// lock, so they must not call the Cloud.
type Config struct {
	// Dialect, Dir, TLS and Listener are read by Start alone.
	Dialect Dialect
	// Dir keeps the cloud between processes, apart from user data and tokens.
	Dir string
	// TLS serves HTTPS under a private CA: see Cloud.CAPEM.
	TLS bool
	// Listener, if set, is served instead of a loopback port.
	Listener net.Listener

	// Latency delays every request before it takes effect.
	Latency time.Duration
	// BuildTime is also the time of a rebuild.
	BuildTime, DeleteTime, ResizeTime time.Duration
	// VolumeTime is how long a volume takes to be made, changed, attached, detached or deleted.
	VolumeTime time.Duration
	// TaskTime, if set, is used instead of a server's three times above.
	TaskTime func(Task, Server) time.Duration
	// Fail returns the fault that a task ends with, or "" for success. A failed
	// resize goes back to the old flavor without a word; other tasks end in ERROR.
	Fail func(Task, Server) string
	// PortLinger is how long a server's ports stay in use after it reads 404, and
	// how long a detach takes.
	PortLinger time.Duration
	// DeletedLinger is how long a server is still shown, as DELETED, before it reads 404.
	DeletedLinger time.Duration
	// AutoConfirm is how long a resize waits for confirmResize. Zero is for ever,
	// or a day on Rackspace.
	AutoConfirm time.Duration
	// SoftDelete makes DELETE end in SOFT_DELETED, until forceDelete.
	SoftDelete bool

	// Quotas replace the dialect's defaults, one by one. -1 is no limit.
	Quotas map[Quota]int
	// RateLimits replace the dialect's defaults unless nil. Only Rackspace has any.
	RateLimits []RateLimit
	// TokenLifetime defaults to a day.
	TokenLifetime time.Duration
	// MaxMicroversion is the N of Nova's newest version 2.N, at most and by default 93.
	MaxMicroversion int

	// PageSize is the most that a list returns at once: by default 1000, or 100 on Rackspace.
	PageSize int
	// IgnoreFilters makes every list disregard its filters.
	IgnoreFilters bool
	// Unlisted picks servers that lists skip, as they do those of an unreachable cell.
	Unlisted func(Server) bool

	// PortDNS gives each port a dns_assignment, as Neutron's DNS integration does.
	PortDNS bool

	// NoSwift leaves Swift out of the catalog, and NoSwiftVersions refuses to keep versions.
	NoSwift, NoSwiftVersions bool
	// TempURLDigests, unless nil, limits temporary URLs to some of "sha1" and "sha256".
	TempURLDigests []string
	// NoTempURLPrefix is a Swift too old to sign one URL for many names.
	NoTempURLPrefix bool

	// AutomationTime is how long Rackspace goes on working on an ACTIVE server.
	AutomationTime time.Duration
	// ServiceLevel is the last value of the metadata rax_service_level_automation:
	// "Complete" (the default), "Build Error" or Never.
	ServiceLevel string
	// Managed gives the user the role rax_managed.
	Managed bool
	// RackConnect, if set, gives the user the role rack_connect and is the last value
	// of rackconnect_automation_status: "DEPLOYED", "UNPROCESSABLE" or "FAILED".
	RackConnect string
}

// Configure changes the running cloud. Quotas is never nil inside edit.
func (c *Cloud) Configure(edit func(*Config)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.catchUp()
	edit(&c.config)
	c.config.Quotas = cloneQuotas(c.config.Quotas)
}

// byDialect picks the value that holds for c.
func byDialect[T any](c *Cloud, openstack, rackspace T) T {
	if c.rackspace {
		return rackspace
	}
	return openstack
}
