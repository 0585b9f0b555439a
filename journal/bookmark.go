package journal

import (
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// Bookmark returns the seq up to which a follower has dealt with the journal, if it has said so.
// Bookmarks live beside the chain, so moving one makes no event.
func (j *Journal) Bookmark(follower string) (seq uint64, found bool, err error) {
	err = j.view(func(tx *bolt.Tx) error {
		if stored := tx.Bucket(bookmarksBucket).Get([]byte(follower)); len(stored) == keySize {
			seq, found = number(stored), true
		}
		return nil
	})
	return seq, found, err
}

// SetBookmark returns after the bookmark is durable. Its error wraps ErrUnwritable.
func (j *Journal) SetBookmark(follower string, seq uint64) error {
	return j.changeBookmarks(func(b *bolt.Bucket) error { return b.Put([]byte(follower), key(seq)) })
}

// DropBookmark forgets a follower.
func (j *Journal) DropBookmark(follower string) error {
	return j.changeBookmarks(func(b *bolt.Bucket) error { return b.Delete([]byte(follower)) })
}

func (j *Journal) changeBookmarks(change func(*bolt.Bucket) error) error {
	err := survivingDamage(func() error {
		return j.db.Update(func(tx *bolt.Tx) error { return change(tx.Bucket(bookmarksBucket)) })
	})
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnwritable, err)
	}
	return nil
}
