package state

import (
	"errors"
	"fmt"
)

// journal commits changes in groups: whatever is staged while one write is under
// way goes into the next, so a thousand operations share a few flushes of the
// disk. Changes become durable in the order in which they were staged.
type journal struct {
	writer Writer
	// sums holds the checksum of every record, staged ones included.
	sums map[string]uint64
	// next gathers changes, and last is the latest batch that has any.
	next, last *batch
	writing    bool
	// err is the first failure, after which nothing more is written.
	err error
	// revocable is the writer, if its lock can end before Close. lost is closed if it does.
	revocable Revocable
	lost      chan struct{}
}

type batch struct {
	changes Records
	done    chan struct{}
	err     error
}

var errNotOpen = errors.New("the state is not open for writing")

// Save makes the changes of edit durable, all or none of them.
func (s *Stack) Save(edit func(*Edit)) error {
	s.Stage(edit)
	return s.Flush()
}

// Stage is Save without the wait. A failure shows in Err and in any later Save.
// edit must not call the methods of s that read it.
func (s *Stack) Stage(edit func(*Edit)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.writer == nil && s.err == nil {
		s.err = errNotOpen
	}
	if s.err != nil {
		return
	}
	edit(&Edit{s})
	if s.next != nil && !s.writing {
		s.writing = true
		go s.drain(s.writer)
	}
}

// Flush waits until all that has been staged is durable.
func (s *Stack) Flush() error {
	s.mu.Lock()
	last, err := s.last, s.err
	s.mu.Unlock()
	if err != nil || last == nil {
		return err
	}
	<-last.done
	return last.err
}

// Err returns why the state can no longer be written, or nil.
func (s *Stack) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Lost is closed if the lock ends before Close, so that it may be another run's.
// Err then says why.
func (s *Stack) Lost() <-chan struct{} { return s.lost }

// ConfirmLock says why the lock may be another run's by now, if it may. It is the
// driver.Permit of whoever changes a cloud under the lock.
func (s *Stack) ConfirmLock() error {
	if s.revocable == nil {
		return nil
	}
	why := s.revocable.Confirm()
	if why == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = s.cannotSave(why)
	return s.err
}

// attach opens the stack for writing.
func (s *Stack) attach(writer Writer) {
	s.writer, s.lost = writer, make(chan struct{})
	if s.revocable, _ = writer.(Revocable); s.revocable != nil {
		s.revocable.OnLoss(func(why error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.err = s.cannotSave(why)
			close(s.lost)
		})
	}
}

func (s *Stack) cannotSave(why error) error {
	return fmt.Errorf("cannot save the state in %s: %w", s.keeper.store, why)
}

// Close ends the writing and releases the lock. It does nothing after Read.
func (s *Stack) Close() error {
	s.mu.Lock()
	writer, last := s.writer, s.last
	s.writer = nil
	s.mu.Unlock()
	if writer == nil {
		return nil
	}
	if last != nil {
		<-last.done
	}
	return writer.Close()
}

// touch returns the batch that is gathering, and so sees to it that the header is written.
func (s *Stack) touch() *batch {
	if s.next == nil {
		s.next = &batch{changes: Records{}, done: make(chan struct{})}
		s.last = s.next
	}
	return s.next
}

func put[T any](s *Stack, key string, content T) {
	record, sum := frame(key, content)
	if old, ok := s.sums[key]; !ok || old != sum {
		s.header.Sum ^= old ^ sum
		s.sums[key], s.touch().changes[key] = sum, record
	}
}

func (s *Stack) drop(key string) {
	if old, ok := s.sums[key]; ok {
		s.header.Sum ^= old
		delete(s.sums, key)
		s.touch().changes[key] = nil
	}
}

func (s *Stack) drain(writer Writer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.next != nil {
		b := s.next
		s.next = nil
		if s.err == nil {
			if err := s.commit(writer, b.changes); err != nil {
				s.err = s.cannotSave(err)
			}
		}
		b.err = s.err
		close(b.done)
	}
	s.writing = false
}

// commit is called with the mutex held, and lets go of it while it writes.
func (s *Stack) commit(writer Writer, changes Records) (err error) {
	if s.header.Key == nil && s.key.used.Load() {
		if s.header.Key, err = s.keeper.wrap(s.key); err != nil {
			return err
		}
	}
	s.header.Serial++
	changes[headerKey], _ = frame(headerKey, s.header)
	s.mu.Unlock()
	defer s.mu.Lock()
	return writer.Write(changes)
}
