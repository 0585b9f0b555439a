package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"

	"loupe/journal/event"
)

const (
	queueSize   = 1024
	maxHeldBack = 32 << 20 // bytes of events that wait in memory for a failing journal
	retryEvery  = time.Second
)

// writer is the one goroutine that changes the file. Each commit takes whatever is queued,
// so concurrent callers share an fsync and a lone one waits for no timer.
type writer struct {
	journal *Journal
	options Options
	queue   chan *submission
	stopped chan struct{}

	closing sync.RWMutex // keeps enqueue from sending on a closed queue
	closed  bool

	// Only run touches the rest.
	last          link
	sinceSnapshot int
	heldBack      []*submission // not empty exactly while commits fail
	heldBytes     int
}

func newWriter(j *Journal, options Options) (*writer, error) {
	w := &writer{journal: j, options: options, queue: make(chan *submission, queueSize), stopped: make(chan struct{})}
	var (
		last     uint64
		archived *block
	)
	err := j.view(func(tx *bolt.Tx) (err error) {
		last = lastStored(tx)
		archived, err = blockUpTo(tx, last)
		return err
	})
	if err != nil {
		return nil, err
	}
	replayed, err := j.replay(context.Background(), last)
	if errors.Is(err, ErrArchive) {
		return nil, fmt.Errorf("this build has no snapshot that it can use, as after an upgrade, and must replay the archives once: %w", err)
	} else if err != nil {
		return nil, err
	} else if replayed.last.seq != last {
		return nil, fmt.Errorf("%w: the events after event %d cannot be found", ErrDamaged, replayed.last.seq)
	}
	j.head, w.last, w.sinceSnapshot = replayed.state, replayed.last, replayed.sinceSnapshot
	if err := j.index.catchUp(j); err != nil {
		return nil, err
	}
	if archived != nil && replayed.from < archived.Last {
		w.sinceSnapshot = options.SnapshotEvery // so that the next start does without the archives
	}
	w.refreshCaches()
	return w, nil
}

func (w *writer) enqueue(s *submission) bool {
	w.closing.RLock()
	defer w.closing.RUnlock()
	if !w.closed {
		w.queue <- s
	}
	return !w.closed
}

func (w *writer) stop() error {
	w.closing.Lock()
	if !w.closed {
		w.closed = true
		close(w.queue)
	}
	w.closing.Unlock()
	<-w.stopped
	if len(w.heldBack) > 1 {
		return fmt.Errorf("%d held-back writes are lost: %w", len(w.heldBack)-1, w.journal.Writable())
	}
	return nil
}

func (w *writer) run() {
	defer close(w.stopped)
	for open := true; open; {
		var (
			batch []*submission
			retry <-chan time.Time
			first *submission
		)
		if len(w.heldBack) > 0 {
			retry = time.After(retryEvery)
		}
		select {
		case first, open = <-w.queue:
			if open {
				batch = append(make([]*submission, 0, 1+len(w.queue)), first)
			}
		case <-retry:
		}
		for range len(w.queue) {
			batch = append(batch, <-w.queue)
		}
		w.commit(batch)
	}
}

func (w *writer) commit(batch []*submission) {
	all := slices.Concat(w.heldBack, batch)
	if len(all) == 0 {
		return
	}
	var entries []Entry
	err := survivingDamage(func() error {
		// Events must be in the stored index before they leave, or a start would need their archive.
		if slices.ContainsFunc(batch, func(s *submission) bool { return s.removal != nil }) && len(w.journal.index.recent) > 0 {
			if err := w.journal.index.flush(w.journal.db); err != nil {
				return err
			}
		}
		return w.journal.db.Update(func(tx *bolt.Tx) (err error) {
			entries, err = w.write(tx, all)
			return err
		})
	})
	if err != nil {
		w.fail(batch, fmt.Errorf("%w: %w", ErrUnwritable, err))
		return
	}
	if len(w.heldBack) > 0 {
		w.options.Log.Info("the journal can be written again")
		w.heldBack, w.heldBytes = nil, 0
	}
	w.publish(all, entries)
	for _, s := range batch {
		s.done <- nil
	}
	w.last = entries[len(entries)-1].link()
	w.sinceSnapshot += len(entries)
	w.refreshCaches()
}

