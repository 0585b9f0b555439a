// Package store keeps the state of a runner's tasks on disk. It is only a cache of their
// changelogs: it has no log of its own, and is wiped at the first sign of damage.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	cacheBytes    = 24 << 20 // the memtables are taken out of it
	memtableBytes = 4 << 20
	flushPatience = 3 * time.Second
)

// DB holds the state of all of a runner's tasks. It and its States are for one goroutine.
type DB struct {
	pebble *pebble.DB
	lock   *pebble.Lock
	data   string
	damage atomic.Pointer[error]
	// iterator serves every Scan until the next write, as opening one costs more than most scans.
	iterator *pebble.Iterator
}

// Open opens the store in dir, or an empty one in place of what cannot be read there.
func Open(dir string) (*DB, error) { return openOn(vfs.Default, dir) }

func openOn(fs vfs.FS, dir string) (*DB, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the local store: %w", err)
	}
	// The lock is apart from the data, so that a store in use is never taken for a damaged one.
	lock, err := pebble.LockDirectory(dir, vfs.Default)
	if err != nil {
		return nil, fmt.Errorf("lock the local store %s, which another runner may be using: %w", dir, err)
	}
	data := filepath.Join(dir, "data")
	db, err := open(fs, data, lock)
	if err != nil {
		if err = os.RemoveAll(data); err == nil {
			db, err = open(fs, data, lock)
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the local store: %w", err), lock.Close())
	}
	return db, nil
}

func open(fs vfs.FS, data string, lock *pebble.Lock) (*DB, error) {
	db := &DB{lock: lock, data: data}
	options := &pebble.Options{
		FS:                          disk{fs, db},
		CacheSize:                   cacheBytes,
		MemTableSize:                memtableBytes,
		MemTableStopWritesThreshold: 4,
		L0StopWritesThreshold:       24,
		MaxOpenFiles:                256,
		DisableWAL:                  true,
		FormatMajorVersion:          pebble.FormatNewest,
		Logger:                      quiet{db},
		EventListener: &pebble.EventListener{
			BackgroundError: func(err error) { _ = db.check(err) },
			DataCorruption:  func(info pebble.DataCorruptionInfo) { _ = db.check(info.Details) },
		},
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10) // the lower levels inherit it
	var err error
	if db.pebble, err = pebble.Open(data, options); err != nil {
		return nil, err
	} else if err := db.Err(); err != nil {
		return nil, errors.Join(err, db.pebble.Close())
	}
	return db, nil
}

// Err is not nil once the store is damaged. Close then wipes it.
func (db *DB) Err() error {
	if damage := db.damage.Load(); damage != nil {
		return *damage
	}
	return nil
}

// check takes any error for damage, and returns the first.
func (db *DB) check(err error) error {
	if err != nil {
		damage := errors.New("the local store is damaged, and will be rebuilt") // pebble's words may quote keys
		if cause, ok := errors.AsType[*os.PathError](err); ok {
			damage = fmt.Errorf("the local store failed, and will be rebuilt: %w", cause)
		}
		db.damage.CompareAndSwap(nil, &damage)
	}
	return db.Err()
}

// write applies all that fill adds, or none of it. A crash loses only the latest writes.
func (db *DB) write(fill func(*pebble.Batch) error) error {
	if err := db.closeIterator(); err != nil {
		return err
	}
	batch := db.pebble.NewBatch()
	defer batch.Close() //nolint:errcheck // it only frees memory
	if err := fill(batch); err != nil {
		return db.check(err)
	}
	return db.check(batch.Commit(pebble.NoSync))
}

func (db *DB) closeIterator() (err error) {
	if db.iterator != nil {
		err, db.iterator = db.iterator.Close(), nil
	}
	return db.check(err)
}

// Close saves what is in memory, so that the next start has less to restore.
func (db *DB) Close() error {
	if db.closeIterator() == nil {
		if flushed, err := db.pebble.AsyncFlush(); db.check(err) == nil {
			select {
			case <-flushed:
			case <-time.After(flushPatience): // a flush that fails is tried for ever
			}
		}
	}
	err := db.pebble.Close()
	if db.Err() != nil {
		err = os.RemoveAll(db.data)
	}
	return errors.Join(err, db.lock.Close())
}

// quiet keeps pebble from writing to stderr and from ending the process.
type quiet struct{ db *DB }

func (quiet) Infof(string, ...any)  {}
func (quiet) Errorf(string, ...any) {}
func (q quiet) Fatalf(format string, args ...any) {
	cause := errors.New(format)
	for _, arg := range args {
		if err, ok := arg.(error); ok {
			cause = err
		}
	}
	_ = q.db.check(cause)
}
