package cli

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/sim"
	"github.com/stackc/stackc/stdlib/simulation"
)

// The values that were made up for Heat's check suit a param's type and
// constraints, but not a cloud. These rules know no template by name.

const (
	madeUpAddress = "10.0.0.10"
	anyID         = "5f0c1d1e-7a55-4c0b-9d56-3b1f6f0e2a41"
	publicKey     = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
)

var (
	publicKeyName   = regexp.MustCompile(`pub(lic)?_?key$`)
	serverGroupName = regexp.MustCompile(`(server|affinity)_group(_id)?$`)
)

// sensibleParams reads the values that Heat was given, and mends them.
func sensibleParams(path string) (map[string]value.Value, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	resolved, err := value.ParseJSON(data)
	params := map[string]value.Value{}
	for i, name := range resolved.Get("generated_parameters").Items() {
		params[name.Text()] = sensible(name.Text(), resolved.Get("parameters").Get(name.Text()), i)
	}
	for name, v := range resolved.Get("parameters").All() {
		// An environment file may say PUT YOUR KEY HERE.
		if publicKeyName.MatchString(name) && v.Kind() == value.StringKind && v.Text() != "" && !strings.HasPrefix(v.Text(), "ssh-") {
			params[name] = value.String(publicKey)
		}
	}
	return params, err
}

func sensible(name string, v value.Value, nth int) value.Value {
	is := func(text string) bool { return value.Equal(v, value.String(text)) }
	switch {
	case name == "index":
		return value.Int(0)
	case strings.HasSuffix(name, "timeout"):
		return value.Int(600) // a made-up number is too few seconds on a busy machine
	case is(strings.Repeat("0", len(anyID))), is(name) && serverGroupName.MatchString(name):
		return value.String(anyID)
	case is(name) && strings.HasSuffix(name, "_mac"):
		return value.String(fmt.Sprintf("fa:16:3e:00:00:%02x", nth))
	case is(madeUpAddress) && strings.Contains(name, "gateway"):
		return value.String("10.0.0.1")
	case is(madeUpAddress) && strings.HasSuffix(name, "_end"):
		return value.String("10.0.0.250")
	case is(madeUpAddress):
		return value.String(fmt.Sprint("10.0.0.", 100+nth))
	}
	return v
}

// provideFixtures gives the cloud what the template expects of it.
func (p *publicTemplate) provideFixtures(cloud *sim.Cloud) error {
	if p.graph == nil {
		return nil
	}
	return simulation.ProvideTo(cloud, p.graph)
}
