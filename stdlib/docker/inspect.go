package docker

import (
	"github.com/distribution/reference"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
)

// A delete reads these properties from the record, where a secret is masked.
const (
	graceProperty = "destroy_grace_seconds"
	keepProperty  = "keep_locally"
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
		for _, name := range []string{graceProperty, keepProperty} {
			if v := n.Inputs.Get(name); Drives(n.Type.Name) && v.HasSecret() {
				s.mistakes = append(s.mistakes, mistake{v, name + " cannot be secret, since destroy reads it from the state; put public(...) around it"})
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
