package state

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// A database has one bucket, named after its stack. It is open only for the
// length of one transaction, since bbolt lets nobody read a file that is open
// for writing.

const (
	pageSize = 4096
	// busyTimeout bounds the wait for another process's transaction.
	busyTimeout = 30 * time.Second
)

var errMalformed = errors.New("its pages do not fit together")

// withDatabase opens a file that exists. bbolt trusts what it reads, so a panic
// or a memory fault inside it means damage.
func withDatabase(path string, readOnly bool, use func(*bbolt.DB, *os.File) error) (err error) {
	var file *os.File
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			_ = file.Close() // bbolt may have closed it
			err = errMalformed
		}
	}()
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{
		ReadOnly: readOnly, Timeout: busyTimeout, PageSize: pageSize, NoStatistics: true,
		OpenFile: func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
			file, err = os.OpenFile(name, flag&^os.O_CREATE, mode)
			return file, err
		},
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return &fs.PathError{Op: "open", Path: path, Err: errBusy}
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	return use(db, file)
}

var errBusy = errors.New("another process, which may be suspended, is in the middle of using it")

func writeDatabase(path, stack string, changes Records) error {
	return withDatabase(path, false, func(db *bbolt.DB, _ *os.File) error {
		return db.Update(func(tx *bbolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists([]byte(stack))
			// In any other order, a large transaction takes quadratic time.
			for _, key := range slices.Sorted(maps.Keys(changes)) {
				switch {
				case err != nil:
					return err
				case changes[key] == nil:
					err = bucket.Delete([]byte(key))
				default:
					err = bucket.Put([]byte(key), changes[key])
				}
			}
			return err
		})
	})
}

func readDatabase(path string) (stack string, records Records, err error) {
	info, err := os.Stat(path)
	if err == nil && info.Size() < 4*pageSize {
		return "", nil, damaged("the state file "+path, "it is empty or cut short")
	}
	err = withDatabase(path, true, func(db *bbolt.DB, file *os.File) error {
		return db.View(func(tx *bbolt.Tx) (err error) {
			stack, records, err = readBucket(tx, file)
			return err
		})
	})
	var unreadable *fs.PathError
	switch {
	case errors.As(err, &unreadable):
		return "", nil, fmt.Errorf("cannot read the state: %w", err)
	case err != nil:
		return "", nil, damaged("the state file "+path, errMalformed.Error())
	}
	return stack, records, nil
}

func readBucket(tx *bbolt.Tx, file *os.File) (string, Records, error) {
	info, err := file.Stat()
	if err != nil {
		return "", nil, err
	}
	if info.Size() < tx.Size() || !soundMeta(file, 0) || !soundMeta(file, 1) || !isTree(file, uint64(tx.Cursor().Bucket().Root())) {
		return "", nil, errMalformed
	}
	name, _ := tx.Cursor().First()
	if len(name) > maxName {
		return "", nil, errMalformed
	}
	bucket := tx.Bucket(name)
	if bucket == nil || !isTree(file, uint64(bucket.Root())) {
		return "", nil, errMalformed
	}
	records, room := Records{}, tx.Size()
	err = bucket.ForEach(func(key, record []byte) error {
		if room -= int64(len(key) + len(record)); room < 0 {
			return errMalformed
		}
		records[string(key)] = bytes.Clone(record)
		return nil
	})
	return string(name), records, err
}

// The two checks below read bbolt's pages directly, for damage that it would not
// report. Every page starts with its id (8 bytes), flags (2), count (2) and overflow (4).
const pageHeader = 16

// soundMeta checks one of the two pages that lead to the data. If the newer is
// damaged, bbolt silently goes back to the transaction before.
func soundMeta(file *os.File, page int64) bool {
	const summed = 56
	var meta [summed + 8]byte
	if _, err := file.ReadAt(meta[:], page*pageSize+pageHeader); err != nil {
		return false
	}
	sum := fnv.New64a()
	sum.Write(meta[:summed])
	return sum.Sum64() == binary.NativeEndian.Uint64(meta[summed:])
}

// isTree checks that no branch leads back to itself, which bbolt would follow
// until memory ran out.
func isTree(file *os.File, root uint64) bool {
	const branchFlag, elementSize = 1, 16
	seen := map[uint64]bool{}
	for todo := []uint64{root}; len(todo) > 0; todo = todo[1:] {
		var header [pageHeader]byte
		offset := int64(todo[0] * pageSize)
		if _, err := file.ReadAt(header[:], offset); err != nil || seen[todo[0]] {
			return false
		}
		seen[todo[0]] = true
		if binary.NativeEndian.Uint16(header[8:]) != branchFlag {
			continue
		}
		elements := make([]byte, elementSize*int(binary.NativeEndian.Uint16(header[10:])))
		if _, err := file.ReadAt(elements, offset+pageHeader); err != nil || len(elements) == 0 {
			return false
		}
		for element := range slices.Chunk(elements, elementSize) {
			todo = append(todo, binary.NativeEndian.Uint64(element[8:]))
		}
	}
	return true
}
