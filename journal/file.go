package journal

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"os"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// The layouts of the file, which docs/journal.md describes. A journal takes the second when it
// first archives, so that a build that knows nothing of archives refuses it.
const (
	plainFormat    = 1
	archivedFormat = 2
	formatVersion  = archivedFormat // the newest that this build reads
)

var (
	metaBucket      = []byte("meta")
	eventsBucket    = []byte("events")
	secretsBucket   = []byte("secrets")
	bookmarksBucket = []byte("bookmarks")
	indexBucket     = []byte("index")     // a cache
	snapshotsBucket = []byte("snapshots") // a cache
	blocksBucket    = []byte("blocks")    // of archived events, in format 2 only

	buckets = [][]byte{metaBucket, eventsBucket, secretsBucket, bookmarksBucket, indexBucket, snapshotsBucket}

	formatKey = []byte("format")
)

// lockPatience lets a server that was just killed release the file.
const lockPatience = time.Second

func openFile(path string, maxBytes int64) (*bolt.DB, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := checkNeverExisted(path); err != nil {
			return nil, err
		} else if err := createFile(path); err != nil {
			return nil, err
		}
	}
	// Opening it for writing would already trust its list of free pages.
	db, flaw, err := openToRead(path)
	if err != nil {
		return nil, err
	} else if err := errors.Join(flaw, db.Close()); err != nil {
		return nil, err
	}
	db, err = openExisting(path, bolt.Options{MaxSize: int(min(maxBytes, 1<<(bits.UintSize-1)-1))})
	if err != nil {
		return nil, err
	}
	var complete bool
	err = db.View(func(tx *bolt.Tx) error {
		complete = tx.Bucket(bookmarksBucket) != nil && tx.Bucket(indexBucket) != nil && tx.Bucket(snapshotsBucket) != nil
		return nil
	})
	if err == nil && !complete {
		err = db.Update(createBuckets)
	}
	return db, err
}

// openToRead returns a flaw as inspectPages does.
func openToRead(path string) (db *bolt.DB, flaw, err error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, cmp.Or(checkNeverExisted(path), err)
	} else if err != nil {
		return nil, nil, err
	} else if !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%w: it is a directory or a device, not a file", ErrDamaged)
	} else if info.Size() == 0 {
		return nil, nil, fmt.Errorf("%w: the file is empty", ErrDamaged) // bbolt would start afresh
	}
	if db, err = openExisting(path, bolt.Options{ReadOnly: true}); err != nil {
		return nil, nil, err
	}
	if err = survivingDamage(func() (err error) { flaw, err = inspect(db); return err }); err != nil {
		_ = db.Close() // the first error is the one to report
		return nil, nil, err
	}
	return db, flaw, nil
}

func openExisting(path string, options bolt.Options) (*bolt.DB, error) {
	options.Timeout = lockPatience
	db, err := bolt.Open(path, 0o600, &options)
	if _, system := errors.AsType[*fs.PathError](err); system {
		return nil, err
	} else if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, ErrInUse
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return db, nil
}

// createFile builds the file under another name, so that a crash never leaves half a journal.
func createFile(path string) error {
	draft := fmt.Sprintf("%s.new-%d", path, os.Getpid())
	defer func() { _ = os.Remove(draft) }()
	db, err := bolt.Open(draft, 0o600, &bolt.Options{Timeout: lockPatience})
	if err != nil {
		return err
	}
	if err := errors.Join(db.Update(createBuckets), db.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link cannot replace a journal that another server has just created.
	if err := os.Link(draft, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return os.Rename(draft, path) // a file system without links
	}
	return nil
}

func createBuckets(tx *bolt.Tx) error {
	for _, name := range buckets {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	if tx.Bucket(metaBucket).Get(formatKey) != nil {
		return nil
	}
	return tx.Bucket(metaBucket).Put(formatKey, key(plainFormat))
}

func checkFormat(tx *bolt.Tx) error {
	meta := tx.Bucket(metaBucket)
	if meta == nil || len(meta.Get(formatKey)) != keySize {
		return fmt.Errorf("%w: it is not a Loupe journal", ErrDamaged)
	}
	format := number(meta.Get(formatKey))
	if err := CanRead(format); err != nil {
		return err
	}
	if tx.Bucket(eventsBucket) == nil || tx.Bucket(secretsBucket) == nil || format == archivedFormat && tx.Bucket(blocksBucket) == nil {
		return fmt.Errorf("%w: a bucket is missing", ErrDamaged)
	}
	return nil
}

func (j *Journal) view(read func(*bolt.Tx) error) error {
	return survivingDamage(func() error { return j.db.View(read) })
}

const keySize = 8

// key encodes a number so that keys sort in its order.
func key(n uint64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, keySize), n) }

func number(key []byte) uint64 { return binary.BigEndian.Uint64(key) }
