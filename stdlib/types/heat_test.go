package types_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib/types"
)

type heatType struct {
	Properties   map[string]heatProperty
	Attributes   map[string]struct{ Type string }
	AnyAttribute bool `json:"any_attribute"`
}

type heatProperty struct {
	Type     string
	Required bool
	Schema   map[string]heatProperty
	Items    *heatProperty
}

var heatDataTypes = map[string]schema.DataType{
	"String": schema.String, "Integer": schema.Integer, "Number": schema.Number,
	"Boolean": schema.Bool, "List": schema.List, "Map": schema.Map,
}

// deliberate lists the places where a schema departs from Heat, with the reason.
var deliberate = map[string]string{
	"OS::Heat::ResourceGroup":                           "it is the language's group",
	"OS::Heat::Value.value":                             "null is a value in Heat, but means not set here",
	"OS::Nova::Server.ready_when_console":               "it is for KDSL",
	"OS::Heat::Value attribute show":                    "there is no object to show",
	"OS::Heat::None attribute show":                     "it is null, like every other",
	"OS::Neutron::Net attribute admin_state_up":         misdeclared,
	"OS::Neutron::Port attribute admin_state_up":        misdeclared,
	"OS::Neutron::Port attribute dns_assignment":        misdeclared,
	"OS::Neutron::Router attribute admin_state_up":      misdeclared,
	"OS::Neutron::Subnet attribute enable_dhcp":         misdeclared,
	"OS::Neutron::Subnet attribute ip_version":          misdeclared,
	"OS::Glance::Image attribute name":                  forLookup,
	"OS::Nova::Flavor attribute disk":                   forLookup,
	"OS::Nova::Flavor attribute name":                   forLookup,
	"OS::Nova::Flavor attribute ram":                    forLookup,
	"OS::Nova::Flavor attribute vcpus":                  forLookup,
	"OS::Heat::AutoScalingGroup attribute outputs":      perMember,
	"OS::Heat::AutoScalingGroup attribute outputs_list": perMember,
}

const (
	misdeclared = "Heat passes on Neutron's value, which is not of the type that Heat declares"
	forLookup   = "it is for a lookup, which Heat lacks"
	perMember   = "a path after it applies to each member, not to the collection"
)

func TestSchemasAgreeWithHeat(t *testing.T) {
	data, err := os.ReadFile(shared.Path(t, "oracle/heat-types.json"))
	if err != nil {
		t.Fatal(err)
	}
	var heat map[string]heatType
	if err := json.Unmarshal(data, &heat); err != nil || len(heat) == 0 {
		t.Fatalf("read %d types: %v", len(heat), err)
	}
	found := differences{}
	for name, theirs := range heat {
		found.compareType(name, types.Registry().Type(name), theirs)
	}
	for at, what := range found {
		if deliberate[at] == "" {
			t.Errorf("%s: %s", at, what)
		}
	}
	for at := range deliberate {
		if found[at] == "" {
			t.Errorf("%s is listed as a difference, but agrees", at)
		}
	}
}

// differences says what differs at each place.
type differences map[string]string

func (d differences) compareType(name string, ours *schema.Type, theirs heatType) {
	if ours == nil {
		d[name] = "there is no schema"
		return
	}
	d.compareFields(name, ours.Properties, theirs.Properties)
	if ours.AnyAttribute != theirs.AnyAttribute {
		d[name+" any_attribute"] = "it differs"
	}
	for attribute, want := range theirs.Attributes {
		switch got := ours.Attribute(attribute); {
		case got == nil:
			d[name+" attribute "+attribute] = "it is missing"
		case want.Type != "" && got.Type != heatDataTypes[want.Type]:
			d[name+" attribute "+attribute] = "Heat's type is " + want.Type
		}
	}
	for attribute := range ours.Attributes {
		if _, ok := theirs.Attributes[attribute]; !ok && attribute != schema.ID {
			d[name+" attribute "+attribute] = "Heat does not have it"
		}
	}
}

func (d differences) compareFields(at string, ours schema.Properties, theirs map[string]heatProperty) {
	for name := range theirs {
		if _, p := ours.Find(name); p == nil {
			d[at+"."+name] = "it is missing"
		}
	}
	for name, p := range ours {
		spellings := append([]string{name}, p.Was...)
		if p.Required != slices.ContainsFunc(spellings, func(s string) bool { return theirs[s].Required }) {
			d[at+"."+name] = "only one side requires it"
		}
		for _, spelling := range spellings {
			if want, ok := theirs[spelling]; ok {
				d.compareProperty(at+"."+spelling, p, want)
			} else {
				d[at+"."+spelling] = "Heat does not have it"
			}
		}
	}
}

func (d differences) compareProperty(at string, ours *schema.Property, theirs heatProperty) {
	if ours.Type != heatDataTypes[theirs.Type] {
		d[at] = "Heat's type is " + theirs.Type
	}
	d.compareFields(at, ours.Fields, theirs.Schema)
	switch {
	case theirs.Items != nil && ours.Items != nil:
		d.compareProperty(at+"[]", ours.Items, *theirs.Items)
	case theirs.Items != nil && theirs.Items.Type != "Any":
		d[at+"[]"] = "it is missing"
	}
}
