package adopt

import (
	"encoding/json"
	"errors"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/port"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// NoteExtension follows a stack's name in the name of its Note.
const NoteExtension = ".adopted"

// Note lies beside an adopted template and goes into version control with it, as the
// state does not. It tells a checkout that the stack exists even while no object has a
// marker, and a recovery what only Heat knew. Every release must read what an earlier one wrote.
type Note struct {
	About     string `json:"about"`
	HeatStack string `json:"heat_stack"`
	Project   string `json:"project"`
	Region    string `json:"region"`
	// Name and Nested are those of the state.Origin.
	Name   string                              `json:"name,omitempty"`
	Nested map[graph.Address]state.NestedStack `json:"nested,omitempty"`
}

// Note returns the file of the Note for the stack that stackc knows by name.
func (l *Live) Note(name string, target driver.Target) port.File {
	text, _ := json.MarshalIndent(Note{ // strings always encode
		About:     "Keep this beside the template. It stops a deploy that lacks the state from building a second copy.",
		HeatStack: l.ID, Project: target.ProjectID, Region: target.Region, Name: l.Name, Nested: l.origin().Nested,
	}, "", "  ")
	return port.File{Path: name + NoteExtension, Data: append(text, '\n')}
}

// ParseNote reads the file of a Note.
func ParseNote(text string) (note Note, _ error) {
	if json.Unmarshal([]byte(text), &note) != nil || note.HeatStack == "" {
		return note, errors.New("it is not as stackc adopt wrote it; restore it")
	}
	return note, nil
}

// Origin returns that of the noted stack, once it has been released.
func (n Note) Origin() state.Origin {
	return state.Origin{Name: n.Name, ID: n.HeatStack, Nested: n.Nested, Released: true}
}

// IsTwin reports whether deploying a stack that has no objects would build the noted one again.
func (n Note) IsTwin(stack *state.Stack, target driver.Target) bool {
	return n.HeatStack != "" && stack.Lineage() != n.HeatStack && target.ProjectID == n.Project && target.Region == n.Region
}
