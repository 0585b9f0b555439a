package store

import (
	"errors"
	"iter"
	"strings"

	"github.com/RaduBerinde/btreemap"
	"github.com/cockroachdb/pebble/v2"
)

// changeBytes is roughly what a change takes besides its key and value.
const changeBytes = 112

// State is a task's stream.Store. Its changes stay in memory until Commit, so to drop it is to abort.
type State struct {
	db   *DB
	task Task

	changes []change
	index   map[string]int // into changes
	// ordered indexes the first changes. It catches up in Scan, which many tasks never call.
	ordered *btreemap.BTreeMap[string, int]
	size    int64

	key, end, value []byte // reused; the first two keep the task's prefix
}

type change struct {
	key   string
	value []byte // empty for a deletion
}

// State returns a task's state as last committed. A task must use only its latest.
func (db *DB) State(task Task) *State {
	return &State{
		db: db, task: task, key: task.prefix(dataSpace), end: task.prefix(dataSpace),
		index: map[string]int{}, ordered: btreemap.New[string, int](16, strings.Compare),
	}
}

// Get returns nil if the key is absent. The bytes last until the next call.
func (s *State) Get(key []byte) (_ []byte, err error) {
	if i, changed := s.index[string(key)]; changed {
		return s.changes[i].valueOrNil(), nil
	}
	s.key = append(s.key[:prefixBytes], key...)
	var found bool
	if s.value, found, err = s.db.get(s.value[:0], s.key); !found {
		return nil, err
	}
	return s.value, nil
}

func (c change) valueOrNil() []byte {
	if len(c.value) == 0 {
		return nil
	}
	return c.value
}

// Put refuses an empty value, which would read as a deletion.
func (s *State) Put(key, value []byte) error {
	if len(value) == 0 {
		return errors.New("an empty value cannot be stored")
	}
	s.set(key, value)
	return nil
}

// Delete removes a key.
func (s *State) Delete(key []byte) error {
	s.set(key, nil)
	return nil
}

func (s *State) set(key, value []byte) {
	i, changed := s.index[string(key)]
	if !changed {
		i = len(s.changes)
		s.changes = append(s.changes, change{key: string(key)})
		s.index[s.changes[i].key] = i
		s.size += int64(len(key) + changeBytes)
	}
	c := &s.changes[i]
	before := cap(c.value)
	c.value = append(c.value[:0], value...)
	s.size += int64(cap(c.value) - before)
}

// Len is how many keys have changed.
func (s *State) Len() int { return len(s.changes) }

// Size is roughly how much memory the changes take.
func (s *State) Size() int64 { return s.size }

// Changes yields each changed key once, with nil for a deletion. The key lasts for one step.
func (s *State) Changes() iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for _, c := range s.changes {
			s.key = append(s.key[:prefixBytes], c.key...)
			if !yield(s.key[prefixBytes:], c.valueOrNil()) {
				return
			}
		}
	}
}

// Commit writes the changes, which Kafka must have committed first.
func (s *State) Commit(at Checkpoint) error {
	err := s.db.write(func(batch *pebble.Batch) (err error) {
		for _, c := range s.changes {
			if s.key = append(s.key[:prefixBytes], c.key...); len(c.value) == 0 {
				err = batch.Delete(s.key, nil)
			} else {
				err = batch.Set(s.key, c.value, nil)
			}
			if err != nil {
				return err
			}
		}
		return batch.Set(s.task.prefix(checkpointSpace), at.bytes(), nil)
	})
	// Nothing is kept for reuse, or each task would hold on to its largest transaction.
	s.changes, s.index, s.size = nil, map[string]int{}, 0
	s.ordered.Clear(false)
	return err
}
