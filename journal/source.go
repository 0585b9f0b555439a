package journal

import (
	"context"
	"errors"
	"iter"
	"math"

	bolt "go.etcd.io/bbolt"

	"loupe/journal/state"
)

// Source is a history to ask questions of: a Journal, or an Export.
type Source interface {
	// Read yields the events that match, oldest first. An error ends it.
	Read(ctx context.Context, q Query) iter.Seq2[Entry, error]
	// Lines yields every event's bytes, undecoded. Each is valid until the next.
	Lines(ctx context.Context) iter.Seq2[[]byte, error]
	// At returns the last event at or before a point. Its errors include ErrNoSuchPoint.
	At(ctx context.Context, p Point) (Entry, error)
	// StateAt returns the state as it was after the event seq.
	StateAt(seq uint64) (*state.State, error)
	Close() error
}

// ErrNoSuchPoint occurs when a point lies before the first event, or is a seq past the last.
var ErrNoSuchPoint = errors.New("the journal does not reach that point")

// OpenStopped opens the journal of a server that is not running, to read it. It changes nothing
// and replays nothing, so that a damaged file can be examined. Damage that leaves the file safe
// to read is reported after the last event.
func OpenStopped(path string) (*Journal, error) {
	j := &Journal{path: path, head: state.New()}
	j.index.every = math.MaxInt // what the stored index lacks stays in memory
	var flaw error
	err := survivingDamage(func() (err error) {
		if j.db, flaw, err = openToRead(path); err != nil {
			return err
		}
		err = j.view(func(tx *bolt.Tx) error { j.head.Seq = lastStored(tx); return nil })
		if err != nil && flaw != nil { // the last page is bad, and those before it can still be saved
			j.head.Seq, err = math.MaxInt64, nil
		}
		return err
	})
	if err != nil {
		return nil, j.failToOpen(err)
	}
	j.index.useless = flaw != nil || j.index.catchUp(j) != nil // a read that meets the damage will report it
	j.flaw = flaw
	return j, nil
}

// Lines yields every durable event's bytes, undecoded.
func (j *Journal) Lines(ctx context.Context) iter.Seq2[[]byte, error] {
	return j.linesUpTo(ctx, j.Head())
}

func (j *Journal) linesUpTo(ctx context.Context, end uint64) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for c := j.Cursor(Query{}); c.at < end; {
			chunk, err := c.copyChunk(end, chunkBytes)
			for _, stored := range chunk.events { // even those just before damage
				if !yield(stored.bytes, nil) {
					return
				}
			}
			if err = errors.Join(err, ctx.Err()); err != nil {
				yield(nil, j.advise(err))
				return
			}
			c.at = chunk.reached
		}
		if j.flaw != nil {
			yield(nil, j.advise(j.flaw))
		}
	}
}
