package docker

import (
	"github.com/distribution/reference"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
)

// Inspect is an eval.Inspection that finds values which no engine would take.
func Inspect(resources []*graph.Node) (found diag.List) {
	for _, n := range resources {
		s := &spec{}
		switch name := n.Inputs.Get("name"); {
		case isContainer(n.Type.Name):
			s = specOf(n.Type.Name, n.Inputs)
		case Drives(n.Type.Name) && !name.IsNull():
			if _, err := reference.ParseDockerRef(name.Text()); err != nil {
				s.refuse(name, badImageName)
			}
		}
		for _, m := range s.mistakes {
			at := n.Range
			if spans := m.in.Spans(); len(spans) > 0 && spans[0].Origin.Range.IsValid() && !m.in.HasSecret() {
				at = spans[0].Origin.Range
			}
			found.Errorf(diag.BadValue, at, "%s: %s", n.Address, m.message)
		}
	}
	return found
}
