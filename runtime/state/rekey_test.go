package state_test

import (
	"errors"
	"fmt"
	"testing"

	"filippo.io/age"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/runtime/state"
)

func TestRekeySurvivesACrashAtEveryWrite(t *testing.T) {
	identity := func() string {
		key, _ := age.GenerateX25519Identity()
		return key.String()
	}
	// An empty key is the store's own.
	for i, keys := range [][2]string{{"", identity()}, {identity(), ""}, {identity(), identity()}, {"", ""}} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			sealed := &chaos.Store{}
			for _, name := range []string{"a", "b"} {
				stack, err := state.Open(t.Context(), sealed, name, keys[0])
				if err == nil {
					err = stack.Save(func(e *state.Edit) { e.SetOutputs([]state.Output{{Name: "o", Value: value.String(name).Secret()}}) })
				}
				if err != nil {
					t.Fatal(err)
				}
			}
			// There are five writes, and the second try crashes too.
			for crashes := range 6 * 6 {
				rekeyThroughCrashes(t, sealed.Backup(), keys[0], keys[1], crashes/6, crashes%6)
			}
		})
	}
}

func rekeyThroughCrashes(t *testing.T, store *chaos.Store, oldKey, newKey string, writesBefore ...int) {
	opens := func(key string) (count int) {
		for _, name := range []string{"a", "b"} {
			if stack, err := state.Read(t.Context(), store, name, key); err == nil && stack.Outputs()[0].Value.Text() == name {
				count++
			}
		}
		return count
	}
	for _, writes := range writesBefore {
		store.Fault = func() (bool, error) {
			if writes--; writes < 0 {
				return false, errors.New("killed")
			}
			return true, nil
		}
		_, _ = state.Rekey(t.Context(), store, oldKey, newKey) // it may get to the end
		if opens(oldKey) < 2 && opens(newKey) < 2 {
			t.Fatalf("after crashes at %v, neither key opens both stacks", writesBefore)
		}
	}
	store.Fault = nil
	if _, err := state.Rekey(t.Context(), store, oldKey, newKey); err != nil || opens(newKey) < 2 || oldKey != newKey && opens(oldKey) > 0 {
		t.Fatalf("after crashes at %v and then %v, the new key opens %d and the old %d", writesBefore, err, opens(newKey), opens(oldKey))
	}
}
