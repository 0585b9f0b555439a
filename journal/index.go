package journal

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	bolt "go.etcd.io/bbolt"

	"loupe/journal/event"
)

// The index finds the events of a stream or a type. It is written a block of events at a time,
// because a key per event would dirty a page per event; readers scan the short tail after it.
// Time needs no index: it never decreases, so a binary search finds it.

const indexBlock = 1024 // events

// indexedKey holds the seq that the index reaches. It is shorter than any term's key.
var indexedKey = []byte("indexed")

// term is a stream or a type.
type term struct{ field, value string }

func streamTerm(stream string) term { return term{"stream", stream} }
func typeTerm(name string) term     { return term{"type", name} }

// prefix is a hash, because a group's name may be longer than a bbolt key.
func (t term) prefix() []byte {
	sum := sha256.Sum256([]byte(t.field + ":" + t.value))
	return sum[:12:12]
}

// indexer holds the part of the index that is not written yet.
type indexer struct {
	pending map[term][]uint64
	events  int
	through uint64
}

func (x *indexer) add(e event.Event) {
	if x.pending == nil {
		x.pending = make(map[term][]uint64)
	}
	for _, t := range [...]term{streamTerm(e.Stream), typeTerm(e.Type)} {
		x.pending[t] = append(x.pending[t], e.Seq)
	}
	x.events, x.through = x.events+1, e.Seq
}

// flushIfDue stores each term's seqs as deltas, under the term and the last of them.
func (x *indexer) flushIfDue(db *bolt.DB) error {
	if x.events < indexBlock {
		return nil
	}
	x.events = 0 // after a failure, wait another block before trying again
	err := db.Update(func(tx *bolt.Tx) error {
		index := tx.Bucket(indexBucket)
		for t, seqs := range x.pending {
			var deltas []byte
			previous := uint64(0)
			for _, seq := range seqs {
				deltas, previous = binary.AppendUvarint(deltas, seq-previous), seq
			}
			if err := index.Put(append(t.prefix(), key(previous)...), deltas); err != nil {
				return err
			}
		}
		return index.Put(indexedKey, key(x.through))
	})
	if err == nil {
		clear(x.pending)
	}
	return err
}

// catchUp indexes the events that the stored index does not reach.
func (x *indexer) catchUp(j *Journal) error {
	if err := j.db.View(func(tx *bolt.Tx) error { x.through = indexedThrough(tx); return nil }); err != nil {
		return err
	}
	for entry, err := range j.Read(context.Background(), Query{After: x.through}) {
		if err != nil {
			return err
		}
		x.add(entry.Event)
		_ = x.flushIfDue(j.db) // a full disk must not keep the journal from being read
	}
	return nil
}

func indexedThrough(tx *bolt.Tx) uint64 {
	if stored := tx.Bucket(indexBucket).Get(indexedKey); len(stored) == keySize {
		return number(stored)
	}
	return 0
}

// lookUp returns, in order, the first limit indexed seqs above after that have any of the terms.
func lookUp(tx *bolt.Tx, terms []term, after uint64, limit int) []uint64 {
	var found []uint64
	for _, t := range terms {
		prefix, enough := t.prefix(), len(found)+limit
		c := tx.Bucket(indexBucket).Cursor()
		for k, deltas := c.Seek(append(prefix, key(after+1)...)); bytes.HasPrefix(k, prefix) && len(found) < enough; k, deltas = c.Next() {
			for seq := uint64(0); len(deltas) > 0; {
				delta, n := binary.Uvarint(deltas)
				if n <= 0 {
					break
				}
				if seq, deltas = seq+delta, deltas[n:]; seq > after {
					found = append(found, seq)
				}
			}
		}
	}
	slices.Sort(found)
	found = slices.Compact(found)
	return found[:min(len(found), limit)]
}
