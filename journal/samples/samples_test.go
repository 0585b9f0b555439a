package samples

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"
)

var (
	lag   = Series{Metric: Lag, Topic: "orders", TopicID: "1", Group: "billing"}
	rate  = Series{Metric: Rate, Topic: "orders", TopicID: "1"}
	start = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *Store {
	t.Helper()
	store, err := Open(path)
	check(t, err)
	store.db.NoSync = true
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func values(t *testing.T, store *Store, series Series, from, to time.Time) (all []int64, step time.Duration) {
	t.Helper()
	points, step, err := store.History("e", series, from, to)
	check(t, err)
	for _, p := range points {
		all = append(all, p.Value)
	}
	return all, step
}

func TestMinutesKeepALagsPeakAndARatesMeanAcrossARestart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "samples.db")
	store := open(t, path)
	for second, value := range map[int]int64{0: 10, 20: 1 << 60, 40: 30} {
		check(t, store.Record("e", start.Add(time.Duration(second)*time.Second), Readings{lag: value, rate: int64(second)}))
	}
	check(t, store.Close())
	store = open(t, path)
	check(t, store.Record("e", start.Add(50*time.Second), Readings{lag: 5}))
	check(t, store.Record("e", start.Add(3*time.Minute), Readings{lag: 7}))
	check(t, store.Record("other", start.Add(3*time.Minute), Readings{lag: 99}))

	lags, _ := values(t, store, lag, start, start.Add(time.Hour))
	rates, _ := values(t, store, rate, start, start.Add(time.Hour))
	if diff := cmp.Diff([][]int64{{1 << 60, 7}, {20}}, [][]int64{lags, rates}); diff != "" {
		t.Error(diff)
	}
}

func TestOldHistoryIsHourlyAndThenExpires(t *testing.T) {
	store := open(t, filepath.Join(t.TempDir(), "samples.db"))
	const days = 40
	now := start
	for half := range int64(days * 48) {
		now = start.Add(time.Duration(half) * 30 * time.Minute)
		check(t, store.Record("e", now, Readings{lag: half}))
	}
	if recent, step := values(t, store, lag, now.Add(-23*time.Hour), now); step != time.Minute || len(recent) != 47 {
		t.Errorf("the last day has %d points of %v", len(recent), step)
	}
	if all, step := values(t, store, lag, start, now); step != time.Hour || len(all) != 30*24 || all[0] != 10*48+1 {
		t.Errorf("the whole history has %d points of %v, from %d", len(all), step, all[0])
	}
	check(t, store.db.View(func(tx *bolt.Tx) error {
		if m, h := tx.Bucket(minutes.bucket).Stats().KeyN, tx.Bucket(hours.bucket).Stats().KeyN; m > 25 || h > 13 {
			t.Errorf("%d blocks of minutes and %d of hours are kept", m, h)
		}
		return nil
	}))
}

func TestDamagedFileIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "samples.db")
	check(t, os.WriteFile(path, []byte("not a database"), 0o600))
	store := open(t, path)
	check(t, store.Record("e", start, Readings{lag: 3}))
	if got, _ := values(t, store, lag, start, start); !slices.Equal(got, []int64{3}) {
		t.Errorf("got %v", got)
	}
}

func TestSubscriberThatSkipsSweepsStillLearnsEveryDifference(t *testing.T) {
	store, random := open(t, filepath.Join(t.TempDir(), "samples.db")), rand.New(rand.NewPCG(1, 1))
	subscription, mirror := store.Subscribe(), Readings{}
	for range 300 {
		readings := Readings{}
		for range 4 {
			readings[Series{Topic: string(rune('a' + random.IntN(6)))}] = random.Int64N(2)
		}
		check(t, store.Record("e", start, readings))
		if random.IntN(2) == 0 {
			continue
		}
		<-subscription.Ready()
		for _, series := range subscription.Next()[0].Changed {
			if value, known := readings[series]; known {
				mirror[series] = value
			} else {
				delete(mirror, series)
			}
		}
		if diff := cmp.Diff(readings, mirror); diff != "" {
			t.Fatal(diff)
		}
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add(minutes.pack(start, []Point{{start, 1}, {start.Add(59 * time.Minute), 1 << 62}}))
	f.Fuzz(func(t *testing.T, block []byte) {
		points := minutes.unpack(nil, start, block)
		if diff := cmp.Diff(points, minutes.unpack(nil, start, minutes.pack(start, points))); diff != "" {
			t.Error(diff)
		}
	})
}