func (w *writer) write(tx *bolt.Tx, submissions []*submission) ([]Entry, error) {
	events := tx.Bucket(eventsBucket)
	if len(w.heldBack) > 0 {
		// A commit that failed at its last fsync may have left events that nobody was shown.
		for c := events.Cursor(); ; {
			if k, _ := c.Seek(key(w.last.seq + 1)); k == nil {
				break
			} else if err := c.Delete(); err != nil {
				return nil, err
			}
		}
	}
	entries := make([]Entry, 0, len(submissions))
	last, now := w.last, w.options.Now()
	for _, s := range submissions {
		for _, p := range s.events {
			entry := last.next(p.draft, p.encoded, now)
			if err := writeSecrets(tx, p.draft.Secrets); err != nil {
				return nil, err
			}
			entries, last = append(entries, entry), entry.link()
		}
		if s.removal != nil {
			if err := s.removal(tx); err != nil {
				return nil, err
			}
		}
	}
	return entries, putEvents(tx, entries)
}

// putEvents also keeps the last seq in the bucket's header, on another page, which shows if the last events are lost.
func putEvents(tx *bolt.Tx, entries []Entry) error {
	events := tx.Bucket(eventsBucket)
	events.FillPercent = 1 // keys only ever rise
	for _, entry := range entries {
		if err := events.Put(key(entry.Seq), entry.Bytes); err != nil {
			return err
		}
	}
	if len(entries) == 0 {
		return nil
	}
	return events.SetSequence(entries[len(entries)-1].Seq)
}

func writeSecrets(tx *bolt.Tx, secrets map[string][]byte) (err error) {
	for reference, secret := range secrets {
		if secret == nil {
			err = tx.Bucket(secretsBucket).Delete([]byte(reference))
		} else {
			err = tx.Bucket(secretsBucket).Put([]byte(reference), secret)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// publish indexes durable entries and folds them into the head, which lets followers read them.
func (w *writer) publish(submissions []*submission, entries []Entry) {
	j := w.journal
	j.index.add(entries...)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.recent.add(entries)
	for _, s := range submissions {
		for _, p := range s.events {
			p.step.Apply(j.head, entries[0].Event)
			entries = entries[1:]
		}
	}
	j.failure = nil
	close(j.grown)
	j.grown = make(chan struct{})
}

func (w *writer) fail(batch []*submission, err error) {
	w.journal.mu.Lock()
	w.journal.failure = err
	w.journal.mu.Unlock()
	if len(w.heldBack) == 0 {
		w.options.Log.Error("changes are refused until the journal can be written", "error", err)
		// Retrying this event is also how the writer learns that the trouble is over.
		gap := event.JournalRecovered.New(event.JournalSubject(), event.Loupe,
			event.WriteFailure{Since: w.options.Now().UTC(), Reason: err.Error()})
		if notice, err := newSubmission([]event.Draft{gap}, true); err == nil {
			w.heldBack = append(w.heldBack, notice)
		}
	}
	for _, s := range batch {
		if !s.patient || w.heldBytes >= maxHeldBack {
			s.done <- err
			continue
		}
		w.heldBack = append(w.heldBack, s)
		for _, p := range s.events {
			w.heldBytes += len(p.encoded)
		}
		s.done <- nil
	}
}

// refreshCaches runs outside the events' transaction, so a cache can never fail an append.
func (w *writer) refreshCaches() {
	if err := survivingDamage(func() error { return w.journal.index.flushIfDue(w.journal.db) }); err != nil {
		w.options.Log.Warn("could not extend the journal's index", "error", err)
	}
	if w.sinceSnapshot >= w.options.SnapshotEvery {
		w.sinceSnapshot = 0
		// Only this goroutine changes the head, so it may read it without the lock.
		if err := survivingDamage(func() error { return writeSnapshot(w.journal.db, w.journal.head, w.last) }); err != nil {
			w.options.Log.Warn("could not write a snapshot", "error", err)
		}
	}
}
