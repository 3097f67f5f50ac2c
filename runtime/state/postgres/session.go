package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// defaultLease is how long the server lets a silent client keep its locks. The
	// client speaks after a sixth of it and waits a half for the answer, so it gives
	// up well before another can take its place.
	defaultLease = time.Minute
	// bulkTimeout bounds the transfer of a whole stack, during which nothing is sent to a cloud.
	bulkTimeout = 5 * time.Minute
)

// session is one connection. It is never made again, since its locks would not come back.
type session struct {
	config *pgconn.Config
	lease  time.Duration
	// alive ends, with the reason, when the connection does.
	alive context.Context
	end   context.CancelCauseFunc
	// renewed is when the last request that was answered left.
	renewed atomic.Pointer[time.Time]

	// mu guards the rest, and is held by whoever calls run.
	mu   sync.Mutex
	conn *pgconn.PgConn
	// recall takes the connection back from watch.
	recall func()
	// prepared is set once it is fit to hold locks.
	prepared bool
}

func (s *session) patience() time.Duration { return s.lease / 2 }

// isFresh reports whether at least half of the lease is left. It goes by both clocks:
// the monotonic one stops while a machine sleeps, and the other can be set back.
func (s *session) isFresh() bool {
	renewed := *s.renewed.Load()
	return max(time.Since(renewed), time.Since(renewed.Round(0))) < s.patience()
}

// statement has text for arguments, and must return only text and bytea.
type statement struct {
	text string
	args [][]byte
}

func sql(text string, args ...string) statement {
	st := statement{text: text}
	for _, arg := range args {
		st.args = append(st.args, []byte(arg))
	}
	return st
}

type rows [][][]byte

// run carries out statements as one transaction, in one round trip, and returns the rows of the last.
func (s *session) run(ctx context.Context, timeout time.Duration, statements ...statement) (rows, error) {
	if err := s.take(ctx); err != nil {
		return nil, err
	}
	defer s.startWatch()
	var batch pgconn.Batch
	for _, st := range statements {
		const binaryFormat = 1
		batch.ExecParams(st.text, st.args, nil, nil, []int16{binaryFormat})
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	sent := time.Now()
	results, err := s.conn.ExecBatch(ctx, &batch).ReadAll()
	switch {
	case err != nil && s.conn.IsClosed():
		return nil, s.lose(err)
	case err != nil:
		return nil, explain(err)
	}
	s.renewed.Store(&sent)
	return results[len(results)-1].Rows, nil
}

// take makes the connection ready for a request.
func (s *session) take(ctx context.Context) (err error) {
	if s.recall != nil {
		s.recall()
	}
	if s.alive.Err() == nil && s.conn == nil {
		if s.conn, err = pgconn.ConnectConfig(ctx, s.config); err != nil {
			s.end(explain(err))
		}
	}
	return context.Cause(s.alive)
}

func (s *session) lose(err error) error {
	s.end(fmt.Errorf("the connection was lost (%w), and any lock with it; run this again once the database answers", reason(err)))
	return context.Cause(s.alive)
}

func (s *session) startWatch() {
	idle, stop := context.WithCancel(s.alive)
	var watcher sync.WaitGroup
	watcher.Go(func() { s.watch(idle) })
	s.recall = func() { stop(); watcher.Wait() }
}

// watch has the connection while it is idle. It listens, so as to know at once
// if the server hangs up, and renews the lease.
func (s *session) watch(idle context.Context) {
	for idle.Err() == nil {
		quiet, cancel := context.WithTimeout(idle, s.lease/6)
		err := s.conn.WaitForNotification(quiet)
		cancel()
		if !s.conn.IsClosed() {
			if idle.Err() != nil {
				return
			}
			// A request that was cut short would end the session, so this one is seen through.
			answer, cancel := context.WithTimeout(context.Background(), s.patience())
			sent := time.Now()
			if err = s.conn.Ping(answer); err == nil {
				s.renewed.Store(&sent)
			}
			cancel()
		}
		if err != nil {
			_ = s.lose(err) // whoever comes next is told
		}
	}
}

// Close ends the connection, and any locks.
func (s *session) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.end(errors.New("the connection has been closed"))
	if s.conn == nil {
		return
	}
	s.recall()
	ctx, cancel := context.WithTimeout(context.Background(), s.patience())
	defer cancel()
	_ = s.conn.Close(ctx) // the socket is closed regardless
}
