package cloud_test

import (
	"cmp"
	"fmt"
	"net/http"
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
		if typ.Role != schema.Deployed {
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
		}
		for path, pair := range variations(typ.Properties) {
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
		subnetType: `{'network': '` + sampleIDs[0] + `', 'cidr': '10.1.0.0/24', 'ip_version': 4}`,
		portType:   `{'network': '` + sampleIDs[0] + `'}`,
	}[typ.Name], `{}`))
	for key, v := range given.All() {
		inputs = inputs.With(key, v)
	}
	d := r.driver(typ.Name)
	simulated.ClearRequests()
	if seen, _ := d.Create(r.Context(), driver.Object{Type: typ.Name, Name: "name", Inputs: inputs}); seen.ID != "" {
		must(d.Delete(r.Context(), driver.Object{ID: seen.ID}))
	}
	var sent strings.Builder
	for _, request := range simulated.Requests() {
		if request.Method != http.MethodGet {
			sent.Write(request.Body)
		}
	}
	return sent.String()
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
