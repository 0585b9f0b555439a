package samples

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"
)

func TestHistoryIsTheSameBeforeAndAfterAnHourCloses(t *testing.T) {
	store, random := open(t, filepath.Join(t.TempDir(), "samples.db")), rand.New(rand.NewPCG(1, 1))
	byMinute, byHour := map[Series][]int64{}, map[Series][]int64{}
	for hour := range 3 {
		totals := map[Series]total{}
		for minute := 0; minute < 60; minute += 7 {
			now := start.Add(time.Duration(hour*60+minute) * time.Minute)
			readings := Readings{}
			for _, series := range []Series{lag, rate} {
				if random.IntN(4) > 0 {
					value := random.Int64N(1 << 40)
					readings[series], byMinute[series], totals[series] = value, append(byMinute[series], value), totals[series].plus(value)
				}
			}
			check(t, store.Record("e", now, readings))
			check(t, store.Record("other", now, Readings{lag: 1 << 50, rate: 1 << 50}))
		}
		end := start.Add(time.Duration(hour*60+59) * time.Minute)
		check(t, store.Record("e", end, nil))
		for series, sum := range totals {
			byHour[series] = append(byHour[series], sum.value(series.Metric))
			minutes, _ := values(t, store, series, start, end)
			hours, _ := values(t, store, series, start.Add(-48*time.Hour), end)
			if diff := cmp.Diff([][]int64{byMinute[series], byHour[series]}, [][]int64{minutes, hours}); diff != "" {
				t.Errorf("hour %d, metric %c: %s", hour, series.Metric, diff)
			}
		}
	}
}

// Files used to have blocks alone, with the hour under way among them.
func TestFileWithoutRowsKeepsItsHistory(t *testing.T) {
	path := filepath.Join(t.TempDir(), "samples.db")
	db, err := bolt.Open(path, 0o600, nil)
	check(t, err)
	id := sha256.Sum256([]byte("e\x00r\x00orders\x001\x00"))
	put := func(tx *bolt.Tx, name string, from time.Time, block ...byte) error {
		bucket, err := tx.CreateBucket([]byte(name))
		if err != nil {
			return err
		}
		return bucket.Put(append(binary.BigEndian.AppendUint64(nil, uint64(from.Unix())), id[:12]...), block)
	}
	first := start.Truncate(60 * time.Hour)
	hour := first.Add(time.Hour)
	check(t, db.Update(func(tx *bolt.Tx) error { // each point is a slot and twice its value
		return errors.Join(put(tx, "minutes.1", hour, 0, 20, 1, 40), put(tx, "hours.1", first, 0, 14, 1, 30))
	}))
	check(t, db.Close())

	store := open(t, path)
	check(t, store.Record("e", hour.Add(2*time.Minute), Readings{rate: 60}))
	for _, later := range []time.Duration{3 * time.Minute, time.Hour, 2 * time.Hour} {
		check(t, store.Record("e", hour.Add(later), nil))
		minutes, _ := values(t, store, rate, hour, hour.Add(later))
		hours, _ := values(t, store, rate, hour.Add(-48*time.Hour), hour.Add(later))
		if diff := cmp.Diff([][]int64{{10, 20, 60}, {7, 30}}, [][]int64{minutes, hours}); diff != "" {
			t.Errorf("after %v: %s", later, diff)
		}
	}
}
