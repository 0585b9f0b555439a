package store

import (
	"bytes"

	"github.com/RaduBerinde/btreemap"
	"github.com/cockroachdb/pebble/v2"
)

// Scan visits the keys from from up to but not including to, in order, uncommitted ones too.
func (s *State) Scan(from, to []byte, visit func(key, value []byte) (more bool)) error {
	if bytes.Compare(from, to) >= 0 {
		return nil
	}
	for i := s.ordered.Len(); i < len(s.changes); i++ {
		s.ordered.ReplaceOrInsert(s.changes[i].key, i)
	}
	s.key, s.end = append(s.key[:prefixBytes], from...), append(s.end[:prefixBytes], to...)
	stored, err := s.db.iterate(s.key, s.end)
	if err != nil {
		return err
	}
	valid, more := stored.First(), true
	visitStored := func() {
		value, err := stored.ValueAndErr()
		more = err == nil && visit(stored.Key()[prefixBytes:], value)
		valid = more && stored.Next()
	}
	s.ordered.AscendFunc(btreemap.GE(string(from)), btreemap.LT(string(to)), func(key string, i int) bool {
		for valid && string(stored.Key()[prefixBytes:]) < key {
			visitStored()
		}
		if valid && string(stored.Key()[prefixBytes:]) == key {
			valid = stored.Next()
		}
		if value := s.changes[i].value; more && len(value) > 0 {
			s.key = append(s.key[:prefixBytes], key...)
			more = visit(s.key[prefixBytes:], value)
		}
		return more
	})
	for valid && more {
		visitStored()
	}
	return s.db.check(stored.Error())
}

// iterate returns the shared iterator, which copies the bounds.
func (db *DB) iterate(from, to []byte) (_ *pebble.Iterator, err error) {
	if db.iterator == nil {
		db.iterator, err = db.pebble.NewIter(&pebble.IterOptions{LowerBound: from, UpperBound: to})
	} else {
		db.iterator.SetBounds(from, to)
	}
	return db.iterator, db.check(err)
}
