package journal

import (
	"bytes"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// A read copies one chunk and closes its transaction, because an open one stalls the writer
// whenever the file grows.
const (
	chunkEvents = 256
	chunkBytes  = 1 << 20
	// followerChunkBytes is less, because thousands of stalled subscribers may each hold one.
	followerChunkBytes = 32 << 10
)

type storedEvent struct {
	seq   uint64
	bytes []byte
}

// chunk is the next events that may match.
type chunk struct {
	events  []storedEvent
	room    int    // in bytes
	reached uint64 // the seq up to which the journal was searched
}

// add reports whether there is room for more.
func (c *chunk) add(seq uint64, stored []byte) bool {
	c.events, c.room = append(c.events, storedEvent{seq, bytes.Clone(stored)}), c.room-len(stored)
	if len(c.events) == chunkEvents || c.room <= 0 {
		c.reached = seq
		return false
	}
	return true
}

func (c *Cursor) copyChunk(end uint64, room int) (next chunk, err error) {
	next.room = room
	if !c.placed {
		if err := c.journal.view(func(tx *bolt.Tx) (err error) { c.at, err = lastBefore(tx, c.query.From, c.at, end); return err }); err != nil {
			return next, err
		}
		c.placed = true
	}
	if next.reached = end; c.at >= end {
		return next, nil
	}
	var (
		seqs     []uint64 // nil for all
		archived *block
		first    = c.at + 1
	)
	if c.terms != nil {
		if seqs, next.reached, err = c.journal.index.lookUp(c.journal, c.terms, c.at, end); err != nil || len(seqs) == 0 {
			return next, err
		}
		first = seqs[0]
	}
	err = c.journal.view(func(tx *bolt.Tx) (err error) {
		if archived, err = blockFrom(tx, first); err != nil || archived != nil {
			return err
		}
		events := tx.Bucket(eventsBucket)
		if seqs == nil {
			return next.scan(events, c.at)
		}
		for _, seq := range seqs {
			if !next.add(seq, events.Get(key(seq))) {
				break
			}
		}
		return nil
	})
	if err != nil || archived == nil {
		return next, err
	}
	return c.copyArchived(archived, seqs, next.reached)
}

// scan trusts no key: a damaged one would end the read early, or send it back.
func (c *chunk) scan(events *bolt.Bucket, after uint64) error {
	scan := events.Cursor()
	for k, stored := scan.Seek(key(after + 1)); k != nil; k, stored = scan.Next() {
		seq := number(k)
		if seq <= after || seq > c.reached && seq != SeqOf(stored) && seq != after+1 {
			return fmt.Errorf("%w: the event after event %d is stored as %d", ErrDamaged, after, seq)
		} else if seq > c.reached || !c.add(seq, stored) {
			break
		}
		after = seq
	}
	return nil
}

func (c *Cursor) copyArchived(b *block, seqs []uint64, end uint64) (next chunk, err error) {
	next.reached = min(b.Last, end)
	if c.pastTo = !c.query.To.IsZero() && b.FirstTime.After(c.query.To); c.pastTo || b.First > end {
		return next, nil
	}
	if next.events, err = c.journal.readBlock(b); err != nil && c.query.SkipLost {
		if c.query.OnLost != nil {
			c.query.OnLost(Loss{File: b.File, Last: next.reached})
		}
		return next, nil
	}
	next.events = slices.DeleteFunc(next.events, func(e storedEvent) bool {
		_, wanted := slices.BinarySearch(seqs, e.seq)
		return e.seq <= c.at || e.seq > end || seqs != nil && !wanted
	})
	return next, err
}
