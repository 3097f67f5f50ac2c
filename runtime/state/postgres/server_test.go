//go:build postgres

package postgres

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/state/postgres/pgtest"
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

func client(t *testing.T, url string) *Store {
	t.Helper()
	store, err := New(url)
	must(t, err)
	t.Cleanup(store.Close)
	return store
}

// lock waits for the stack demo.
func lock(t *testing.T, store *Store) state.Writer {
	t.Helper()
	w, err := state.Patient{Store: store, Timeout: 2 * time.Minute, Waiting: func(*state.LockedError) {}}.Lock(t.Context(), "demo")
	must(t, err)
	return w
}

// awaitLoss returns why a lock has ended.
func awaitLoss(t *testing.T, w state.Writer) error {
	t.Helper()
	lost := make(chan error, 1)
	w.(state.Revocable).OnLoss(func(why error) { lost <- why })
	select {
	case why := <-lost:
		return why
	case <-time.After(2 * time.Minute):
		t.Fatal("the holder has not noticed")
		return nil
	}
}

type database struct {
	*pgtest.Server
	name, url string
}

func TestPostgresServer(t *testing.T) {
	server := pgtest.Start(t)
	for name, test := range map[string]func(*testing.T, database){
		"a silent network ends the lock on both sides": silentNetwork,
		"an idle holder renews its lease":              idleHolder,
		"a holder that was thrown out cannot write":    thrownOut,
		"a holder that has slept asks again":           sleptHolder,
		"users need only the documented rights":        rights,
		"layout 1 still serves":                        firstLayout,
		"a later layout is refused":                    laterLayout,
		"a database's defaults are overruled":          unsafeDefaults,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			name := server.NewDatabase(t)
			test(t, database{server, name, server.URL(name)})
		})
	}
}

// shorten gives a store that holds a lock another lease. Until then a slow machine cannot make it miss one.
func shorten(t *testing.T, store *Store, lease time.Duration) {
	store.mu.Lock()
	defer store.mu.Unlock()
	store.recall()
	store.lease, store.prepared = lease, false
	must(t, store.prepareForLocks(t.Context()))
}

func silentNetwork(t *testing.T, db database) {
	network := db.Relay(t, 0)
	holder := client(t, network.URL(db.name))
	w := lock(t, holder)
	shorten(t, holder, 18*time.Second)
	network.Cut()
	mustFail(t, awaitLoss(t, w), "did not answer in time")
	mustFail(t, w.Write(state.Records{"a": {1}}), "the connection was lost")
	lock(t, client(t, db.url))
}

func idleHolder(t *testing.T, db database) {
	network := db.Relay(t, 0)
	holder := client(t, network.URL(db.name))
	w := lock(t, holder)
	shorten(t, holder, 18*time.Second)
	network.Trips()
	for renewals := 0; renewals < 2 && holder.alive.Err() == nil; renewals += network.Trips() {
		time.Sleep(10 * time.Millisecond)
	}
	must(t, w.Write(state.Records{"a": {1}}))
}

const terminate = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'stackc' AND datname = current_database()`

func thrownOut(t *testing.T, db database) {
	w := lock(t, client(t, db.url))
	db.Exec(t, db.name, terminate)
	mustFail(t, awaitLoss(t, w), "the connection was lost")
	next := client(t, db.url)
	must(t, lock(t, next).Write(state.Records{"a": {2}}))
	mustFail(t, w.Write(state.Records{"a": {1}}), "the connection was lost")
	if records, err := next.Read(t.Context(), "demo"); err != nil || records["a"][0] != 2 {
		t.Errorf("got %v, %v", records, err)
	}
}

func sleptHolder(t *testing.T, db database) {
	holder := client(t, db.url)
	w := lock(t, holder).(state.Revocable)
	sleep := func() { // it hears nothing from then on
		holder.recall()
		holder.renewed.Store(new(time.Now().Add(-defaultLease)))
	}
	sleep()
	must(t, w.Confirm())
	sleep()
	db.Exec(t, db.name, terminate)
	lock(t, client(t, db.url))
	mustFail(t, w.Confirm(), "the connection was lost")
}

func rights(t *testing.T, db database) {
	user := "user_" + db.name
	db.Exec(t, db.name, "CREATE USER "+user+" PASSWORD '"+pgtest.Password+"'")
	url := strings.Replace(db.url, pgtest.User, user, 1)
	store := client(t, url)
	_, err := store.Lock(t.Context(), "demo")
	mustFail(t, err, "may not create them")

	w := lock(t, client(t, db.url))
	must(t, errors.Join(w.Write(state.Records{"a": {1}}), w.Close()))
	_, err = store.Stacks(t.Context())
	mustFail(t, err, "needs USAGE")

	db.Exec(t, db.name, "GRANT USAGE ON SCHEMA stackc TO "+user+"; GRANT SELECT ON ALL TABLES IN SCHEMA stackc TO "+user)
	if records, err := store.Read(t.Context(), "demo"); err != nil || len(records) != 1 {
		t.Errorf("a reader got %v, %v", records, err)
	}
	_, err = store.Lock(t.Context(), "demo")
	mustFail(t, err, "INSERT, UPDATE and DELETE")

	db.Exec(t, db.name, "GRANT INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA stackc TO "+user)
	must(t, lock(t, client(t, url)).Replace(state.Records{"b": {1}}))
}

func firstLayout(t *testing.T, db database) {
	dump, err := os.ReadFile("testdata/layout1.sql")
	must(t, err)
	db.Exec(t, db.name, string(dump))
	stack, err := state.Open(t.Context(), client(t, db.url), "demo", "")
	must(t, err)
	if o, _ := stack.Object("t1"); o.ID != "id1" {
		t.Errorf("the object is %+v", o)
	}
	other := client(t, db.url)
	_, err = other.Lock(t.Context(), "demo")
	mustFail(t, err, state.ThisProcess())
	must(t, stack.Save(func(e *state.Edit) { e.Remove("t1") }))
	if stack, err = state.Read(t.Context(), other, "demo", ""); err != nil || len(stack.Objects()) > 0 {
		t.Errorf("the removal was not stored: %v", err)
	}
}

func laterLayout(t *testing.T, db database) {
	must(t, lock(t, client(t, db.url)).Close())
	db.Exec(t, db.name, "INSERT INTO stackc.layout VALUES (2)")
	store := client(t, db.url)
	_, err := store.Read(t.Context(), "demo")
	mustFail(t, err, "upgrade stackc")
	_, err = store.Lock(t.Context(), "demo")
	mustFail(t, err, "upgrade stackc")
}

func unsafeDefaults(t *testing.T, db database) {
	db.Exec(t, db.name, "ALTER DATABASE "+db.name+" SET synchronous_commit = off")
	store := client(t, db.url)
	lock(t, store)
	store.mu.Lock()
	defer store.mu.Unlock()
	found, err := store.run(t.Context(), time.Minute, sql(`SELECT current_setting('synchronous_commit'), current_setting('idle_session_timeout')`))
	must(t, err)
	if string(found[0][0]) != "on" || string(found[0][1]) != "1min" {
		t.Errorf("the settings are %q", found[0])
	}
}
