package show

import (
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/state"
)

func TestOutputsFoldBetweenItemsOnlyOnATerminal(t *testing.T) {
	list, err := value.ParseJSON([]byte(`["10.0.0.1", "10.0.0.2", "a, \", and more than a line holds", 4, 5]`))
	if err != nil {
		t.Fatal(err)
	}
	outputs := []state.Output{{Name: "ips", Value: list}, {Name: "é", Value: value.Int(1)}}
	var screen, pipe strings.Builder
	Console{Writer: &screen, Size: func() (int, int) { return 29, 24 }}.Outputs(outputs, false)
	Console{Writer: &pipe}.Outputs(outputs, false)
	if want := `ips = ["10.0.0.1","10.0.0.2",
       "a, \", and more than a line holds",
       4,5]
é   = 1
`; screen.String() != want {
		t.Errorf("a terminal gets:\n%s", &screen)
	}
	if want := "ips = " + string(list.JSON()) + "\né   = 1\n"; pipe.String() != want {
		t.Errorf("a pipe gets:\n%s", &pipe)
	}
}
