package neutron

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// SecurityGroupType is the name of the type of a security group.
const SecurityGroupType = "OS::Neutron::SecurityGroup"

// listedRule is the description of each rule that a group's own list made. It
// tells them from the rules of others, even after an update was cut short.
const listedRule = "One of the rules that stackc keeps with this group"

func securityGroup() resource {
	return resource{
		kind: openstack.SecurityGroups,
		fields: map[string]field{"rules": {
			adjusted: true,
			holds: func(ctx context.Context, names *openstack.Names, group, rules value.Value) (bool, error) {
				wanted, err := rulesOf(ctx, names, group.Get("id"), rules)
				missing, unwanted := ruleEdit{wanted: wanted}.apply(group)
				return len(missing)+len(unwanted) == 0, err
			},
			judgedEmpty: true,
		}},
		after:   putRules,
		watched: []string{"name", "rules"},
		blockers: func(ctx context.Context, session *openstack.Session, id string) []value.Value {
			return portsInUse(ctx, session, url.Values{"security_groups": {id}}, "security_groups", id)
		},
	}
}

// rulesOf returns a group's rules in Neutron's terms. As in Heat, remote_mode
// chooses which remote counts, and a remote group is by default the group itself.
func rulesOf(ctx context.Context, names *openstack.Names, id, rules value.Value) ([]value.Value, error) {
	all, err := openstack.Each(rules, func(rule value.Value) (_ value.Value, err error) {
		var body openstack.Body
		body.Put("security_group_id", id)
		body.Put("description", value.String(listedRule))
		for _, key := range []string{"direction", "ethertype", "protocol", "port_range_min", "port_range_max"} {
			body.PutSet(key, rule.Get(key))
		}
		switch remote := rule.Get("remote_group_id"); {
		case rule.Get("remote_mode").Text() != "remote_group_id":
			body.PutSet("remote_ip_prefix", rule.Get("remote_ip_prefix"))
		case !schema.IsSet(remote):
			body.Put("remote_group_id", id)
		default:
			remote, err = names.Resolve(ctx, openstack.SecurityGroups, remote)
			body.Put("remote_group_id", remote)
		}
		return body.Value(), err
	})
	return all.Items(), err
}

// ruleEdit is how the rules of a group are to change. Those that others added stay.
type ruleEdit struct {
	wanted []value.Value
	// isNew is set while the group has only the rules that it came with.
	isNew bool
	// wasLimited is set if the list used to have egress rules.
	wasLimited bool
	// inherited has the ids of the rules that the list made before the group was adopted.
	inherited value.Value
	// handedOver has the ids of the rules that the list took over from resources of their own.
	handedOver []string
}

// apply returns the rules that group lacks, and those that it must lose. A list
// with any egress rule takes the place of the egress that a new group has.
func (e ruleEdit) apply(group value.Value) (missing, unwanted []value.Value) {
	isListed := func(rule value.Value) bool {
		return rule.Get("description").Text() == listedRule || openstack.Contains(e.inherited, rule.Get("id")) ||
			slices.Contains(e.handedOver, rule.Get("id").Text())
	}
	present, wanted := group.Get("security_group_rules").Items(), e.wanted
	limits := slices.ContainsFunc(wanted, isEgress)
	if !limits && (e.wasLimited || slices.ContainsFunc(present, func(rule value.Value) bool { return isListed(rule) && isEgress(rule) })) {
		wanted = slices.Concat(wanted, openEgress(group.Get("id")))
	}
	has, needs := map[traffic]bool{}, map[traffic]bool{}
	for _, rule := range present {
		has[trafficOf(rule)] = true
	}
	for _, rule := range wanted {
		t := trafficOf(rule)
		if !has[t] && !needs[t] {
			missing = append(missing, rule)
		}
		needs[t] = true
	}
	for _, rule := range present {
		t := trafficOf(rule)
		cameWithIt := isEgress(rule) && (e.isNew || t.isEverything() && rule.Get("description").Text() == "")
		if !needs[t] && (isListed(rule) || limits && cameWithIt) {
			unwanted = append(unwanted, rule)
		}
	}
	return missing, unwanted
}

func isEgress(rule value.Value) bool { return rule.Get("direction").Text() == "egress" }

// openEgress returns the rules that Neutron gives a new group.
func openEgress(id value.Value) []value.Value {
	rule := openstack.Wrap("security_group_id", id).With("direction", value.String("egress"))
	return []value.Value{rule.With("ethertype", value.String("IPv4")), rule.With("ethertype", value.String("IPv6"))}
}

// putRules adds before it removes, so that traffic which both lists allow never stops.
func putRules(ctx context.Context, r *request, group value.Value) error {
	if !r.concerns("rules") {
		return nil
	}
	change, _ := openstack.Changed(r.changes, "rules")
	wanted, err := rulesOf(ctx, r.objects.Names, group.Get("id"), r.input("rules"))
	if err != nil {
		return err
	}
	edit := ruleEdit{wanted: wanted, isNew: r.creating(), wasLimited: slices.ContainsFunc(change.Prior.Items(), isEgress), inherited: r.object.Inherited}
	edit.handedOver = handedOver(ctx, r, group, change.Prior)
	missing, unwanted := edit.apply(group)
	if err := addRules(ctx, r.objects, edit, group.Get("id").Text(), missing); err != nil {
		return err
	}
	rules := openstack.Collection{Session: r.objects.Session, Kind: openstack.SecurityRules}
	for _, rule := range unwanted {
		if _, err := rules.Remove(ctx, rule.Get("id").Text()); err != nil {
			return err
		}
	}
	return nil
}

// addRules sends them all in one request, which is safe to repeat: Neutron
// refuses the whole of it if one is there already.
func addRules(ctx context.Context, groups openstack.Collection, edit ruleEdit, id string, missing []value.Value) error {
	kind := openstack.SecurityRules
	for len(missing) > 0 {
		_, err := groups.Do(ctx, kind.API, rest.Call{
			What: "add the rules of the security group", Method: http.MethodPost, Path: kind.Path, Repeatable: true,
			Body: openstack.Wrap(kind.Plural, value.List(missing...)),
		})
		if _, conflict := rest.Answered(err, http.StatusConflict); !conflict {
			return err
		}
		group, fetchErr := groups.Fetch(ctx, id, 0)
		left, _ := edit.apply(group)
		if fetchErr != nil || len(left) >= len(missing) {
			return err
		}
		missing = left
	}
	return nil
}

// ruleCount returns the most rules that a new group has at one time.
func ruleCount(rules value.Value) int64 {
	distinct := map[traffic]bool{}
	for _, rule := range slices.Concat(openEgress(value.Null), rules.Items()) {
		t := trafficOf(rule)
		if rule.Get("remote_mode").Text() == "remote_group_id" {
			t.prefix, t.group = "", "group "+t.group
		}
		distinct[t] = true
	}
	return int64(len(distinct))
}
