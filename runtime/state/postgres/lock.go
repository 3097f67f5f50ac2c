package postgres

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/stackc/stackc/runtime/state"
)

// lockID returns the advisory lock of a stack. Every release must use the same.
func lockID(stack string) string {
	sum := sha256.Sum256([]byte("stackc " + stack))
	return strconv.FormatInt(int64(binary.BigEndian.Uint64(sum[:])), 10)
}

// takeTurn makes the rest of a transaction wait for others that begin with it.
// No stack has the empty name.
func takeTurn() statement { return sql(`SELECT pg_advisory_xact_lock($1)`, lockID("")) }

// tryLock returns a row if it took the lock. A row of holders outlives its lock,
// and means something only to whoever is refused.
const tryLock = `
INSERT INTO stackc.holders (stack, holder, since) SELECT $1, $2, now() WHERE pg_try_advisory_lock($3)
ON CONFLICT (stack) DO UPDATE SET holder = excluded.holder, since = excluded.since
RETURNING stack`

const selectHolder = `SELECT holder, extract(epoch FROM since)::bigint::text FROM stackc.holders WHERE stack = $1`

// Lock implements state.Store.
func (s *Store) Lock(ctx context.Context, stack string) (state.Writer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if own := s.held[stack]; own != nil {
		return nil, own
	}
	refusal, err := s.acquire(ctx, stack)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot lock stack %q in %s: %w", stack, s, err)
	case refusal != nil:
		return nil, refusal
	}
	s.held[stack] = &state.LockedError{Stack: stack, Holder: state.ThisProcess(), Since: time.Now()}
	return &writer{store: s, stack: stack}, nil
}

func (s *Store) acquire(ctx context.Context, stack string) (refusal *state.LockedError, _ error) {
	if err := s.prepareForLocks(ctx); err != nil {
		return nil, err
	}
	if err := s.ensureLayout(ctx); err != nil {
		return nil, err
	}
	// By taking turns, whoever is refused finds the holder's name already there.
	taken, err := s.run(ctx, s.patience(), takeTurn(), sql(tryLock, stack, state.ThisProcess(), lockID(stack)))
	if err != nil || len(taken) > 0 {
		return nil, err
	}
	found, err := s.run(ctx, s.patience(), sql(selectHolder, stack))
	refusal = &state.LockedError{Stack: stack}
	for _, row := range found {
		seconds, _ := strconv.ParseInt(string(row[1]), 10, 64)
		refusal.Holder, refusal.Since = string(row[0]), time.Unix(seconds, 0)
	}
	return refusal, err
}

// sessionSettings make the server drop a client that has been silent for the
// lease, which is $1 in milliseconds: between requests by the first setting, and
// in the middle of one by those of TCP. The last two undo defaults that a database may have.
const sessionSettings = `
SELECT set_config(name, value, false) FROM (VALUES
	('idle_session_timeout', $1), ('tcp_user_timeout', $1),
	('tcp_keepalives_idle', '30'), ('tcp_keepalives_interval', '10'), ('tcp_keepalives_count', '3'),
	('default_transaction_isolation', 'read committed'),
	('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'))
) AS wanted (name, value)`

// oldestServer is the first version with idle_session_timeout.
const oldestServer = 14

// prepareForLocks makes sure that a lock will last as long as this process, and no longer.
func (s *Store) prepareForLocks(ctx context.Context) error {
	if s.prepared {
		return nil
	}
	found, err := s.run(ctx, s.patience(), sql(`SELECT pg_backend_pid()::text, (current_setting('server_version_num')::int / 10000)::text`))
	if err != nil {
		return err
	}
	// A pooler greets its client with a process id of its own making.
	if string(found[0][0]) != strconv.Itoa(int(s.conn.PID())) {
		return errors.New("the address leads to a connection pooler, such as PgBouncer, which can hand one lock to two runs; " +
			"give the host and port of the database itself")
	}
	if version, _ := strconv.Atoi(string(found[0][1])); version < oldestServer {
		return fmt.Errorf("the server is PostgreSQL %d, and stackc needs %d or later", version, oldestServer)
	}
	_, err = s.run(ctx, s.patience(), sql(sessionSettings, strconv.FormatInt(s.lease.Milliseconds(), 10)))
	s.prepared = err == nil
	return err
}

// writer is a locked stack.
type writer struct {
	store *Store
	stack string
	// unwatch cancels OnLoss.
	unwatch func() bool
}

// writeRecords takes the changes as one JSON object of base64 texts and nulls.
const writeRecords = `
WITH change AS (SELECT key, decode(value, 'base64') AS record FROM json_each_text($2::json)),
removed AS (
	DELETE FROM stackc.records WHERE stack = $1 AND key = ANY (ARRAY(SELECT key FROM change WHERE record IS NULL))
)
INSERT INTO stackc.records (stack, key, record) SELECT $1, key, record FROM change WHERE record IS NOT NULL
ON CONFLICT (stack, key) DO UPDATE SET record = excluded.record`

func (w *writer) writing(changes state.Records) statement {
	text, _ := json.Marshal(changes) // bytes always encode
	return sql(writeRecords, w.stack, string(text))
}

func (w *writer) Write(changes state.Records) error {
	return w.commit(w.store.patience(), w.writing(changes))
}

func (w *writer) Replace(records state.Records) error {
	return w.commit(bulkTimeout, sql(`DELETE FROM stackc.records WHERE stack = $1`, w.stack), w.writing(records))
}

func (w *writer) commit(timeout time.Duration, statements ...statement) error {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	_, err := w.store.run(context.Background(), timeout, statements...)
	return err
}

// OnLoss implements state.Revocable.
func (w *writer) OnLoss(lost func(error)) {
	w.unwatch = context.AfterFunc(w.store.alive, func() { lost(context.Cause(w.store.alive)) })
}

// Confirm implements state.Revocable.
func (w *writer) Confirm() error {
	s := w.store
	if s.alive.Err() != nil || s.isFresh() {
		return context.Cause(s.alive)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isFresh() { // another caller has asked
		return context.Cause(s.alive)
	}
	_, err := s.run(context.Background(), s.patience(), sql(`SELECT ''::text`))
	return err
}

func (w *writer) Close() error {
	if w.unwatch != nil {
		w.unwatch()
	}
	s := w.store
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.held, w.stack)
	// If this fails the session is gone, and the lock with it.
	_, _ = s.run(context.Background(), s.patience(), sql(`SELECT pg_advisory_unlock($1)`, lockID(w.stack)))
	return nil
}
