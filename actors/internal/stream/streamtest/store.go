// Package streamtest has parts in memory for tests of operators and tasks.
package streamtest

import (
	"bytes"
	"errors"
	"maps"
	"slices"
)

// Store is a stream.Store.
type Store map[string][]byte

// Get returns nil if the key is absent.
func (s Store) Get(key []byte) ([]byte, error) { return bytes.Clone(s[string(key)]), nil }

// Put refuses an empty value, which a changelog could not tell from a deletion.
func (s Store) Put(key, value []byte) error {
	if len(value) == 0 {
		return errors.New("an empty value")
	}
	s[string(key)] = bytes.Clone(value)
	return nil
}

// Delete removes a key.
func (s Store) Delete(key []byte) error {
	delete(s, string(key))
	return nil
}

// Scan visits a range in order.
func (s Store) Scan(from, to []byte, visit func(key, value []byte) bool) error {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(s)), func(key string) bool { return key < string(from) || key >= string(to) })
	slices.Sort(keys)
	for _, key := range keys {
		if !visit([]byte(key), bytes.Clone(s[key])) {
			break
		}
	}
	return nil
}
