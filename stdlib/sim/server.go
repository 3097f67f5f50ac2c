package sim

import (
	"net/http"
	"time"
)

// Nova's statuses.
const (
	statusBuild       = "BUILD"
	statusActive      = "ACTIVE"
	statusError       = "ERROR"
	statusShutoff     = "SHUTOFF"
	statusRebuild     = "REBUILD"
	statusResize      = "RESIZE"
	statusVerify      = "VERIFY_RESIZE"
	statusRevert      = "REVERT_RESIZE"
	statusSoftDeleted = "SOFT_DELETED"
	statusDeleted     = "DELETED"
)

// server is a saved row. A deleted one stays for a while, for changes-since.
type server struct {
	ID, Name, Description  string
	Flavor, Image, KeyName string
	AccessIPv4, AccessIPv6 string
	DiskConfig             string
	ConfigDrive, Locked    bool
	Metadata               map[string]string
	Tags                   []string
	NICs                   []nic
	Status, Fault          string
	// Group is the id of its server group.
	Group string

	Created, Updated, Launched time.Time

	// Task is the work in hand, which ends at Due, and badly if Failure is set.
	Task    Task
	Due     time.Time
	Failure string
	// OtherFlavor is the flavor that a resize is going to or has come from.
	OtherFlavor string
	// Resting is the status to return to after a resize or a rebuild.
	Resting string
	// AutomationDue is when Rackspace's automation ends, if it is running.
	AutomationDue time.Time

	// userData is unexported so that it is never saved.
	userData []byte
	console  string
}

func serverRoutes() routes {
	return routes{
		"POST /servers":             createServer,
		"GET /servers":              func(c *call) (reply, *problem) { return listServers(c, c.serverSummary) },
		"GET /servers/detail":       func(c *call) (reply, *problem) { return listServers(c, c.serverDetail) },
		"GET /servers/{id}":         withServer(showServer),
		"PUT /servers/{id}":         withServer(updateServer),
		"DELETE /servers/{id}":      withServer(deleteServer),
		"POST /servers/{id}/action": withServer(actOnServer),
	}
}

// withServer finds the server that the path names.
func withServer(handle func(*call, *server) (reply, *problem)) func(*call) (reply, *problem) {
	return func(c *call) (reply, *problem) {
		id := c.request.PathValue("id")
		s := c.servers.get(id)
		if s == nil || s.Status == statusDeleted && !c.lingers(s) {
			return reply{}, notFound("Instance %s could not be found.", id)
		}
		return handle(c, s)
	}
}

func (r *region) lingers(deleted *server) bool {
	return r.now.Before(deleted.Updated.Add(r.config.DeletedLinger))
}

// saveServer records a change that changes-since should see.
func (r *region) saveServer(s *server) {
	s.Updated = r.now
	r.servers.put(s.ID, s)
}

// readStatus is the status of a successful read of servers.
func (c *call) readStatus() int {
	return byDialect(c.Cloud, http.StatusOK, http.StatusNonAuthoritativeInfo)
}

func showServer(c *call, s *server) (reply, *problem) {
	return reply{c.readStatus(), object{"server": c.serverDetail(s)}}, nil
}

// labels are the fields that create, update and rebuild all set.
type labels struct {
	Name, Description      *string
	AccessIPv4, AccessIPv6 *string
	DiskConfig             *string `json:"OS-DCF:diskConfig"`
}

func labelFields() map[string]span {
	return map[string]span{
		"name": {}, "accessIPv4": {}, "accessIPv6": {}, "OS-DCF:diskConfig": {},
		"description": {since: 19}, "hostname": {since: 90},
	}
}

func (l labels) apply(s *server) {
	assign(&s.Name, l.Name)
	assign(&s.Description, l.Description)
	assign(&s.AccessIPv4, l.AccessIPv4)
	assign(&s.AccessIPv6, l.AccessIPv6)
	assign(&s.DiskConfig, l.DiskConfig)
}

func assign[T any](target, given *T) {
	if given != nil {
		*target = *given
	}
}

func updateServer(c *call, s *server) (reply, *problem) {
	var given labels
	if p := c.decodeFields("server", labelFields(), &given); p != nil {
		return reply{}, p
	}
	if p := given.check(); p != nil {
		return reply{}, p
	}
	given.apply(s)
	c.saveServer(s)
	return ok(object{"server": c.serverDetail(s)})
}

func deleteServer(c *call, s *server) (reply, *problem) {
	if s.Locked {
		return reply{}, errLocked(s)
	}
	switch {
	case s.Task == Delete || s.Task == softDelete || s.Status == statusDeleted:
	case c.config.SoftDelete && !s.Launched.IsZero():
		c.begin(s, softDelete)
	default:
		c.begin(s, Delete)
	}
	return noContent()
}

func errLocked(s *server) *problem { return conflict("Instance %s is locked", s.ID) }

// provideServer makes a running server on the network that was provided last.
func (r *region) provideServer(name string) {
	if r.servers.find(func(s *server) bool { return s.Status != statusDeleted && (s.ID == name || s.Name == name) }) != nil {
		return
	}
	s := &server{
		ID: fixtureID("server", name), Name: name, Flavor: "2", Image: fixtureID("image", "cirros"),
		Status: statusActive, Created: r.now, Launched: r.now, Metadata: map[string]string{}, Tags: []string{},
	}
	_, _ = r.plug(s, wantedNIC{Network: r.hostNetwork().ID}, nil) // only a full network refuses
	r.charge(s, 1)
	r.saveServer(s)
}
