package sim

import "slices"

type securityGroup struct {
	common
	Stateful bool           `json:"stateful"`
	Rules    []securityRule `json:"security_group_rules"`
}

const defaultGroup = "default"

func securityGroupCollection(r *region) collection[securityGroup, *securityGroup] {
	return collection[securityGroup, *securityGroup]{
		singular: "security_group", title: "SecurityGroup", table: &r.securityGroups,
		defaults: securityGroup{Stateful: true}, mutable: []string{"stateful"},
		add: func(g *securityGroup, _ attributes) *problem {
			if g.Name == defaultGroup {
				return errSecondDefault()
			}
			r.openEgress(g)
			return nil
		},
		update: func(g, next *securityGroup, _ attributes) *problem {
			if (g.Name == defaultGroup) != (next.Name == defaultGroup) {
				return errSecondDefault()
			}
			return nil
		},
		remove: r.removeSecurityGroup,
	}
}

func errSecondDefault() *problem {
	return conflict("Default security group already exists.").as("SecurityGroupDefaultAlreadyExists")
}

func (r *region) addSecurityGroup(m common) { r.openEgress(&securityGroup{common: m, Stateful: true}) }

// openEgress puts a new group in the table, with the rules that every new one has.
func (r *region) openEgress(group *securityGroup) {
	r.securityGroups.put(group.ID, group)
	for _, etherType := range []string{"IPv4", "IPv6"} {
		r.putRule(&securityRule{common: r.newCommon(), GroupID: group.ID, Direction: "egress", EtherType: etherType})
	}
}

// removeSecurityGroup takes the group's rules with it, and those of other groups that name it.
func (r *region) removeSecurityGroup(g *securityGroup) *problem {
	if g.Name == defaultGroup {
		return conflict("Insufficient rights for removing default security group.").as("SecurityGroupCannotRemoveDefault")
	}
	if r.ports.find(func(p *port) bool { return slices.Contains(p.SecurityGroups, g.ID) }) != nil {
		return conflict("Security Group %s in use.", g.ID).as("SecurityGroupInUse")
	}
	var rules []*securityRule
	for _, rule := range r.securityRules.all() {
		if rule.GroupID == g.ID || textOf(rule.RemoteGroup) == g.ID {
			rules = append(rules, rule)
		}
	}
	g.Rules = nil // or each removal would search it
	for _, rule := range rules {
		r.removeRule(rule)
	}
	r.securityGroups.remove(g.ID)
	return nil
}

func (r *region) securityGroupNamed(nameOrID string) *securityGroup {
	return r.securityGroups.find(func(g *securityGroup) bool { return g.ID == nameOrID || g.Name == nameOrID })
}

// securityGroupIDs resolves the groups of a new server. Rackspace applies none at boot.
func (r *region) securityGroupIDs(named []struct{ Name string }) (ids []string, p *problem) {
	if r.rackspace {
		return nil, nil
	}
	for _, entry := range named {
		group := r.securityGroupNamed(entry.Name)
		if group == nil {
			return nil, badRequest("Unable to find security_group with name or id '%s'", entry.Name)
		}
		ids = append(ids, group.ID)
	}
	return ids, nil
}

// groupNames is how Nova shows security groups. None stands for the default.
func (r *region) groupNames(ids []string) []object {
	if len(ids) == 0 {
		return []object{{"name": "default"}}
	}
	names := make([]object, len(ids))
	for i, id := range ids {
		names[i] = object{"name": r.securityGroups.get(id).Name}
	}
	return names
}
