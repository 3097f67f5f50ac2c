package sim

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// store saves rows in a bbolt file, a bucket to a table. Rows are sealed, because
// a template can put a secret in any name or metadata value. With no folder it
// saves nothing.
type store struct {
	dir    string
	db     *bolt.DB
	seal   cipher.AEAD
	staged map[rowKey]any
}

type rowKey struct {
	table    string
	sequence uint64
}

func openStore(dir string) (*store, error) {
	s := &store{dir: dir, staged: map[rowKey]any{}}
	if dir == "" {
		return s, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("the simulated cloud cannot be kept in %s: %w", dir, err)
	}
	err := s.read(func() (err error) {
		// A write outlives a killed process without fsync, which close does once.
		s.db, err = bolt.Open(filepath.Join(dir, "cloud.db"), 0o600, &bolt.Options{
			Timeout: 200 * time.Millisecond, NoSync: true, FreelistType: bolt.FreelistMapType,
		})
		if err != nil {
			return err
		}
		return s.loadKey()
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = fmt.Errorf("the simulated cloud in %s is in use by another stackc: wait for that one to end", dir)
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// read words the failures of f, among them bbolt's panics on a damaged file.
func (s *store) read(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		var system *os.PathError
		switch panicked := recover() != nil; {
		case errors.Is(err, bolterrors.ErrTimeout):
		case errors.As(err, &system) && !errors.Is(err, os.ErrNotExist):
			err = fmt.Errorf("the simulated cloud in %s cannot be opened: %w", s.dir, err)
		case panicked || err != nil:
			err = fmt.Errorf("the simulated cloud in %s is damaged: delete that folder to start with an empty one", s.dir)
		}
	}()
	return f()
}

// loadKey reads the sealing key, and makes one while nothing is sealed yet.
func (s *store) loadKey() error {
	path := filepath.Join(s.dir, "cloud.key")
	err := s.db.View(func(tx *bolt.Tx) error {
		if bucket, _ := tx.Cursor().First(); bucket != nil {
			return nil
		}
		key := make([]byte, 32)
		_, _ = rand.Read(key)
		return os.WriteFile(path, key, 0o600)
	})
	if err != nil {
		return err
	}
	key, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	block, err := aes.NewCipher(key)
	if err == nil {
		s.seal, err = cipher.NewGCMWithRandomNonce(block)
	}
	return err
}

// each visits the rows of a table in sequence.
func (s *store) each(table string, visit func([]byte) error) error {
	if s.db == nil {
		return nil
	}
	return s.read(func() error {
		return s.db.View(func(tx *bolt.Tx) error {
			bucket := tx.Bucket([]byte(table))
			if bucket == nil {
				return nil
			}
			return bucket.ForEach(func(_, sealed []byte) error {
				data, err := s.seal.Open(nil, nil, sealed, nil)
				if err != nil {
					return err
				}
				return visit(data)
			})
		})
	})
}

// stage notes a row for the next commit. Nil deletes it.
func (s *store) stage(table string, sequence uint64, row any) {
	if s.db != nil {
		s.staged[rowKey{table, sequence}] = row
	}
}

func (s *store) commit() error {
	if len(s.staged) == 0 {
		return nil
	}
	staged := s.staged
	s.staged = map[rowKey]any{}
	err := s.db.Update(func(tx *bolt.Tx) error {
		for key, row := range staged {
			if err := s.write(tx, key, row); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("the simulated cloud cannot be saved in %s: %w", s.dir, err)
	}
	return nil
}

func (s *store) write(tx *bolt.Tx, key rowKey, row any) error {
	bucket, err := tx.CreateBucketIfNotExists([]byte(key.table))
	if err != nil {
		return err
	}
	sequence := binary.BigEndian.AppendUint64(nil, key.sequence)
	if row == nil {
		return bucket.Delete(sequence)
	}
	data, err := json.Marshal(row)
	if err != nil {
		return err
	}
	return bucket.Put(sequence, s.seal.Seal(nil, nil, data, nil))
}

func (s *store) close() error {
	db := s.db
	if db == nil {
		return nil
	}
	s.db = nil
	return errors.Join(db.Sync(), db.Close())
}
