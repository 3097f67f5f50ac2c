package state_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/state"
)

// connect returns one more client of the same store, as another process would be.
type connect func() state.Store

// testStore is what any Store must do.
func testStore(t *testing.T, newStore func(*testing.T) connect) {
	for name, test := range map[string]func(*testing.T, connect){
		"stacks are apart":             stacksAreApart,
		"one writer, any readers":      oneWriter,
		"writers wait their turn":      writersWait,
		"writes are grouped":           writesAreGrouped,
		"readers see whole writes":     readersSeeWholeWrites,
		"records are kept as they are": recordsAreKept,
		"records are checked":          recordsAreChecked,
		"secrets move and are rekeyed": secretsMove,
	} {
		t.Run(name, func(t *testing.T) { test(t, newStore(t)) })
	}
}

func stacksAreApart(t *testing.T, client connect) {
	store := client()
	if listed, err := store.Stacks(t.Context()); err != nil || len(listed) > 0 || read(t, store).Exists() {
		t.Fatalf("a new store has %q, %v", listed, err)
	}
	names := []string{"../up", "CON", "Demo", "a/b", "demo", `it's "%_\`, "é"}
	for i, name := range names {
		must(t, put(open(t, store, name, ""), i))
	}
	listed, err := client().Stacks(t.Context())
	must(t, err)
	if objects := read(t, client()).Objects(); !slices.Equal(listed, names) || len(objects) != 1 || objects[0].ID != "id4" {
		t.Errorf("the stacks are %q, and demo has %v", listed, objects)
	}
}

func oneWriter(t *testing.T, client connect) {
	store := client()
	first := open(t, store, "demo", "")
	must(t, put(first, 1))
	for _, second := range []state.Store{store, client()} {
		_, err := state.Open(t.Context(), second, "demo", "")
		if locked, ok := errors.AsType[*state.LockedError](err); !ok || locked.Since.IsZero() || !strings.Contains(locked.Holder, fmt.Sprint(os.Getpid())) {
			t.Errorf("a second writer got: %v", err)
		}
	}
	_, err := state.Open(t.Context(), state.Patient{Store: client(), Timeout: time.Millisecond, Waiting: func(*state.LockedError) {}}, "demo", "")
	mustFail(t, err, `gave up after 1ms: stack "demo" is locked by`)
	if len(read(t, client()).Objects()) != 1 {
		t.Error("a reader does not see the write")
	}
	must(t, first.Close())
	must(t, put(open(t, client(), "demo", ""), 3))
}

// The store is new, so the writers also race to set it up.
func writersWait(t *testing.T, client connect) {
	var writers sync.WaitGroup
	for range 4 {
		store := state.Patient{Store: client(), Timeout: 5 * time.Minute, Waiting: func(*state.LockedError) {}}
		writers.Go(func() {
			s, err := state.Open(t.Context(), store, "demo", "")
			if err == nil {
				// Two that overlapped would choose the same number.
				err = errors.Join(put(s, len(s.Objects())), s.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if objects := read(t, client()).Objects(); len(objects) != 4 {
		t.Errorf("4 writers left %d objects", len(objects))
	}
}

// heldStore is a store whose writes wait until release is closed.
type heldStore struct {
	state.Store
	release chan struct{}
}

type heldWriter struct {
	state.Writer
	release chan struct{}
}

func (s heldStore) Lock(ctx context.Context, stack string) (state.Writer, error) {
	w, err := s.Store.Lock(ctx, stack)
	return heldWriter{w, s.release}, err
}

func (w heldWriter) Write(changes state.Records) error {
	<-w.release
	return w.Writer.Write(changes)
}

// writesAreGrouped requires that all that is saved during one write goes in the next.
func writesAreGrouped(t *testing.T, client connect) {
	store := heldStore{client(), make(chan struct{})}
	s := open(t, store, "demo", "")
	var writers sync.WaitGroup
	for i := range 500 {
		writers.Go(func() { _ = put(s, i) })
	}
	for s.Len() < 500 && s.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	close(store.release)
	writers.Wait()
	must(t, s.Err())
	if again := read(t, client()); len(again.Objects()) != 500 || again.Serial() > 2 || again.Lineage() != s.Lineage() {
		t.Errorf("%d objects in %d writes", len(again.Objects()), again.Serial())
	}
}

func readersSeeWholeWrites(t *testing.T, client connect) {
	s, reader := open(t, client(), "demo", ""), client()
	for i := range 20 {
		written := make(chan error, 1)
		go func() { written <- put(s, i) }()
		if seen := read(t, reader); uint64(len(seen.Objects())) != seen.Serial() {
			t.Errorf("write %d shows %d objects", seen.Serial(), len(seen.Objects()))
		}
		must(t, <-written)
	}
}

func recordsAreKept(t *testing.T, client connect) {
	w, err := client().Lock(t.Context(), "demo")
	must(t, err)
	expect := func(want state.Records) {
		t.Helper()
		got, err := client().Read(t.Context(), "demo")
		must(t, err)
		if diff := cmp.Diff(want, got, cmp.Comparer(bytes.Equal)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	const odd = `join/a["'é\ <&>"]`
	large := bytes.Repeat([]byte{0, 0xff, '\\', '\n'}, 1<<16)
	must(t, w.Write(state.Records{"a": {1}, "b": {2}, odd: large}))
	must(t, w.Write(state.Records{"a": nil, "b": {3}, "never there": nil}))
	expect(state.Records{"b": {3}, odd: large})
	must(t, w.Replace(state.Records{"b": {4}, "c": {5}}))
	expect(state.Records{"b": {4}, "c": {5}})
	must(t, w.Close())
}

func recordsAreChecked(t *testing.T, client connect) {
	store := client()
	for i, changes := range []state.Records{{"header": nil}, {"object/t1": nil}, {"object/t1": []byte("12345678{}")}} {
		name := fmt.Sprint("demo", i)
		s := open(t, store, name, "")
		must(t, errors.Join(put(s, 1), s.Close()))
		w, err := store.Lock(t.Context(), name)
		must(t, err)
		must(t, errors.Join(w.Write(changes), w.Close()))
		if _, err := state.Read(t.Context(), store, name, ""); !errors.Is(err, state.ErrDamaged) {
			t.Errorf("after %q: %v", changes, err)
		}
	}
}

func secretsMove(t *testing.T, client connect) {
	var keys [3]string
	for i := range keys {
		keys[i], _ = state.GenerateKey()
	}
	origin := newFolder(t)
	must(t, open(t, origin, "demo", keys[0]).Save(func(e *state.Edit) {
		e.SetOutputs([]state.Output{{Name: "o", Value: value.String("swordfish").Secret()}})
	}))
	text, err := state.Export(t.Context(), origin, "demo")
	must(t, err)
	exported, err := state.ParseExport(text)
	must(t, err)
	must(t, exported.Import(t.Context(), client(), state.ImportOptions{SourceKey: keys[0], Key: keys[1]}))
	_, err = state.Rekey(t.Context(), client(), keys[1], keys[2])
	must(t, err)
	for _, old := range keys[:2] {
		_, err := state.Read(t.Context(), client(), "demo", old)
		mustFail(t, err, "is not the key")
	}
	s, err := state.Read(t.Context(), client(), "demo", keys[2])
	must(t, err)
	if got := s.Outputs()[0].Value.Text(); got != "swordfish" {
		t.Errorf("the secret is %q", got)
	}
}
