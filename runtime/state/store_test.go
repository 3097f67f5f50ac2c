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
	"sync"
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

// testStore is what any Store must do.
func testStore(t *testing.T, newStore func(*testing.T) state.Store) {
	t.Run("stacks are apart", func(t *testing.T) {
		store := newStore(t)
		names := []string{"../up", "CON", "Demo", "a/b", "demo", "é"}
		for i, name := range names {
			must(t, put(open(t, store, name, ""), i))
		}
		listed, err := store.Stacks(t.Context())
		must(t, err)
		if objects := read(t, store).Objects(); !slices.Equal(listed, names) || len(objects) != 1 || objects[0].ID != "id4" {
			t.Errorf("the stacks are %q, and demo has %v", listed, objects)
		}
	})
	t.Run("one writer, any readers", func(t *testing.T) {
		store := newStore(t)
		first, racer := open(t, store, "demo", ""), open(t, store, "demo", "")
		must(t, put(first, 1))
		mustFail(t, put(racer, 2), "is locked by")
		_, err := state.Open(t.Context(), store, "demo", "")
		if locked, ok := errors.AsType[*state.LockedError](err); !ok || locked.Since.IsZero() || !strings.Contains(locked.Holder, fmt.Sprint(os.Getpid())) {
			t.Errorf("a second writer got: %v", err)
		}
		if len(read(t, store).Objects()) != 1 {
			t.Error("a reader does not see the write")
		}
		must(t, first.Close())
		must(t, put(open(t, store, "demo", ""), 3))
	})
	t.Run("a late first write loses nothing", func(t *testing.T) {
		store := newStore(t)
		first, racer := open(t, store, "demo", ""), open(t, store, "demo", "")
		must(t, errors.Join(put(first, 1), first.Close()))
		mustFail(t, put(racer, 2), "another run created")
	})
	t.Run("writes are grouped", func(t *testing.T) {
		store := newStore(t)
		s := open(t, store, "demo", "")
		var writers sync.WaitGroup
		for i := range 500 {
			writers.Go(func() { _ = put(s, i) })
		}
		writers.Wait()
		must(t, s.Err())
		if again := read(t, store); len(again.Objects()) != 500 || again.Serial() > 250 || again.Lineage() != s.Lineage() {
			t.Errorf("%d objects in %d writes", len(again.Objects()), again.Serial())
		}
	})
	t.Run("records are checked", func(t *testing.T) {
		for _, changes := range []state.Records{{"header": nil}, {"object/t1": nil}, {"object/t1": []byte("12345678{}")}} {
			store := newStore(t)
			s := open(t, store, "demo", "")
			must(t, errors.Join(put(s, 1), s.Close()))
			w, err := store.Lock(t.Context(), "demo")
			must(t, err)
			must(t, errors.Join(w.Write(changes), w.Close()))
			if _, err := state.Read(t.Context(), store, "demo", ""); !errors.Is(err, state.ErrDamaged) {
				t.Errorf("after %q: %v", changes, err)
			}
		}
	})
}

func TestFolder(t *testing.T) {
	testStore(t, func(t *testing.T) state.Store { return newFolder(t) })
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
