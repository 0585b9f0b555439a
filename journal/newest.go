package journal

import (
	"context"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// widestWindow is the most seqs that Newest searches between two chances to stop.
const widestWindow = 1 << 14

// Newest returns the last limit events that match and have a seq of at most last, newest first.
// It reads forwards through windows that step back, so it has the index and the archives as Read does.
// After each window it stops if tired says so. Older matches may remain up to rest; zero means none.
func (j *Journal) Newest(ctx context.Context, q Query, last uint64, limit int, tired func() bool) (found []Entry, rest uint64, err error) {
	low, high, err := j.span(q, min(last, j.Head()))
	for width := uint64(limit); err == nil && high > low; width = min(4*width, widestWindow) {
		q.After = high - min(width, high-low)
		var window []Entry
		room, dropped := limit-len(found), false
		for entry, err := range j.Cursor(q).upTo(ctx, high) {
			if err != nil {
				return nil, 0, err
			} else if window = append(window, entry); len(window) > room {
				window, dropped = window[1:], true
			}
		}
		slices.Reverse(window)
		if found = append(found, window...); dropped {
			return found, found[len(found)-1].Seq - 1, nil
		} else if high, err = j.storedUpTo(q.After); err == nil && high > low && (len(found) == limit || tired()) {
			return found, high, nil
		}
	}
	return found, 0, err
}

// span narrows a search to the seqs above low and up to high that can be within the query's times.
func (j *Journal) span(q Query, last uint64) (low, high uint64, err error) {
	low, high = q.After, last
	err = j.view(func(tx *bolt.Tx) (err error) {
		if !q.From.IsZero() {
			low, err = lastBefore(tx, q.From, low, high)
		}
		if err != nil || q.To.IsZero() {
			return err
		}
		if high, err = lastBefore(tx, q.To.Add(time.Nanosecond), low, high); err != nil {
			return err
		}
		archived, err := blockFrom(tx, high)
		if archived != nil { // the search may have stopped short within it
			high = min(max(high, archived.Last), last)
		}
		return err
	})
	return low, high, err
}

// storedUpTo steps over the seqs that a restore passed over. It returns at most seq.
func (j *Journal) storedUpTo(seq uint64) (stored uint64, err error) {
	err = j.view(func(tx *bolt.Tx) error {
		if k, _ := floor(tx.Bucket(eventsBucket), seq); k != nil {
			stored = number(k)
			return nil
		}
		archived, err := blockUpTo(tx, seq)
		if archived != nil {
			stored = min(archived.Last, seq)
		}
		return err
	})
	return stored, err
}
