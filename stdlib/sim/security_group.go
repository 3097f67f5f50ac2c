package sim

import "github.com/google/uuid"

type securityGroup struct {
	common
	Stateful bool           `json:"stateful"`
	Rules    []securityRule `json:"security_group_rules"`
}

type securityRule struct {
	ID        string `json:"id"`
	GroupID   string `json:"security_group_id"`
	Direction string `json:"direction"`
	EtherType string `json:"ethertype"`
}

func securityGroupCollection(r *region) collection[securityGroup, *securityGroup] {
	return collection[securityGroup, *securityGroup]{singular: "security_group", title: "SecurityGroup", table: &r.securityGroups}
}

// addSecurityGroup makes a group with the egress rules that every new one has.
func (r *region) addSecurityGroup(m common) {
	group := &securityGroup{common: m, Stateful: true}
	for _, etherType := range []string{"IPv4", "IPv6"} {
		group.Rules = append(group.Rules, securityRule{uuid.NewString(), m.ID, "egress", etherType})
	}
	r.securityGroups.put(m.ID, group)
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
