package cloud_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/cloud"
	"github.com/stackc/stackc/stdlib/sim"
	"github.com/stackc/stackc/stdlib/types"
)

// TestEveryPropertyIsSentOrMarked gives each property and each field of one two
// values in turn. Unless the schema says that it is not sent, the requests of a
// create must differ. Whether the cloud takes them is the contract's concern.
func TestEveryPropertyIsSentOrMarked(t *testing.T) {
	for _, name := range types.Registry().Names() {
		typ := types.Registry().Type(name)
		// Package docker has the same test for the types that live outside the cloud.
		if typ.Role != schema.Deployed || typ.Standalone {
			continue
		}
		if typ.FoundBy == schema.InState {
			if cloud.New(cloud.Options{}).Generator(name) == nil {
				t.Errorf("%s has no generator", name)
			}
			continue
		}
		config := sim.Config{RateLimits: []sim.RateLimit{}}
		if strings.HasPrefix(name, "Rackspace::") {
			config.Dialect = sim.Rackspace
		}
		r, simulated := simRun(t, config)
		for _, id := range sampleIDs {
			r.ok(simulated.Provide("neutron.network", id))
			r.ok(simulated.Provide("neutron.subnet", id))
		}
		r.provideLinkEnds(simulated, name)
		properties := maps.Clone(typ.Properties)
		delete(properties, "save_private_key") // it decides what the state keeps
		if base := types.Registry().Type(typ.Extends); base != nil {
			maps.DeleteFunc(properties, func(name string, _ *schema.Property) bool { return base.Properties[name] != nil })
		}
		for path, pair := range variations(properties) {
			if sent := r.sentFor(simulated, typ, pair[0]); sent == r.sentFor(simulated, typ, pair[1]) {
				t.Errorf("%s of %s makes no difference to %s", path, name, sent)
			}
		}
	}
}

var sampleIDs = [2]string{"aaaaaaaa-0000-4000-8000-000000000000", "bbbbbbbb-0000-4000-8000-000000000000"}

func (r *run) sentFor(simulated *sim.Cloud, typ *schema.Type, given value.Value) string {
	// Enough for a create to get as far as its second request.
	inputs := parse(cmp.Or(map[string]string{
		subnetType:                     `{'network': '` + sampleIDs[0] + `', 'cidr': '10.1.0.0/24', 'ip_version': 4}`,
		portType:                       `{'network': '` + sampleIDs[0] + `'}`,
		"OS::Nova::KeyPair":            `{'public_key': 'given'}`,
		"OS::Nova::ServerGroup":        `{'policies': ['anti-affinity']}`,
		"OS::Cinder::Volume":           `{'size': 1}`,
		"OS::Cinder::VolumeAttachment": `{'instance_uuid': '` + sampleIDs[0] + `', 'volume_id': '` + sampleIDs[0] + `'}`,
	}[typ.Name], `{}`))
	// A floating IP needs a port to point at.
	if nics := given.Get("networks"); len(schema.Select(nics, "floating_ip")) > 0 {
		given = given.With("networks", value.List(nics.Items()[0].With("port", value.String(sampleIDs[0]))))
	}
	for key, v := range withRoutingSamples(typ.Name, given).All() {
		inputs = inputs.With(key, v)
	}
	d := r.driver(typ.Name)
	simulated.ClearRequests()
	object := driver.Object{Type: typ.Name, Name: "name", Inputs: inputs}
	if generator, ok := d.(driver.Generator); ok {
		object.Recorded, _ = generator.Generate(object)
	}
	seen, _ := d.Create(r.Context(), object)
	if seen.ID != "" {
		if finisher, ok := d.(driver.Finisher); ok {
			object.ID = seen.ID
			r.ok(finisher.Finish(r.Context(), object))
		}
	}
	requests := simulated.Requests()
	if seen.ID != "" {
		must(d.Delete(r.Context(), driver.Object{ID: seen.ID}))
	}
	var sent strings.Builder
	for _, request := range requests {
		if request.Method != http.MethodGet {
			// The name of a server's own port would differ whatever else was sent.
			sent.Write(regexp.MustCompile(`-port-\w+`).ReplaceAll(request.Body, nil))
			if request.Service == sim.ObjectStore { // which takes properties as headers
				_ = request.Header.Write(&sent)
			}
			for _, id := range sampleIDs {
				if strings.Contains(request.Path, id) {
					sent.WriteString(id)
				}
			}
		}
	}
	// A new id would make any two creates differ.
	return strings.ReplaceAll(sent.String(), `_id":"`+seen.ID+`"`, "")
}

// variations returns, by path, two maps that differ only at that path.
func variations(properties schema.Properties) map[string][2]value.Value {
	all := map[string][2]value.Value{}
	for name, property := range properties {
		if property.Unsent || property.Change == schema.Ignore {
			continue
		}
		for path, pair := range samples(property) {
			all[name+path] = [2]value.Value{value.Map(value.Entry{Key: name, Value: pair[0]}), value.Map(value.Entry{Key: name, Value: pair[1]})}
		}
	}
	return all
}

func samples(p *schema.Property) map[string][2]value.Value {
	all := map[string][2]value.Value{}
	switch {
	case p.Fields != nil:
		for path, pair := range variations(p.Fields) {
			all["."+path] = pair
		}
	case p.Type == schema.List:
		for path, pair := range samples(p.Items) {
			all[path] = [2]value.Value{value.List(pair[0]), value.List(pair[1])}
		}
	default:
		all[""] = [2]value.Value{sample(p.Type, 0), sample(p.Type, 1)}
	}
	return all
}

func sample(t schema.DataType, i int) value.Value {
	switch t {
	case schema.Bool:
		return value.Bool(i == 0)
	case schema.Integer, schema.Number:
		return value.Int(int64(i + 1))
	case schema.Map:
		return parse(fmt.Sprintf(`{'key': 'value %d'}`, i))
	}
	return value.String(sampleIDs[i])
}
