// Package journal is Loupe's memory: a hash-chained log of events in a bbolt file that is at
// once the state, the audit log and the live feed.
//
// Append writes, a Cursor reads and follows, and State shows the fold of everything so far.
package journal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"

	"loupe/journal/state"
)

var (
	// ErrInUse occurs when another process has the file open.
	ErrInUse = errors.New("another Loupe is already using it")
	// ErrNewer occurs when a newer Loupe wrote the file. The file is left untouched.
	ErrNewer = errors.New("a newer Loupe wrote it")
	// ErrDamaged occurs when the file is not a whole journal.
	ErrDamaged = errors.New("it is damaged")
	// ErrUnwritable occurs when events could not be stored.
	ErrUnwritable = errors.New("the journal cannot be written")
)

const (
	defaultSnapshotEvery = 50_000
	defaultIndexEvery    = 16_384
)

// Options tunes a journal. The zero value is fine.
type Options struct {
	MaxBytes      int64         // writes fail rather than grow the file past it; zero for no limit
	SnapshotEvery int           // in events
	IndexEvery    int           // likewise
	Retention     time.Duration // the age at which events move to archive files; zero for never
	Now           func() time.Time
	Log           *slog.Logger
}

// Journal is an open journal file. It is safe for concurrent use.
type Journal struct {
	db     *bolt.DB
	writer *writer
	index  index
	path   string
	flaw   error // damage in a stopped journal that can still be read

	archiving sync.Mutex // lets one Archive run at a time
	upkeep    sync.WaitGroup
	endUpkeep context.CancelFunc

	conditional sync.Mutex // held by AppendIf from its check to its commit

	mu      sync.RWMutex // guards the fields below, which only the writer changes
	head    *state.State
	grown   chan struct{} // closed and replaced after each commit
	recent  recent
	failure error
}

// Open opens the journal at path, creating it if there is none.
func Open(path string, options Options) (*Journal, error) {
	options.SnapshotEvery = cmp.Or(options.SnapshotEvery, defaultSnapshotEvery)
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	if options.Now == nil {
		options.Now = time.Now
	}
	j := &Journal{path: path, grown: make(chan struct{})}
	j.index.every = cmp.Or(options.IndexEvery, defaultIndexEvery)
	err := survivingDamage(func() (err error) {
		if j.db, err = openFile(path, options.MaxBytes); err == nil {
			j.writer, err = newWriter(j, options)
		}
		return err
	})
	if err != nil {
		return nil, j.failToOpen(err)
	}
	go j.writer.run()
	ctx, cancel := context.WithCancel(context.Background())
	j.endUpkeep = cancel
	j.upkeep.Go(func() { j.keepUp(ctx, options) })
	return j, nil
}

// beside gives the path of a file in the journal's directory.
func (j *Journal) beside(name string) string { return filepath.Join(filepath.Dir(j.path), name) }

func (j *Journal) failToOpen(err error) error {
	if j.db != nil {
		_ = j.db.Close() // the first error is the one to report
	}
	return j.advise(fmt.Errorf("open journal %s: %w", j.path, err))
}

// keepUp does the work that a start need not wait for.
func (j *Journal) keepUp(ctx context.Context, options Options) {
	if err := j.CheckArchives(); err != nil {
		options.Log.Warn("lists leave out some archived events, and verify, export and backup will fail", "error", err)
	}
	if err := j.renewSnapshots(ctx); err != nil && ctx.Err() == nil {
		options.Log.Warn("could not renew the snapshots, so past states are slow to replay", "error", err)
	}
	if options.Retention > 0 {
		j.retain(ctx, options)
	}
}

// Close commits what is queued and closes the file.
func (j *Journal) Close() error {
	if j.writer == nil { // it was opened only to be read
		return j.db.Close()
	}
	j.endUpkeep()
	j.upkeep.Wait()
	return errors.Join(j.writer.stop(), j.db.Close())
}

// Head returns the seq of the last durable event, or zero if there is none.
func (j *Journal) Head() uint64 {
	return Fold(j, func(s *state.State) uint64 { return s.Seq })
}

// Fold returns what take picks from the state after the last durable event.
// take must be quick, must modify nothing, and must copy any of the state's maps that it keeps.
func Fold[T any](j *Journal, take func(*state.State) T) T {
	j.mu.RLock()
	defer j.mu.RUnlock()
	return take(j.head)
}

// Writable returns nil, or why the last commit failed.
func (j *Journal) Writable() error {
	j.mu.RLock()
	defer j.mu.RUnlock()
	return j.failure
}

// Secrets returns every stored secret by its reference.
func (j *Journal) Secrets() (secrets map[string][]byte, err error) {
	err = j.view(func(tx *bolt.Tx) (err error) { secrets, err = secretsIn(tx); return err })
	return secrets, err
}

func secretsIn(tx *bolt.Tx) (map[string][]byte, error) {
	secrets := make(map[string][]byte)
	return secrets, tx.Bucket(secretsBucket).ForEach(func(reference, secret []byte) error {
		secrets[string(reference)] = bytes.Clone(secret)
		return nil
	})
}
