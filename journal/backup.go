package journal

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"

	bolt "go.etcd.io/bbolt"

	"loupe/journal/event"
)

const (
	backupFormat  = 1
	manifestStart = `{"loupeBackup":`
)

// manifest is a backup's first line: what lies beside the chain, as it was at the event Last.
// The events up to that one follow.
type manifest struct {
	Format    int               `json:"loupeBackup"`
	Last      uint64            `json:"last"`
	Secrets   map[string][]byte `json:"secrets"`
	Bookmarks map[string]uint64 `json:"bookmarks"`
}

// Backup is the journal as it was at one moment, ready to be written out. Events never change, so
// it holds no transaction open, and the writer does not wait for it.
type Backup struct {
	journal  *Journal
	manifest manifest
}

// StartBackup journals that user makes a backup, and fixes its moment. It works on a full disk.
func (j *Journal) StartBackup(ctx context.Context, user string, how event.Backup) (*Backup, error) {
	if err := j.CheckArchives(); err != nil {
		return nil, err
	} else if err := j.AppendEventually(event.BackupStarted.New(event.JournalSubject(), user, how)); err != nil {
		return nil, err
	}
	m := manifest{Format: backupFormat, Bookmarks: make(map[string]uint64)}
	err := j.view(func(tx *bolt.Tx) (err error) {
		m.Last = lastStored(tx)
		m.Secrets, err = secretsIn(tx)
		return errors.Join(err, tx.Bucket(bookmarksBucket).ForEach(func(follower, seq []byte) error {
			m.Bookmarks[string(follower)] = number(seq)
			return nil
		}))
	})
	// A transaction can be seen before its fsync has returned.
	for head := j.Head(); err == nil && head < m.Last; head = j.Head() {
		select {
		case <-j.Cursor(Query{After: head}).Ready():
			err = j.Writable()
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return &Backup{j, m}, j.advise(err)
}

// Stream writes the backup as gzipped JSON Lines, archived events included, and checks their chain.
func (b *Backup) Stream(ctx context.Context, to io.Writer) error {
	buffered := bufio.NewWriterSize(to, 64<<10)
	packed, _ := gzip.NewWriterLevel(buffered, gzip.BestSpeed) // the level is valid
	if err := b.writeLines(b.journal.linesUpTo(ctx, b.manifest.Last), packed); err != nil {
		// With no trailer, gzip too calls the file incomplete.
		_, _ = io.WriteString(packed, FailureLine(err))
		_, _ = packed.Flush(), buffered.Flush()
		return err
	}
	return errors.Join(packed.Close(), buffered.Flush())
}

func (b *Backup) writeLines(lines iter.Seq2[[]byte, error], to io.Writer) error {
	if err := json.NewEncoder(to).Encode(b.manifest); err != nil {
		return err
	}
	last := link{hash: genesis}
	for line, err := range lines {
		if err == nil {
			last, err = last.follow(line)
		}
		if err != nil {
			return b.journal.advise(err)
		} else if _, err := to.Write(line); err != nil {
			return err
		} else if _, err := to.Write(newline); err != nil {
			return err
		}
	}
	if last.seq != b.manifest.Last {
		return b.journal.advise(fmt.Errorf("%w: the events after event %d cannot be found", ErrDamaged, last.seq))
	}
	return nil
}
