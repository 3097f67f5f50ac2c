package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/runtime/state"
	"github.com/stackc/stackc/runtime/state/postgres"
	"github.com/stackc/stackc/stdlib/sim"
)

// keepStateAt chooses the store, from a folder's path or a database's URL.
func (t *target) keepStateAt(place string) (err error) {
	// A URL from a file or a CI system's secret often ends with a line break.
	if url := strings.TrimSpace(place); postgres.IsURL(url) {
		place = url
	}
	switch {
	case !postgres.IsURL(place) && resemblesDatabase(place):
		// It is not quoted, since it may hold a password.
		return usagef("state can be kept only in a folder, or at a URL that starts with postgres:// or postgresql://")
	case !postgres.IsURL(place):
		t.home = place
	case t.flags.sim != "":
		// The simulated cloud is in a folder, and its stacks mean nothing without it.
		t.err.Printf("With --sim the database is not used: the state is in %s.\n", t.folder())
	default:
		if t.database, err = postgres.New(place); err != nil {
			return usageError{err}
		}
		t.databases = append(t.databases, t.database)
	}
	if t.store = t.folder(); t.shared() {
		t.store = t.database
	}
	if timeout := time.Duration(t.flags.lockTimeout); timeout > 0 {
		t.store = state.Patient{Store: t.store, Timeout: timeout, Waiting: func(lock *state.LockedError) {
			t.err.Printf("Waiting for stack %s, which is locked by %s.\n", lock.Stack, lock.By())
		}}
	}
	return nil
}

// resemblesDatabase tells a mistyped URL, or libpq's keywords, from a folder that is yet to be made.
func resemblesDatabase(place string) bool {
	if _, err := os.Stat(place); err == nil {
		return false
	}
	_, afterColon, _ := strings.Cut(place[len(filepath.VolumeName(place)):], ":")
	return environment.IsURL(place) || strings.Contains(afterColon, "@") ||
		containsAny(place, "postgres:", "postgresql:", "password=", "dbname=")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// shared reports whether the stack is in a database.
func (t *target) shared() bool { return t.database != nil }

// folder returns where the stack is unless it is shared.
func (t *target) folder() state.Folder { return t.folderFor(sim.Dialect(t.flags.sim)) }

// folderFor keeps the stacks of each simulator apart, and all from real ones.
func (t *target) folderFor(dialect sim.Dialect) state.Folder {
	if dialect == "" {
		return state.Folder(t.home)
	}
	return state.Folder(filepath.Join(t.home, "sim-"+string(dialect)))
}

// checkURLsInPlace keeps a database's URL from being taken for a path or a name, and shown as that.
func checkURLsInPlace(flags *pflag.FlagSet) error {
	given := slices.Clone(flags.Args())
	flags.Visit(func(f *pflag.Flag) {
		if list, ok := f.Value.(pflag.SliceValue); ok {
			given = append(given, list.GetSlice()...)
		} else if f.Name != "state" {
			given = append(given, f.Value.String())
		}
	})
	if slices.ContainsFunc(given, postgres.IsURL) {
		return usagef("a database's URL goes after --state")
	}
	return nil
}

// withoutDatabaseURLs is for a complaint about the command line, which may quote a misplaced URL.
func withoutDatabaseURLs(err error, args []string) error {
	text := err.Error()
	for _, arg := range args {
		if _, rest, _ := strings.Cut(arg, "://"); strings.Contains(arg, "postgres") && containsAny(rest, "@", "password=") {
			text = strings.NewReplacer(rest, "...", strings.Trim(strconv.Quote(rest), `"`), "...").Replace(text)
		}
	}
	return errors.New(text)
}

// waitFlag is a time to wait.
type waitFlag time.Duration

func (*waitFlag) Type() string { return "duration" }

func (f *waitFlag) String() string { return strings.TrimPrefix(time.Duration(*f).String(), "0s") }

func (f *waitFlag) Set(text string) error {
	wait, err := time.ParseDuration(text)
	if err != nil || wait < 0 {
		return errors.New("write a time with its unit, such as 30s, 10m or 1h")
	}
	*f = waitFlag(wait)
	return nil
}
