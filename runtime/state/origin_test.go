package state_test

import (
	"testing"

	"github.com/stackc/stackc/runtime/state"
)

// Neither of these changes the serial.
func TestCommitRefusesAfterARekeyOrAnImport(t *testing.T) {
	const old, next = "the first passphrase", "the second passphrase"
	for name, meddle := range map[string]func(state.Folder){
		"rekey": func(folder state.Folder) {
			_, err := state.Rekey(t.Context(), folder, old, next)
			must(t, err)
		},
		"import": func(folder state.Folder) {
			other := newFolder(t)
			writeSample(t, other, next)
			text, err := state.Export(t.Context(), other, "demo")
			must(t, err)
			exported, err := state.ParseExport(text)
			must(t, err)
			must(t, exported.Import(t.Context(), folder, state.ImportOptions{Key: next, Force: true}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			folder := newFolder(t)
			writeSample(t, folder, old)
			s, err := state.Read(t.Context(), folder, "demo", old)
			must(t, err)
			s.Draft(func(e *state.Edit) { e.SetOrigin(state.Origin{ID: "1"}) })
			meddle(folder)
			mustFail(t, s.Commit(t.Context()), "has changed meanwhile")
			s, err = state.Read(t.Context(), folder, "demo", next)
			must(t, err)
			checkSample(t, s)
		})
	}
}
