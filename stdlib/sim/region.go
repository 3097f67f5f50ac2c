package sim

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/google/uuid"
)

// region holds the resources behind one set of endpoints.
type region struct {
	*Cloud
	name string

	flavors        table[flavor]
	images         table[image]
	keyPairs       table[keyPair]
	servers        table[server]
	serverGroups   table[serverGroup]
	volumes        table[volume]
	zones          table[stored]
	snapshots      table[stored]
	backups        table[stored]
	volumeTypes    table[stored]
	networks       table[network]
	subnets        table[subnet]
	ports          table[port]
	securityGroups table[securityGroup]
	securityRules  table[securityRule]
	containers     table[container]
	routers        table[router]
	floatingIPs    table[floatingIP]

	// floating holds the floating IPs that point at each port.
	floating map[string][]*floatingIP
	// ruleIDs holds the id of each security group rule by its traffic.
	ruleIDs map[string]string

	// provided is the id of the network that Provide was last called for.
	provided string
	// used is kept up to date so that no create has to count servers.
	used struct{ instances, cores, ram int }
}

// account is what a saved cloud knows of itself.
type account struct {
	Dialect Dialect
	Project string
}

// home is the user's default region. On Rackspace it is not the catalog's first,
// which a careless client would take.
func (c *Cloud) home() *region { return c.regions[byDialect(c, 0, 1)] }

// load reads the saved cloud, or makes a new one.
func (c *Cloud) load() error {
	var accounts table[account]
	if err := accounts.open(c.store, "account"); err != nil {
		return err
	}
	dialect, isNew := byDialect(c, OpenStack, Rackspace), accounts.len() == 0
	if isNew {
		accounts.put("", &account{dialect, byDialect(c, hexID(), strconv.Itoa(100000+rand.IntN(900000)))})
	}
	saved := accounts.get("")
	if saved.Dialect != dialect {
		return fmt.Errorf("the simulated cloud in %s is %s, not %s: use another folder", c.config.Dir, saved.Dialect, dialect)
	}
	c.project = saved.Project
	for _, name := range byDialect(c, []string{"RegionOne"}, []string{"IAD", "DFW", "ORD"}) {
		r := &region{Cloud: c, name: name}
		if err := r.open(); err != nil {
			return err
		}
		if isNew {
			r.addFixtures()
		}
		c.regions = append(c.regions, r)
	}
	return c.store.commit()
}

// open reads the tables and rebuilds what is derived from them.
func (r *region) open() error {
	err := cmp.Or(
		r.flavors.open(r.store, r.name+"/flavors"),
		r.images.open(r.store, r.name+"/images"),
		r.keyPairs.open(r.store, r.name+"/keypairs"),
		r.servers.open(r.store, r.name+"/servers"),
		r.serverGroups.open(r.store, r.name+"/server-groups"),
		r.volumes.open(r.store, r.name+"/volumes"),
		r.zones.open(r.store, r.name+"/zones"),
		r.snapshots.open(r.store, r.name+"/snapshots"),
		r.backups.open(r.store, r.name+"/backups"),
		r.volumeTypes.open(r.store, r.name+"/volume-types"),
		r.networks.open(r.store, r.name+"/networks"),
		r.subnets.open(r.store, r.name+"/subnets"),
		r.ports.open(r.store, r.name+"/ports"),
		r.securityGroups.open(r.store, r.name+"/security-groups"),
		r.securityRules.open(r.store, r.name+"/security-group-rules"),
		r.containers.open(r.store, r.name+"/containers"),
		r.routers.open(r.store, r.name+"/routers"),
		r.floatingIPs.open(r.store, r.name+"/floatingips"),
	)
	if err != nil {
		return err
	}
	for _, p := range r.ports.all() {
		r.claim(p)
	}
	for _, x := range r.routers.all() {
		if x.Gateway != nil {
			r.claim(x.gatewayPort())
		}
	}
	r.resumeRules()
	r.floating = map[string][]*floatingIP{}
	for _, f := range r.floatingIPs.all() {
		r.resumeFloatingIP(f)
	}
	for _, v := range r.volumes.all() {
		r.awaitVolume(v)
	}
	for _, s := range r.servers.all() {
		r.resume(s)
	}
	return nil
}

// hexID returns a new id in Keystone's style.
func hexID() string { return strings.ReplaceAll(uuid.NewString(), "-", "") }

func isUUID(s string) bool { return len(s) == 36 && uuid.Validate(s) == nil }
