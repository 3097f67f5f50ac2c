package adopt

import (
	"testing"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
)

func TestEveryPartOfAHiddenValueMustAgree(t *testing.T) {
	parsed := func(text string) value.Value {
		v, err := value.ParseJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	for _, c := range []struct {
		given, applied string
		agrees         bool
	}{
		{`["a", "b"]`, `{"p": ["a", "b"]}`, true},
		{`["a"]`, `{"p": ["a", "b"]}`, false},
		{`["b", "a"]`, `{"p": ["a", "b"]}`, false},
		{`[]`, `{"p": ["a"]}`, false},
		{`{"x": 1, "y": true}`, `{"p": {"y": true, "x": 1}}`, true},
		{`{"x": 1}`, `{"p": {"x": 1, "y": 2}}`, false},
		{`{"x": 2, "y": 1}`, `{"p": {"x": 1, "y": 2}}`, false},
		{`8`, `{"p": "8"}`, true},
		{`"a"`, `{"renamed": "a"}`, true},
		{`"a"`, `{"p": "b", "other": "a"}`, false},
		{`"debian"`, `{"p": "the id of debian"}`, true},
	} {
		written := value.Map().With("open", value.String("x")).With("p", parsed(c.given).Secret())
		if why := doubt(&graph.Node{}, written, parsed(c.applied), map[string]bool{"debian": true}); (why == "") != c.agrees {
			t.Errorf("%s against %s: %q", c.given, c.applied, why)
		}
	}
}
