package sim_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stackc/stackc/stdlib/sim"
)

func (c *client) newGroup() string {
	return c.must(201, "POST", c.neutron+"/security-groups", `{"security_group":{"name":"g"}}`).text("security_group.id")
}

func ruleBody(group string, port int) string {
	return fmt.Sprintf(`{"security_group_rule":{"security_group_id":%q,"direction":"ingress","protocol":"tcp","port_range_min":%d,"port_range_max":%[2]d}}`, group, port)
}

func TestARuleCostsTheSameInALargeGroup(t *testing.T) {
	c := start(t, sim.Config{Dir: t.TempDir()})
	group, port := c.newGroup(), 0
	add := func(rules int) (allocated uint64) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range rules {
			port++
			c.must(201, "POST", c.neutron+"/security-group-rules", ruleBody(group, port))
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	small := add(50)
	add(500)
	if large := add(50); large > 3*small {
		t.Errorf("the first 50 rules allocate %d bytes, and 50 more beside 550 allocate %d", small, large)
	}
}

func TestRulesOutliveTheirProcess(t *testing.T) {
	dir := t.TempDir()
	first := start(t, sim.Config{Dir: dir})
	group, rules := first.newGroup(), first.neutron+"/security-group-rules"
	removed := first.must(201, "POST", rules, ruleBody(group, 22)).text("security_group_rule.id")
	first.must(200, "PUT", first.neutron+"/security-groups/"+group, `{"security_group":{"name":"saved with a rule"}}`)
	first.must(204, "DELETE", rules+"/"+removed, "")
	first.must(201, "POST", rules, ruleBody(group, 80))

	c := start(t, sim.Config{Dir: snapshot(t, dir)})
	shown := c.get(c.neutron + "/security-groups/" + group)
	equal(t, "rules", len(shown.list("security_group.security_group_rules")), 3)
	shown.has("security_group.security_group_rules.2.port_range_min", "80")
	rules = c.neutron + "/security-group-rules"
	c.expect(409, "SecurityGroupRuleExists", "POST", rules, ruleBody(group, 80))
	c.must(201, "POST", rules, ruleBody(group, 22))
	c.must(201, "POST", rules, ruleBody(c.newGroup(), 80))
}
