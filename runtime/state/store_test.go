package state_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustFail(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("want an error with %q, got: %v", part, err)
	}
}

func newFolder(t *testing.T) state.Folder {
	return state.Folder(filepath.Join(t.TempDir(), state.DefaultFolder))
}

func open(t *testing.T, store state.Store, name, key string) *state.Stack {
	t.Helper()
	s, err := state.Open(t.Context(), store, name, key)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func read(t *testing.T, store state.Store) *state.Stack {
	t.Helper()
	s, err := state.Read(t.Context(), store, "demo", "")
	must(t, err)
	return s
}

func put(s *state.Stack, i int) error {
	return s.Save(func(e *state.Edit) {
		e.Put(state.Object{Marker: driver.Marker{Token: fmt.Sprint("t", i)}, Phase: state.Current, ID: fmt.Sprint("id", i)})
	})
}

// files returns the content of each file in a folder.
func files(t *testing.T, folder state.Folder) map[string][]byte {
	t.Helper()
	entries, _ := os.ReadDir(string(folder))
	all := map[string][]byte{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(string(folder), entry.Name()))
		must(t, err)
		all[entry.Name()] = data
	}
	return all
}

func TestFolder(t *testing.T) {
	testStore(t, func(t *testing.T) connect {
		folder := newFolder(t)
		return func() state.Store { return folder }
	})
}

func TestFolderLocksANewStackByItsFirstWrite(t *testing.T) {
	folder := newFolder(t)
	first, racer, late := open(t, folder, "demo", ""), open(t, folder, "demo", ""), open(t, folder, "demo", "")
	must(t, put(first, 1))
	mustFail(t, put(racer, 2), "is locked by")
	must(t, first.Close())
	mustFail(t, put(late, 3), "another run created")
}

func TestFolderIsUntouchedUntilSomethingChanges(t *testing.T) {
	folder := newFolder(t)
	must(t, open(t, folder, "demo", "").Close())
	if _, err := os.Stat(string(folder)); read(t, folder).Exists() || err == nil {
		t.Fatal("the folder was made")
	}
	var before map[string][]byte
	for range 2 {
		before = files(t, folder)
		s := open(t, folder, "demo", "")
		must(t, errors.Join(put(s, 1), s.Close()))
	}
	if !maps.EqualFunc(before, files(t, folder), bytes.Equal) || string(before[".gitignore"]) != "*\n" || before["key"] != nil {
		t.Errorf("the files are %v", slices.Sorted(maps.Keys(before)))
	}
}

func TestDamageIsNeverMissed(t *testing.T) {
	folder := newFolder(t)
	s := open(t, folder, "demo", "")
	for i := range 40 {
		must(t, put(s, i))
	}
	must(t, s.Close())
	paths, _ := filepath.Glob(filepath.Join(string(folder), "*.db"))
	sound, err := os.ReadFile(paths[0])
	must(t, err)
	// A damaged page can stay mapped, so each case has a file of its own.
	try := func(what string, data []byte) (refused bool) {
		must(t, errors.Join(os.Remove(paths[0]), os.WriteFile(paths[0], data, 0o600)))
		s, err := state.Read(t.Context(), folder, "demo", "")
		if err != nil && !errors.Is(err, state.ErrDamaged) || err == nil && len(s.Objects()) != 40 {
			t.Errorf("%s gives: %v", what, err)
		}
		return err != nil
	}
	for _, size := range []int{0, 100, 8192, 16384} {
		if !try(fmt.Sprint("a size of ", size), sound[:size]) {
			t.Errorf("a size of %d passes", size)
		}
	}
	refusals := 0
	// The start of each page says how to read it. The rest is sampled.
	for i := range min(len(sound), 12*4096) {
		if i%4096 < 80 || i%199 == 0 {
			flipped := bytes.Clone(sound)
			if flipped[i] ^= 1 << (i / 4096 % 8); try(fmt.Sprint("a flip at ", i), flipped) {
				refusals++
			}
		}
	}
	if refusals < 100 {
		t.Errorf("only %d flips mattered", refusals)
	}
}

func TestBadNames(t *testing.T) {
	for _, name := range []string{"", " ", "a\nb", "\xff", strings.Repeat("a", 101), strings.Repeat("é", 17)} {
		_, err := state.Open(t.Context(), newFolder(t), name, "")
		mustFail(t, err, "--stack")
	}
}
