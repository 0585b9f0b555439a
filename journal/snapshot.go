package journal

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"iter"

	bolt "go.etcd.io/bbolt"

	"loupe/journal/state"
)

// snapshot is the state after the event that its key names. Its checksum precedes it.
type snapshot struct {
	FoldVersion int          `json:"foldVersion"`
	Hash        string       `json:"hash"` // of that event
	State       *state.State `json:"state"`
}

func writeSnapshot(db *bolt.DB, s *state.State, last link) error {
	encoded, err := json.Marshal(snapshot{FoldVersion: state.Version, Hash: last.hash, State: s})
	if err != nil {
		return err
	}
	sum := sha256.Sum256(encoded)
	return db.Update(func(tx *bolt.Tx) error {
		return tx.Bucket(snapshotsBucket).Put(key(last.seq), append(sum[:], encoded...))
	})
}

// isCurrent tells this build's snapshots by their first bytes, since decoding one is slow.
func isCurrent(stored []byte) bool {
	return len(stored) > sha256.Size && bytes.HasPrefix(stored[sha256.Size:], fmt.Appendf(nil, `{"foldVersion":%d,`, state.Version))
}

func (j *Journal) snapshotAt(ctx context.Context, seq uint64) error {
	r, err := j.replay(ctx, seq)
	if err != nil {
		return err
	}
	return survivingDamage(func() error { return writeSnapshot(j.db, r.state, r.last) })
}

// renewSnapshots replaces those that other folds made, oldest first, each from the one before.
// Until it is done, a past state may take a long replay.
func (j *Journal) renewSnapshots(ctx context.Context) error {
	var stale []uint64
	err := j.view(func(tx *bolt.Tx) error {
		return tx.Bucket(snapshotsBucket).ForEach(func(k, stored []byte) error {
			if !isCurrent(stored) {
				stale = append(stale, number(k))
			}
			return nil
		})
	})
	for i := 0; i < len(stale) && err == nil; i++ {
		err = j.snapshotAt(ctx, min(stale[i], j.Head()))
	}
	return err
}

// replay is a fold in progress.
type replay struct {
	state         *state.State
	last          link
	from          uint64 // the snapshot's seq
	sinceSnapshot int
}

// newReplay starts before the first event.
func newReplay() replay { return replay{state: state.New(), last: link{hash: genesis}} }

// nearestSnapshot starts from the last usable snapshot at or before seq, or else from nothing.
func nearestSnapshot(tx *bolt.Tx, seq uint64) replay {
	if tx.Bucket(snapshotsBucket) == nil { // only a stopped journal may lack it
		return newReplay()
	}
	c := tx.Bucket(snapshotsBucket).Cursor()
	k, stored := c.Seek(key(seq))
	if k == nil {
		k, stored = c.Last()
	}
	for ; k != nil; k, stored = c.Prev() {
		if number(k) > seq || !isCurrent(stored) || sha256.Sum256(stored[sha256.Size:]) != [sha256.Size]byte(stored) {
			continue
		}
		var s snapshot
		if json.Unmarshal(stored[sha256.Size:], &s) != nil || s.State == nil || s.State.Seq != number(k) {
			continue
		}
		if at, err := decode(number(k), tx.Bucket(eventsBucket).Get(k)); err == nil && at.Hash == s.Hash {
			return replay{state: s.State, last: at.link()}
		} else if b, _ := blockFrom(tx, number(k)); b != nil { // its event is archived, and the next one's hash will vouch for it
			return replay{state: s.State, last: link{seq: number(k), hash: s.Hash}}
		}
	}
	return newReplay()
}

// replay folds the events up to seq, checking the chain from the snapshot on.
func (j *Journal) replay(ctx context.Context, seq uint64) (r replay, err error) {
	if err := j.view(func(tx *bolt.Tx) error { r = nearestSnapshot(tx, seq); return nil }); err != nil {
		return r, err
	}
	r.from = r.last.seq
	err = r.fold(j.Cursor(Query{After: r.last.seq}).upTo(ctx, seq), seq)
	return r, err
}

// fold applies the entries up to seq, and checks their chain.
func (r *replay) fold(entries iter.Seq2[Entry, error], seq uint64) error {
	for entry, err := range entries {
		if err != nil || entry.Seq > seq {
			return err
		} else if err := r.last.check(entry); err != nil {
			return err
		} else if err := r.apply(entry); err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) apply(entry Entry) error {
	if !entry.Known() {
		return fmt.Errorf("%w: event %d is version %d of %q", ErrNewer, entry.Seq, entry.Version, entry.Type)
	} else if err := r.state.Apply(entry.Event); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	r.last = entry.link()
	r.sinceSnapshot++
	return nil
}

// StateAt returns the state as it was after the event seq, by the same folds as the head.
func (j *Journal) StateAt(seq uint64) (*state.State, error) {
	r, err := j.replay(context.Background(), min(seq, j.Head()))
	return r.state, j.advise(err)
}
