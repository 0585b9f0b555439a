package store

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// A key is one of these, the task, and for data the task's own key.
const (
	checkpointSpace byte = iota
	dataSpace
)

const (
	prefixBytes     = 1 + 2 + 4
	checkpointBytes = 16 + 8 + 8
)

// Task names a task's state.
type Task struct {
	Stage     uint16
	Partition int32
}

func (t Task) prefix(space byte) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16([]byte{space}, t.Stage), uint32(t.Partition))
}

// Checkpoint says how much of a changelog a state holds. It is written with the data, atomically.
type Checkpoint struct {
	TopicID [16]byte
	Offset  int64     // the first that it lacks
	Current time.Time // every change to a key that it holds, from Offset on, is later than this
}

func (c Checkpoint) bytes() []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(c.TopicID[:], uint64(c.Offset)), uint64(c.Current.UnixMilli()))
}

// Checkpoint returns a task's, if it has any state.
func (db *DB) Checkpoint(task Task) (c Checkpoint, found bool, err error) {
	stored, found, err := db.get(nil, task.prefix(checkpointSpace))
	if !found {
		return c, false, err
	} else if len(stored) != checkpointBytes {
		return c, false, db.check(errors.New("a checkpoint of the wrong length"))
	}
	return Checkpoint{
		TopicID: [16]byte(stored),
		Offset:  int64(binary.BigEndian.Uint64(stored[16:])),
		Current: time.UnixMilli(int64(binary.BigEndian.Uint64(stored[24:]))),
	}, true, nil
}

// get appends a key's value to buffer.
func (db *DB) get(buffer, key []byte) (value []byte, found bool, err error) {
	value, closer, err := db.pebble.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return buffer, false, db.Err()
	} else if err != nil {
		return buffer, false, db.check(err)
	}
	buffer = append(buffer, value...)
	err = db.check(closer.Close())
	return buffer, err == nil, err
}

// Drop removes a task's state.
func (db *DB) Drop(task Task) error {
	return db.write(func(batch *pebble.Batch) error {
		next := Task{task.Stage, task.Partition + 1}
		return errors.Join(
			batch.DeleteRange(task.prefix(dataSpace), next.prefix(dataSpace), nil),
			batch.Delete(task.prefix(checkpointSpace), nil))
	})
}

// Tasks lists the tasks that have state.
func (db *DB) Tasks() (tasks []Task, err error) {
	all, err := db.pebble.NewIter(&pebble.IterOptions{UpperBound: []byte{dataSpace}})
	if err != nil {
		return nil, db.check(err)
	}
	for all.First(); all.Valid(); all.Next() {
		if key := all.Key(); len(key) == prefixBytes {
			tasks = append(tasks, Task{binary.BigEndian.Uint16(key[1:]), int32(binary.BigEndian.Uint32(key[3:]))})
		}
	}
	return tasks, db.check(all.Close())
}
