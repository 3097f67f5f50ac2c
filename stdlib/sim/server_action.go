package sim

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
)

func actOnServer(c *call, s *server) (reply, *problem) {
	var body attributes
	if json.Unmarshal(c.body, &body) != nil || len(body) != 1 {
		return reply{}, badRequest("Malformed request body")
	}
	switch action := slices.Collect(maps.Keys(body))[0]; action {
	case "resize":
		return resizeServer(c, s)
	case "confirmResize", "revertResize":
		return settleResize(c, s, action)
	case "rebuild":
		return rebuildServer(c, s)
	case "forceDelete":
		if s.Locked {
			return reply{}, errLocked(s)
		}
		if s.Task != Delete {
			c.begin(s, Delete)
		}
	case "changePassword":
		if p := c.ready(s, "changePassword", statusActive); p != nil {
			return reply{}, p
		}
	case "os-getConsoleOutput":
		return showConsole(s)
	case "os-stop":
		return setPower(c, s, "stop", statusActive, statusShutoff)
	case "os-start":
		return setPower(c, s, "start", statusShutoff, statusActive)
	case "lock", "unlock":
		s.Locked = action == "lock"
		c.saveServer(s)
	default:
		return reply{}, badRequest("There is no such action: %s", action)
	}
	return accepted()
}

// ready refuses an action unless the server is idle in one of the statuses.
func (c *call) ready(s *server, action string, statuses ...string) *problem {
	var p *problem
	switch {
	case s.Locked:
		return errLocked(s)
	case !slices.Contains(statuses, s.Status):
		p = conflict("Cannot '%s' instance %s while it is in vm_state %s", action, s.ID, s.vmState())
	case s.taskState() != "":
		p = conflict("Cannot '%s' instance %s while it is in task_state %s", action, s.ID, s.taskState())
	default:
		return nil
	}
	if c.rackspace {
		p.kind = map[Task]string{Build: "buildInProgress", Resize: "backupOrResizeInProgress"}[s.Task]
	}
	return p
}

func setPower(c *call, s *server, action, from, to string) (reply, *problem) {
	if p := c.ready(s, action, from); p != nil {
		return reply{}, p
	}
	s.Status = to
	c.saveServer(s)
	return accepted()
}

func resizeServer(c *call, s *server) (reply, *problem) {
	var given struct{ FlavorRef string }
	if p := c.decodeFields("resize", map[string]span{"flavorRef": {}, "OS-DCF:diskConfig": {}}, &given); p != nil {
		return reply{}, p
	}
	from := c.flavors.get(s.Flavor)
	to, p := c.flavorRef(given.FlavorRef)
	switch p = cmp.Or(c.ready(s, "resize", statusActive, statusShutoff), p); {
	case p != nil:
	case to == from:
		p = badRequest("When resizing, instances must change flavor!")
	case c.rackspace && to.RAM < from.RAM:
		p = forbidden("Resizing down is not allowed for this flavor.").as("resizeNotAllowed")
	default:
		p = c.checkComputeQuota(0, to.VCPUs-from.VCPUs, to.RAM-from.RAM)
	}
	if p != nil {
		return reply{}, p
	}
	s.Status, s.Resting, s.OtherFlavor = statusResize, s.Status, to.ID
	c.begin(s, Resize)
	return accepted()
}

func settleResize(c *call, s *server, action string) (reply, *problem) {
	if p := c.ready(s, action, statusVerify); p != nil {
		return reply{}, p
	}
	if action == "revertResize" {
		s.Status = statusRevert
		c.begin(s, revert)
		return accepted()
	}
	s.Status, s.Task = s.Resting, ""
	c.saveServer(s)
	return noContent()
}

func rebuildServer(c *call, s *server) (reply, *problem) {
	fields := bootFields()
	maps.Copy(fields, map[string]span{"preserve_ephemeral": {}, "key_name": {since: 54}, "user_data": {since: 57}})
	var given boot
	var raw attributes
	if p := cmp.Or(c.decodeFields("rebuild", fields, &given), c.decode("rebuild", &raw)); p != nil {
		return reply{}, p
	}
	if given.ImageRef == "" {
		return reply{}, badRequest("Invalid input for field/attribute rebuild. 'imageRef' is a required property")
	}
	if p := cmp.Or(c.checkBoot(&given), c.ready(s, "rebuild", statusActive, statusShutoff, statusError)); p != nil {
		return reply{}, p
	}
	if s.Launched.IsZero() {
		return reply{}, conflict("Instance %s is in an invalid state for 'rebuild'", s.ID)
	}
	// Null takes away, where absence keeps.
	if string(raw["key_name"]) == "null" && !c.rackspace {
		s.KeyName = ""
	}
	if string(raw["user_data"]) == "null" && !c.rackspace {
		s.userData = nil
	}
	given.apply(s)
	s.Resting = statusActive
	if s.Status == statusShutoff {
		s.Resting = statusShutoff
	}
	s.Status, s.console = statusRebuild, ""
	c.begin(s, Rebuild)
	view := c.serverDetail(s)
	view["adminPass"] = given.password()
	return reply{http.StatusAccepted, object{"server": view}}, nil
}
