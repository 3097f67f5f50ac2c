//go:build postgres

package state_test

import (
	"testing"

	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/state/postgres"
	"github.com/stackc/stackc/runtime/state/postgres/pgtest"
)

func TestPostgres(t *testing.T) {
	server := pgtest.Start(t)
	testStore(t, func(t *testing.T) connect {
		url := server.URL(server.NewDatabase(t))
		return func() state.Store {
			store, err := postgres.New(url)
			must(t, err)
			t.Cleanup(store.Close)
			return store
		}
	})
}
