package state

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/user"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Store keeps the records of several stacks, and does not look inside them.
type Store interface {
	// Stacks returns the names of the stacks, sorted.
	Stacks(ctx context.Context) ([]string, error)
	// Read returns a stack's records as one write left them, or nil if there is
	// no such stack. It needs no lock and creates nothing.
	Read(ctx context.Context, stack string) (Records, error)
	// Lock takes the sole right to write a stack, until Close or the end of the
	// process, or returns a *LockedError. If the stack does not exist, the
	// refusal may come from the first Write instead.
	Lock(ctx context.Context, stack string) (Writer, error)
	// Key returns the store's own sealing key, or "" if it has none. With
	// generate, it first makes one if need be. A shared store returns ErrKeyless.
	Key(generate func() (string, error)) (string, error)
	// SetKey replaces the store's own key, or with "" removes it.
	SetKey(key string) error
	// String says where the store is, for messages.
	String() string
}

// Records are a stack's records by key.
type Records map[string][]byte

// Writer is a locked stack.
type Writer interface {
	// Write makes all of the changes durable, or none. A nil record is removed.
	Write(changes Records) error
	// Replace makes records all that the stack has, even if what it had is damaged.
	Replace(records Records) error
	Close() error
}

// Revocable is a Writer whose lock can end before Close, as with a connection.
type Revocable interface {
	// OnLoss has lost called, once and on a goroutine of its own, if that happens.
	OnLoss(lost func(why error))
	// Confirm returns nil only if the lock will last for a while yet, even where the
	// process has been suspended. It is quick unless that has to be asked.
	Confirm() error
}

// ErrKeyless is the answer of a store that several people read, to whom a key
// that lay beside the secrets would be no obstacle.
var ErrKeyless = errors.New("a database keeps no key of its own")

// ErrDamaged is the cause when what is stored is not what was written.
var ErrDamaged = errors.New("is damaged")

func damaged(what, why string) error {
	return fmt.Errorf("%s %w (%s), so nothing was changed; restore it from a backup", what, ErrDamaged, why)
}

// LockedError says that another run is changing the stack.
type LockedError struct {
	Stack string
	// Holder names the user, host and process. It is empty if they are not known.
	Holder string
	Since  time.Time
}

// By says who has the lock, and since when.
func (e *LockedError) By() string {
	if e.Holder == "" {
		return "another run"
	}
	return e.Holder + " since " + e.Since.Local().Format("2006-01-02 15:04:05 MST")
}

func (e *LockedError) Error() string {
	return fmt.Sprintf("stack %q is locked by %s; wait for that process, as --lock-timeout does, or end it, and the lock goes with it", e.Stack, e.By())
}

// ThisProcess returns the Holder of the locks that this process takes.
func ThisProcess() string {
	who, _ := os.Hostname()
	if u, err := user.Current(); err == nil {
		who = u.Username + "@" + who
	}
	return fmt.Sprintf("%s (process %d)", who, os.Getpid())
}

// maxName is what leaves room in a marker for its other fields.
const maxName = 100

// CheckName says what is wrong with the name of a stack, if anything.
func CheckName(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("the stack's name is empty; give one with --stack")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("the stack's name %q holds a character that cannot be printed; give another with --stack", name)
	case len(url.QueryEscape(name)) > maxName:
		return fmt.Errorf("the stack's name is too long: the limit is %d characters, and each byte of "+
			"punctuation or of an accented letter counts as three; give a shorter one with --stack", maxName)
	}
	return nil
}
