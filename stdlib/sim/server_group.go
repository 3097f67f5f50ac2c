package sim

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// serverGroup places nothing: the simulator has as many hosts as any policy needs.
type serverGroup struct {
	ID, Name, Policy string
	Rules            map[string]int
}

func serverGroupRoutes() routes {
	with := func(handle func(*call, *serverGroup) (reply, *problem)) func(*call) (reply, *problem) {
		return func(c *call) (reply, *problem) {
			if g := c.serverGroups.get(c.request.PathValue("id")); g != nil {
				return handle(c, g)
			}
			return reply{}, notFound("Instance group %s could not be found.", c.request.PathValue("id"))
		}
	}
	return routes{
		"POST /os-server-groups": createServerGroup,
		"GET /os-server-groups":  listServerGroups,
		"GET /os-server-groups/{id}": with(func(c *call, g *serverGroup) (reply, *problem) {
			return ok(object{"server_group": c.serverGroupView(g)})
		}),
		"DELETE /os-server-groups/{id}": with(func(c *call, g *serverGroup) (reply, *problem) {
			c.serverGroups.remove(g.ID)
			return noContent()
		}),
	}
}

func (c *call) serverGroupView(g *serverGroup) object {
	members := []string{}
	for id, s := range c.servers.all() {
		if s.Group == g.ID && s.Status != statusDeleted {
			members = append(members, id)
		}
	}
	if c.minor >= 64 {
		return object{"id": g.ID, "name": g.Name, "members": members, "policy": g.Policy, "rules": g.Rules}
	}
	return object{"id": g.ID, "name": g.Name, "members": members, "policies": []string{g.Policy}, "metadata": object{}}
}

func listServerGroups(c *call) (reply, *problem) {
	views := []object{}
	for _, g := range c.serverGroups.all() {
		views = append(views, c.serverGroupView(g))
	}
	return ok(object{"server_groups": views})
}

func createServerGroup(c *call) (reply, *problem) {
	given := struct {
		serverGroup
		Policies []string
	}{serverGroup: serverGroup{ID: uuid.NewString(), Rules: map[string]int{}}}
	if p := c.decodeFields("server_group", map[string]span{"name": {}, "policies": {until: 64}, "policy": {since: 64}, "rules": {since: 64}}, &given); p != nil {
		return reply{}, p
	}
	g := given.serverGroup
	g.Policy += strings.Join(given.Policies, ", ")
	switch hard, soft := strings.CutPrefix(g.Policy, "soft-"); {
	case !slices.Contains([]string{"affinity", "anti-affinity"}, hard) || soft && c.minor < 15:
		return reply{}, invalid("policy", g.Policy, "'"+g.Policy+"' is not one of ['anti-affinity', 'affinity']")
	case len(g.Rules) > 0 && g.Policy != "anti-affinity":
		return reply{}, badRequest("Only anti-affinity policy supports rules.")
	case c.exceeds(ServerGroups, 1):
		return reply{}, forbidden("Quota exceeded, too many server groups.")
	}
	c.serverGroups.put(g.ID, &g)
	return ok(object{"server_group": c.serverGroupView(&g)})
}

// groupHint returns the server group that a create names, if any.
func (c *call) groupHint() string {
	var body struct {
		Hints struct{ Group string } `json:"os:scheduler_hints"`
	}
	_ = json.Unmarshal(c.body, &body) // other hints are ignored, and so is a malformed one
	return body.Hints.Group
}
