package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"

	"loupe/journal/durable"
	"loupe/journal/event"
)

// ErrOccupied occurs when a restore finds a journal, or its archives, in the way.
var ErrOccupied = errors.New("a restore overwrites nothing")

// restoreBatch divides the distance between snapshots, so that they fall where a server's would.
const restoreBatch = 10_000

// Restore builds a journal at path from a backup or an unfiltered export. The file appears only
// after every event has been checked and replayed.
func Restore(ctx context.Context, path string, from io.Reader, watch Watch) (found Copy, err error) {
	dir := filepath.Dir(path)
	if _, err := os.Lstat(path); err == nil {
		return found, fmt.Errorf("%w: move %s aside, or choose another directory", ErrOccupied, path)
	} else if hasArchives(path) {
		return found, fmt.Errorf("%w: move %s aside, since a backup holds its archived events too", ErrOccupied, filepath.Join(dir, archiveDir))
	} else if _, err := os.Lstat(dir); err != nil {
		defer func() { _ = os.Remove(dir) }() // which removes only an empty one
	}
	if err := durable.MakeDir(dir); err != nil {
		return found, err
	}
	err = durable.Write(path, func(draft *os.File) error {
		db, err := bolt.Open(draft.Name(), 0o600, &bolt.Options{NoSync: true}) // Write syncs
		if err != nil {
			return err
		}
		r := &restoration{db: db, replay: newReplay()}
		r.index.every, r.index.recent = defaultIndexEvery, make(map[term][]uint64)
		if err = db.Update(createBuckets); err == nil {
			found, err = readCopy(ctx, from, watch, r.add)
		}
		if err == nil {
			err = r.finish(found, time.Now())
		}
		return errors.Join(err, db.Close())
	})
	return found, err
}

// restoration is a journal file that nobody else can see yet.
type restoration struct {
	replay
	db      *bolt.DB
	index   index
	pending []Entry
}

func (r *restoration) add(line []byte) error {
	entry, err := decode(SeqOf(line), bytes.Clone(line))
	if err != nil {
		return err
	} else if err := r.apply(entry); err != nil {
		return err
	} else if r.pending = append(r.pending, entry); len(r.pending) < restoreBatch {
		return nil
	}
	return r.flush()
}

func (r *restoration) flush() error {
	if err := r.db.Update(func(tx *bolt.Tx) error { return putEvents(tx, r.pending) }); err != nil {
		return err
	}
	r.index.add(r.pending...)
	r.pending = r.pending[:0]
	if err := r.index.flushIfDue(r.db); err != nil || r.sinceSnapshot < defaultSnapshotEvery {
		return err
	}
	r.sinceSnapshot = 0
	return writeSnapshot(r.db, r.state, r.last)
}

func (r *restoration) finish(found Copy, now time.Time) error {
	from, secrets, bookmarks := "backup", found.manifest.Secrets, found.manifest.Bookmarks
	maps.DeleteFunc(secrets, func(reference string, _ []byte) bool { _, isLogin := r.state.Logins[reference]; return isLogin })
	if !found.IsBackup {
		// Without a bookmark, a channel would be sent everything since it was created.
		from, bookmarks = "export", make(map[string]uint64)
		for id := range r.state.Channels {
			bookmarks[event.ChannelSubject(id).Stream] = r.last.seq
		}
	}
	draft := event.JournalRestored.New(event.JournalSubject(), event.Loupe, event.Restoration{From: from, Last: r.last.seq})
	encoded, err := draft.Encode()
	if err != nil {
		return err
	}
	// The lost journal went on past the backup, and followers hold its seqs, so none may be used again.
	jumped := r.last
	jumped.seq = max(jumped.seq, uint64(max(now.UnixMicro()-1, 0)))
	if err := r.add(jumped.next(draft, encoded, now).Bytes); err != nil {
		return err
	} else if err := r.flush(); err != nil {
		return err
	}
	return r.db.Update(func(tx *bolt.Tx) error {
		for follower, seq := range bookmarks {
			if err := tx.Bucket(bookmarksBucket).Put([]byte(follower), key(seq)); err != nil {
				return err
			}
		}
		return writeSecrets(tx, secrets)
	})
}
