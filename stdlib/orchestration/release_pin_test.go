package orchestration

import (
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/value"
)

func TestWhatAPolicyWouldRefreshIsPinned(t *testing.T) {
	l := sound(t, `{
		"key": {"type": "OS::Nova::KeyPair"},
		"tie": {"type": "OS::Neutron::FloatingIPAssociation", "metadata": {"m": {"get_attr": ["vm", "name"]}}, "properties": {
			"port_id": {"get_attr": ["vm", "addresses", {"get_param": "net"}, 0, "port"]},
			"others": [{"get_attr": ["key", "private_key"]}, {"get_attr": ["key"]}, {"get_attr": ["token", "value"]}]}},
		"token": {"type": "OS::Heat::RandomString"},
		"vm": {"type": "OS::Nova::Server"}}`)
	keys := l.asking().Get("outputs").Get(pinName).Get("value").Keys()
	if len(keys) != 1 || !strings.Contains(keys[0], "addresses") {
		t.Fatalf("it asks for %q", keys)
	}
	pins := value.Map().With(keys[0], value.String("the-port"))
	sent := pinning(l.template, pins)
	if path := definitionOf(sent, "tie").Get("properties").Get("port_id").Get("get_param"); !value.Equal(path, value.Strings([]string{pinName, keys[0]})) {
		t.Errorf("it sends %s", sent.JSON())
	}
	// A later run must find the stack unchanged, and its waves in the same order.
	for _, shown := range []value.Value{l.template, l.template.With("parameters", value.Map()), l.asking(), sent} {
		if template, _ := unpinned(shown); !value.Equal(template, l.template) {
			t.Errorf("%s came back as %s", shown.JSON(), template.JSON())
		}
	}
	if _, found := unpinned(sent); !value.Equal(found, pins) {
		t.Errorf("the pins came back as %s", found.JSON())
	}
}
