package store_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/store"
	"loupe/actors/internal/stream/streamtest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func scan(t *testing.T, s stream.Store, from, to []byte, limit int) (seen []string) {
	check(t, s.Scan(from, to, func(key, value []byte) bool {
		seen = append(seen, fmt.Sprintf("%x=%s", key, value))
		return len(seen) < limit
	}))
	return seen
}

func TestStatesBehaveLikeMaps(t *testing.T) {
	type model struct {
		state                *store.State
		now, committed, told streamtest.Store // told is what the changelog says
		offset               int64
	}
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	key := func() []byte {
		k := make([]byte, random.IntN(4))
		for i := range k {
			k[i] = []byte{0, 1, 'a', 0xff}[random.IntN(4)]
		}
		return k
	}
	db, err := store.Open(dir)
	check(t, err)
	tasks := []store.Task{{}, {Partition: 1}, {Stage: 1}}
	models := map[store.Task]*model{}
	empty := func(task store.Task) {
		models[task] = &model{db.State(task), streamtest.Store{}, streamtest.Store{}, streamtest.Store{}, 0}
	}
	abort := func(task store.Task) {
		models[task].state, models[task].now = db.State(task), maps.Clone(models[task].committed)
	}
	for _, task := range tasks {
		empty(task)
	}
	for step := range 20_000 {
		task := tasks[random.IntN(len(tasks))]
		m, k := models[task], key()
		switch n := random.IntN(2000); {
		case n < 700:
			m.now[string(k)] = fmt.Append(nil, step)
			check(t, m.state.Put(k, m.now[string(k)]))
		case n < 1000:
			delete(m.now, string(k))
			check(t, m.state.Delete(k))
		case n < 1400:
			got, err := m.state.Get(k)
			if want := m.now[string(k)]; err != nil || !bytes.Equal(got, want) || (got == nil) != (want == nil) {
				t.Fatalf("step %d: got %q, %v, not %q", step, got, err, want)
			}
		case n < 1900:
			to, limit := key(), 1+random.IntN(30)
			if got, want := scan(t, m.state, k, to, limit), scan(t, m.now, k, to, limit); !slices.Equal(got, want) {
				t.Fatalf("step %d: got %v, not %v", step, got, want)
			}
		case n < 1975:
			for key, value := range m.state.Changes() {
				if m.told[string(key)] = bytes.Clone(value); value == nil {
					delete(m.told, string(key))
				}
			}
			if !maps.EqualFunc(m.told, m.now, bytes.Equal) {
				t.Fatalf("step %d: the changes do not add up to the state", step)
			}
			m.committed, m.offset = maps.Clone(m.now), int64(step+1)
			check(t, m.state.Commit(store.Checkpoint{TopicID: [16]byte{1}, Offset: m.offset, Current: time.Now()}))
		case n < 1995:
			abort(task)
		case n < 1999:
			check(t, db.Drop(task))
			empty(task)
		default:
			check(t, db.Close())
			db, err = store.Open(dir)
			check(t, err)
			stored, err := db.Tasks()
			check(t, err)
			for _, task := range tasks {
				abort(task)
				at, found, err := db.Checkpoint(task)
				if want := models[task].offset; err != nil || at.Offset != want || found != (want > 0) || found != slices.Contains(stored, task) {
					t.Fatalf("step %d: the checkpoint is %+v, %v, not at %d", step, at, err, want)
				}
			}
		}
	}
	check(t, db.Close())
}

func TestAStoreInUseIsNotWiped(t *testing.T) {
	dir := t.TempDir()
	db, err := store.Open(dir)
	check(t, err)
	if _, err := store.Open(dir); err == nil {
		t.Fatal("it was opened twice")
	}
	check(t, db.State(store.Task{}).Commit(store.Checkpoint{Offset: 1}))
	check(t, db.Close())
	db, err = store.Open(dir)
	check(t, err)
	if _, found, err := db.Checkpoint(store.Task{}); !found {
		t.Errorf("the checkpoint is gone: %v", err)
	}
	check(t, db.Close())
}
