package state

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Folder is the Store in the folder of that path, which is made on the first
// write. Each stack has a database file of its own.
type Folder string

// DefaultFolder is the name of the Folder beside a template.
const DefaultFolder = ".stackc"

const databaseSuffix = ".db"

func (f Folder) String() string { return string(f) }

// base returns the path of a stack's files, less their suffixes. It is safe for
// any name, also where file names ignore case.
func (f Folder) base(stack string) string {
	readable := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, strings.ToLower(stack))
	digest := sha256.Sum256([]byte(stack))
	return filepath.Join(string(f), fmt.Sprintf("%.40s-%x", readable, digest[:6]))
}

// Stacks implements Store.
func (f Folder) Stacks(context.Context) ([]string, error) {
	entries, err := os.ReadDir(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the state: %w", err)
	}
	var names []string
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), databaseSuffix) {
			continue
		}
		name, _, err := readDatabase(filepath.Join(string(f), entry.Name()))
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return names, nil
}

// Read implements Store.
func (f Folder) Read(_ context.Context, stack string) (Records, error) {
	path := f.base(stack) + databaseSuffix
	name, records, err := readDatabase(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && name != stack:
		return nil, damaged("the state file "+path, "it belongs to another stack")
	}
	return records, err
}

func (f Folder) keyPath() string { return filepath.Join(string(f), "key") }

// Key implements Store.
func (f Folder) Key(generate func() (string, error)) (key string, err error) {
	if generate != nil {
		err = f.changeKey(func() error {
			if key, err = f.Key(nil); err != nil || key != "" {
				return err
			}
			if key, err = generate(); err != nil {
				return err
			}
			return f.writeKey(key)
		})
		return key, err
	}
	text, err := os.ReadFile(f.keyPath())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err == nil && len(text) == 0:
		return "", errors.New("it is empty; restore it from a backup")
	}
	return string(text), err
}

// RetiredKeyPath returns where SetKey keeps a key that it has replaced.
func (f Folder) RetiredKeyPath(key string) string {
	sum := sha256.Sum256([]byte(key))
	return fmt.Sprintf("%s.old-%x", f.keyPath(), sum[:4])
}

// SetKey implements Store. The old key is kept, since nothing else opens earlier exports.
func (f Folder) SetKey(key string) error {
	return f.changeKey(func() error {
		old, err := os.ReadFile(f.keyPath())
		if len(old) > 0 {
			err = replaceFile(f.RetiredKeyPath(string(old)), func(temporary string) error { return os.WriteFile(temporary, old, 0o600) })
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if key == "" {
			return os.RemoveAll(f.keyPath())
		}
		return f.writeKey(key)
	})
}

// changeKey holds a lock, since runs on different stacks share the key and must not each make one.
func (f Folder) changeKey(change func() error) error {
	lock := flock.New(f.keyPath() + ".lock")
	if err := errors.Join(f.Create(), lock.Lock()); err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // the lock ends with the process anyway
	return change()
}

func (f Folder) writeKey(key string) error {
	return replaceFile(f.keyPath(), func(temporary string) error { return os.WriteFile(temporary, []byte(key+"\n"), 0o600) })
}

// Create makes the folder, private to its user and ignored by git.
func (f Folder) Create() error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return fmt.Errorf("cannot make the folder %s for the state: %w; name another with --state", f, cmp.Or(errors.Unwrap(err), err))
	}
	ignore := filepath.Join(string(f), ".gitignore")
	if info, err := os.Stat(ignore); err == nil && info.Size() > 0 {
		return nil
	}
	// A folder that is used for other things too must not vanish from git.
	if others, _ := os.ReadDir(string(f)); len(others) > 0 && filepath.Base(string(f)) != DefaultFolder {
		return nil
	}
	if err := os.WriteFile(ignore, []byte("*\n"), 0o600); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(filepath.Clean(string(f))))
}

// Lock implements Store. A stack that does not exist is locked by its first
// write, so that a first deploy that is refused leaves nothing behind.
func (f Folder) Lock(_ context.Context, stack string) (Writer, error) {
	w := &folderWriter{folder: f, stack: stack, base: f.base(stack)}
	if !w.exists() {
		return w, nil
	}
	if err := w.acquire(); err != nil {
		return nil, err
	}
	return w, nil
}

type folderWriter struct {
	folder      Folder
	stack, base string
	lock        *flock.Flock
	// isNew is set if the stack had no file when the lock was taken.
	isNew, written bool
}

// holder is kept beside the lock and not in it, since Windows lets nobody read a locked file.
type holder struct {
	Who   string    `json:"who"`
	Since time.Time `json:"since"`
}

func (w *folderWriter) exists() bool {
	_, err := os.Stat(w.base + databaseSuffix)
	return !errors.Is(err, fs.ErrNotExist)
}

func (w *folderWriter) acquire() error {
	lock := flock.New(w.base + ".lock")
	locked, err := lock.TryLock()
	if err != nil {
		return fmt.Errorf("cannot lock the state: %w", err)
	}
	if !locked {
		var h holder
		if text, err := os.ReadFile(w.base + ".holder"); err == nil {
			_ = json.Unmarshal(text, &h) // the refusal stands without a name
		}
		return &LockedError{Stack: w.stack, Holder: h.Who, Since: h.Since}
	}
	w.lock = lock
	w.isNew = !w.exists()
	text, _ := json.Marshal(holder{Who: ThisProcess(), Since: time.Now()})
	_ = os.WriteFile(w.base+".holder", text, 0o600) // only a courtesy to whoever is refused
	return nil
}

// Write implements Writer. A run's first write makes a new file: that drops old
// pages, and the list of free ones, which no checksum covers.
func (w *folderWriter) Write(changes Records) (err error) {
	path := w.base + databaseSuffix
	if w.written {
		return writeDatabase(path, w.stack, changes)
	}
	records := Records{}
	if w.lock != nil && !w.isNew {
		if _, records, err = readDatabase(path); err != nil {
			return err
		}
	}
	maps.Copy(records, changes)
	return w.Replace(records)
}

// Replace implements Writer.
func (w *folderWriter) Replace(records Records) error {
	if w.lock == nil {
		if err := w.lockNew(); err != nil {
			return err
		}
	}
	err := replaceFile(w.base+databaseSuffix, func(temporary string) error { return writeDatabase(temporary, w.stack, records) })
	w.written = err == nil
	return err
}

// lockNow takes a lock that was left to the first write.
func (w *folderWriter) lockNow() error {
	if w.lock != nil {
		return nil
	}
	if err := w.folder.Create(); err != nil {
		return err
	}
	return w.acquire()
}

func (w *folderWriter) lockNew() error {
	if err := w.lockNow(); err != nil {
		return err
	}
	if !w.isNew {
		return fmt.Errorf("another run created stack %q while this one was planning; run it again", w.stack)
	}
	return nil
}

func (w *folderWriter) Close() error {
	if w.lock == nil {
		return nil
	}
	_ = os.Remove(w.base + ".holder") // the next holder overwrites it
	return w.lock.Close()
}

// replaceFile puts at path, durably and all at once, the file that fill writes.
// The caller holds a lock for path.
func replaceFile(path string, fill func(temporary string) error) error {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err = errors.Join(fill(file.Name()), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // nothing reads it if it stays
		return err
	}
	return syncFolder(filepath.Dir(path))
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // which cannot flush a folder
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
