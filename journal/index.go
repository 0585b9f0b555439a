package journal

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	bolt "go.etcd.io/bbolt"
)

// index finds the events of a stream or a type. Its newest part is in memory and is stored a
// block at a time, because a key per event would dirty a page per event.
// Time needs no index: it never decreases, so a binary search finds it.
type index struct {
	every    int  // events in a block
	useless  bool // a stopped journal's could not be completed
	unstored int  // only the writer touches it

	mu     sync.RWMutex // guards the fields below, which only the writer changes
	stored uint64       // the seq that the file's part reaches
	recent map[term][]uint64
	last   uint64
}

// storedKey holds index.stored. It is shorter than any term's key.
var storedKey = []byte("stored")

// term is a stream or a type.
type term struct{ field, value string }

func streamTerm(stream string) term { return term{"stream", stream} }
func typeTerm(name string) term     { return term{"type", name} }

// key is a hash of the term, because a group's name may be longer than a bbolt key, and a seq.
func (t term) key(seq uint64) []byte {
	sum := sha256.Sum256([]byte(t.field + ":" + t.value))
	return binary.BigEndian.AppendUint64(sum[:12], seq)
}

func (x *index) add(entries ...Entry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for i := range entries {
		e := &entries[i]
		for _, t := range [...]term{streamTerm(e.Stream), typeTerm(e.Type)} {
			x.recent[t] = append(x.recent[t], e.Seq)
		}
		x.last = e.Seq
	}
	x.unstored += len(entries)
}

func (x *index) flushIfDue(db *bolt.DB) error {
	if x.unstored < x.every {
		return nil
	}
	return x.flush(db)
}

// flush stores each term's seqs as deltas, under the term and the last of them.
func (x *index) flush(db *bolt.DB) error {
	x.unstored = 0 // after a failure, wait another block before trying again
	blocks := map[string][]byte{string(storedKey): key(x.last)}
	for t, seqs := range x.recent {
		var deltas []byte
		previous := uint64(0)
		for _, seq := range seqs {
			deltas, previous = binary.AppendUvarint(deltas, seq-previous), seq
		}
		blocks[string(t.key(previous))] = deltas
	}
	err := db.Update(func(tx *bolt.Tx) error {
		bucket := tx.Bucket(indexBucket)
		for _, k := range slices.Sorted(maps.Keys(blocks)) { // bbolt is far faster in key order
			if err := bucket.Put([]byte(k), blocks[k]); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.stored, x.recent = x.last, make(map[term][]uint64)
	}
	return err
}

// catchUp indexes the events that the file's part does not reach.
func (x *index) catchUp(j *Journal) error {
	x.recent = make(map[term][]uint64)
	err := j.view(func(tx *bolt.Tx) error {
		if tx.Bucket(indexBucket) == nil { // only a stopped journal may lack it
			return nil
		} else if reach := tx.Bucket(indexBucket).Get(storedKey); len(reach) == keySize {
			x.stored = number(reach)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for entry, err := range j.Read(context.Background(), Query{After: x.stored}) {
		if err != nil {
			return err
		}
		x.add(entry)
		_ = x.flushIfDue(j.db) // a full disk must not keep the journal from being read
	}
	return nil
}

// lookUp returns, in order, up to a chunk of the seqs above after that have any of the terms.
// No other seq up to reached has one, and reached is at most end.
func (x *index) lookUp(j *Journal, terms []term, after, end uint64) (seqs []uint64, reached uint64, err error) {
	x.mu.RLock()
	stored := x.stored
	if reached = end; after >= stored {
		for _, t := range terms {
			first, _ := slices.BinarySearch(x.recent[t], after+1)
			seqs = append(seqs, x.recent[t][first:min(first+chunkEvents, len(x.recent[t]))]...)
		}
	}
	x.mu.RUnlock()
	if after < stored {
		reached = min(stored, end)
		err = j.view(func(tx *bolt.Tx) error {
			for _, t := range terms {
				seqs = append(seqs, storedSeqs(tx, t, after)...)
			}
			return nil
		})
	}
	seqs = slices.DeleteFunc(seqs, func(seq uint64) bool { return seq > reached })
	slices.Sort(seqs)
	if seqs = slices.Compact(seqs); len(seqs) >= chunkEvents {
		seqs, reached = seqs[:chunkEvents], seqs[chunkEvents-1]
	}
	return seqs, reached, err
}

// storedSeqs returns a term's first chunk of seqs above after, each once. Blocks overlap after a flush
// that failed at its last fsync.
func storedSeqs(tx *bolt.Tx, t term, after uint64) (seqs []uint64) {
	from := t.key(after + 1)
	c := tx.Bucket(indexBucket).Cursor()
	for k, deltas := c.Seek(from); bytes.HasPrefix(k, from[:len(from)-keySize]); k, deltas = c.Next() {
		for seq := uint64(0); ; {
			delta, n := binary.Uvarint(deltas)
			if n <= 0 {
				break
			}
			if seq, deltas = seq+delta, deltas[n:]; seq > after {
				if seqs, after = append(seqs, seq), seq; len(seqs) == chunkEvents {
					return seqs
				}
			}
		}
	}
	return seqs
}
