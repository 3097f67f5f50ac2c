package state_test

import (
	"testing"

	"github.com/stackc/stackc/runtime/state"
)

func TestImportRefusesADivergedCopyThatIsAhead(t *testing.T) {
	a, b := newFolder(t), newFolder(t)
	add := func(folder state.Folder, objects ...int) {
		s := open(t, folder, "demo", "")
		for _, i := range objects {
			must(t, put(s, i))
		}
		must(t, s.Close())
	}
	move := func() error {
		text, err := state.Export(t.Context(), a, "demo")
		must(t, err)
		x, err := state.ParseExport(text)
		must(t, err)
		return x.Import(t.Context(), b, state.ImportOptions{})
	}
	tokens := func() (all []string) {
		for _, o := range read(t, b).Objects() {
			all = append(all, o.Token())
		}
		return all
	}
	add(a, 1)
	must(t, move())
	add(b, 2)
	add(a, 3, 4)
	before := tokens()
	if move() == nil {
		t.Errorf("imported without --force: had %v, now %v", before, tokens())
	}
}
