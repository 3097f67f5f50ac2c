package types_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/constraint"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/types"
)

func TestEverySchemaIsConsistent(t *testing.T) {
	for _, name := range types.Registry().Names() {
		t.Run(name, func(t *testing.T) {
			typ := types.Registry().Type(name)
			if typ == nil {
				t.Fatal("the name in the file is not the name of the file")
			}
			if !strings.HasSuffix(typ.Summary, ".") {
				t.Errorf("the summary %q is not a sentence", typ.Summary)
			}
			checkProperty(t, "", asMap(typ))
			checkProperty(t, "filters", &schema.Property{Type: schema.Map, Fields: typ.Filters})
			checkWaits(t, typ)
			checkFollows(t, typ)
			for _, claim := range typ.Claims {
				for _, path := range claim.Paths {
					mustExist(t, asMap(typ), strings.TrimPrefix(claim.Each+"."+path, "."))
				}
			}
			for _, attribute := range typ.Attributes {
				for _, path := range attribute.ChangesWith {
					if path != "*" {
						mustExist(t, asMap(typ), path)
					}
				}
			}
		})
	}
}

func asMap(typ *schema.Type) *schema.Property {
	return &schema.Property{Type: schema.Map, Fields: typ.Properties, Choices: typ.Choices}
}

// find follows a dotted path of current spellings, through any lists.
func find(p *schema.Property, path string) *schema.Property {
	for name := range strings.SplitSeq(path, ".") {
		for p.Items != nil {
			p = p.Items
		}
		if p = p.Fields[name]; p == nil {
			return nil
		}
	}
	return p
}

func mustExist(t *testing.T, from *schema.Property, path string) {
	t.Helper()
	if find(from, path) == nil {
		t.Errorf("there is no property %s", path)
	}
}

func checkProperty(t *testing.T, at string, p *schema.Property) {
	if p.Type != schema.Any && p.Type.Kind() == value.AnyKind {
		t.Errorf("%s: there is no type %q", at, p.Type)
	}
	if !slices.Contains([]schema.Change{schema.Replace, schema.Update, schema.Resize, schema.Rebuild, schema.Ignore, schema.Forbid}, p.Change) {
		t.Errorf("%s: there is no change %q", at, p.Change)
	}
	if p.Fields != nil && p.Type != schema.Map || p.Items != nil && p.Type != schema.List && p.Type != schema.Map {
		t.Errorf("%s: a %s has no fields or items", at, p.Type)
	}
	for _, rule := range p.Constraints {
		if rule.Exists != "" && !slices.Contains(types.ExistsKinds(), rule.Exists) {
			t.Errorf("%s: there is no kind %q", at, rule.Exists)
		}
	}
	checkDefault(t, at, p)
	for _, choice := range p.Choices {
		if len(choice.Of) < 2 || !choice.AtLeastOne && !choice.AtMostOne {
			t.Errorf("%s: the choice of %v rules nothing out", at, choice.Of)
		}
		for _, path := range choice.Of {
			mustExist(t, p, path)
		}
	}
	if p.Items != nil {
		checkProperty(t, at+"[]", p.Items)
	}
	for name, field := range p.Fields {
		checkProperty(t, at+"."+name, field)
		checkPolicy(t, p, field.Policy)
		if slices.ContainsFunc(field.Was, func(old string) bool { return p.Fields[old] != nil }) {
			t.Errorf("%s: an old spelling of %s is also a property", at, name)
		}
	}
}

func checkDefault(t *testing.T, at string, p *schema.Property) {
	if p.Default.IsNull() {
		return
	}
	if p.Required || p.Type != schema.Any && p.Default.Kind() != p.Type.Kind() {
		t.Errorf("%s: the default %s does not go with the type, or with being required", at, p.Default)
	}
	alone := schema.Type{Properties: schema.Properties{"default": p}}
	for _, problem := range alone.Conform(value.Map(value.Entry{Key: "default", Value: p.Default})).Problems {
		t.Errorf("%s: %s", at, problem.Message)
	}
}

