package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/review"
	"github.com/stackc/stackc/runtime/state"
)

// A stack that is only named after its file may not be the one that the user means.

// templatePlace tells the template from every other of its name, or is empty if there is none.
func (t *target) templatePlace() string {
	if t.template == "" {
		return ""
	}
	// Without either, the place only matches less often.
	host, _ := os.Hostname()
	path, _ := filepath.Abs(t.template)
	return host + ":" + path
}

// checkMadeHere refuses to change a stack in a database by a file's name, which every
// stack.kdsl of a team shares, unless that very file made it.
func (t *target) checkMadeHere(stack *state.Stack) error {
	if !t.shared() || !t.namedAfterFile || stack.Len() == 0 || stack.MadeFrom() == t.templatePlace() {
		return nil
	}
	if stack.MadeFrom() == "" {
		return t.mayBeAnothers("does not say which file made it")
	}
	return t.mayBeAnothers(fmt.Sprintf("it was made from %q", stack.MadeFrom()))
}

func (t *target) mayBeAnothers(why string) error {
	return fmt.Errorf("%s has a stack %s, but %s, so it may be someone else's; "+
		"pass --stack %[2]s to change that one, or --stack with another name to make your own", t.store, t.name, why)
}

// checkNotRenamed refuses to start a stack that seems to be another in its store
// under a new name, as when the template was renamed or --stack was forgotten.
func (t *target) checkNotRenamed(ctx context.Context, g *graph.Graph) error {
	if !t.namedAfterFile {
		return nil
	}
	names, _ := t.store.Stacks(ctx) // opening the stack has reported any problem
	if slices.Contains(names, t.name) {
		return nil
	}
	types := typesByAddress(g)
	for _, name := range names {
		hasTemplate := slices.ContainsFunc(review.Extensions, func(extension string) bool {
			_, err := os.Stat(filepath.Join(filepath.Dir(t.template), name+extension))
			return err == nil
		})
		if hasTemplate {
			continue
		}
		other, err := state.Read(ctx, t.store, name, t.getenv(state.KeyVariable))
		if err != nil {
			continue
		}
		objects := other.Objects()
		total := len(objects)
		if alike := slices.DeleteFunc(objects, func(o state.Object) bool { return types[o.Address] != o.Type }); 2*len(alike) > total {
			return fmt.Errorf("this would start a new stack %s, but the stack %s has the same resources; "+
				"pass --stack %[2]s to go on with that one, or --stack %[1]s to make another", t.name, name)
		}
	}
	return nil
}

// checkNotNamesake is checkMadeHere for a path that has come to hold another
// template, as a CI runner's folder does.
func (t *target) checkNotNamesake(stack *state.Stack, g *graph.Graph) error {
	if !t.shared() || !t.namedAfterFile {
		return nil
	}
	types, objects := typesByAddress(g), stack.Objects()
	total := len(objects)
	strangers := slices.DeleteFunc(objects, func(o state.Object) bool {
		for group := range o.Address.Memberships() {
			if types[group] != "" { // a group may shrink
				return true
			}
		}
		return types[o.Address] == o.Type
	})
	if 2*len(strangers) > total {
		return t.mayBeAnothers(fmt.Sprintf("%s lacks most of its resources, such as %s", t.template, strangers[0].Address))
	}
	return nil
}

func typesByAddress(g *graph.Graph) map[graph.Address]string {
	types := map[graph.Address]string{}
	for _, node := range g.Nodes {
		types[node.Address] = node.TypeName
	}
	return types
}