func checkPolicy(t *testing.T, owner *schema.Property, policy *schema.Policy) {
	if policy == nil {
		return
	}
	chooser := owner.Fields[policy.Property]
	if chooser == nil {
		t.Fatalf("there is no policy property %s", policy.Property)
	}
	for choice := range policy.Changes {
		if slices.ContainsFunc(chooser.Constraints, func(c constraint.Constraint) bool { return c.Check(value.String(choice)) != "" }) {
			t.Errorf("%s cannot be %s", policy.Property, choice)
		}
	}
}

func checkWaits(t *testing.T, typ *schema.Type) {
	for _, wait := range typ.WaitsFor {
		awaited := types.Registry().Type(wait.Type)
		if awaited == nil || len(wait.Mine) == 0 {
			t.Fatalf("the wait for %s is incomplete", wait.Type)
		}
		mustExist(t, asMap(typ), wait.Mine[0])
		if wait.Theirs != "" {
			mustExist(t, asMap(awaited), wait.Theirs)
		}
		// So far, a port is the only resource that a wait goes through.
		for _, path := range wait.Mine[1:] {
			mustExist(t, asMap(types.Registry().Type("OS::Neutron::Port")), path)
		}
	}
}

func checkFollows(t *testing.T, typ *schema.Type) {
	for _, rule := range typ.Follows {
		other := types.Registry().Type(rule.Type)
		if other == nil {
			t.Fatalf("there is no %s to follow", rule.Type)
		}
		for _, name := range rule.Attributes {
			if typ.Attribute(name) == nil {
				t.Errorf("there is no attribute %s", name)
			}
		}
		if rule.Mine != "" {
			mustExist(t, asMap(typ), rule.Mine)
		}
		for _, path := range append(strings.Fields(rule.Theirs), rule.Changes...) {
			mustExist(t, asMap(other), path)
		}
	}
}

func TestRulesOfCommonTypes(t *testing.T) {
	for _, c := range []struct{ typ, properties, want string }{
		{"OS::Neutron::RouterInterface", `{"router": "r", "subnet": "s"}`, ""},
		{"OS::Neutron::RouterInterface", `{"router_id": "r", "port_id": "p"}`, ""},
		{"OS::Neutron::RouterInterface", `{"subnet": "s"}`, "needs router"},
		{"OS::Neutron::RouterInterface", `{"router": "r"}`, "needs subnet or port"},
		{"OS::Neutron::RouterInterface", `{"router": "r", "subnet_id": "s", "port": "p"}`, "both subnet and port"},
		{"OS::Neutron::FloatingIP", `{"floating_network": "a", "floating_network_id": "a"}`, "two spellings"},
		{"OS::Neutron::Router", `{"distributed": false, "ha": true}`, ""},
		{"OS::Neutron::Router", `{"distributed": true, "ha": true}`, "both distributed and ha"},
		{"OS::Neutron::SecurityGroup", `{"rules": [{"direction": "in"}]}`, `rules[0].direction must be one of`},
		{"OS::Cinder::Volume", `{"snapshot_id": "s"}`, ""},
		{"OS::Cinder::Volume", `{"imageRef": "i"}`, "needs size"},
		{"OS::Cinder::Volume", `{"size": 0}`, "at least 1"},
		{"OS::Octavia::Pool", `{"protocol": "TCP", "lb_algorithm": "ROUND_ROBIN"}`, "needs listener or loadbalancer"},
		{"OS::Trove::Instance", `{"flavor": "f", "size": 1, "users": [{"name": "me", "password": "a+b", "databases": ["d"]}]}`, value.Mask},
		{"OS::Heat::HARestarter", `{"InstanceId": "i"}`, ""},
	} {
		properties, err := value.ParseJSON([]byte(c.properties))
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, problem := range types.Registry().Type(c.typ).Conform(properties).Problems {
			got += problem.Message
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s %s: got %q, want %q", c.typ, c.properties, got, c.want)
		}
	}
}
