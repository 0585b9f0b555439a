package samples

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"loupe/journal/internal/damage"
)

// A block holds up to 60 points of one series, each as its slot and a varint. Its key is the
// block's start and then the series, so a minute's writes are adjacent and expiry cuts a prefix.
const blockSlots = 60

type tier struct {
	bucket    []byte
	step      time.Duration
	retention time.Duration
}

var (
	minutes = tier{bucket: []byte("minutes.1"), step: time.Minute, retention: 24 * time.Hour}
	hours   = tier{bucket: []byte("hours.1"), step: time.Hour, retention: 30 * 24 * time.Hour}
)

func (t tier) span() time.Duration { return blockSlots * t.step }

func startKey(start time.Time) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(max(start.Unix(), 0)))
}

func seriesID(environment string, s Series) []byte {
	sum := sha256.Sum256([]byte(strings.Join([]string{environment, string(s.Metric), s.Topic, s.TopicID, s.Group}, "\x00")))
	return sum[:12]
}

func (t tier) pack(start time.Time, points []Point) (block []byte) {
	for _, p := range points {
		block = binary.AppendVarint(append(block, byte(p.Time.Sub(start)/t.step)), p.Value)
	}
	return block
}

// unpack stops at the first byte that makes no sense.
func (t tier) unpack(start time.Time, block []byte) (points []Point) {
	for len(block) > 1 && block[0] < blockSlots {
		value, n := binary.Varint(block[1:])
		if n <= 0 {
			break
		}
		points = append(points, Point{Time: start.Add(time.Duration(block[0]) * t.step), Value: value})
		block = block[1+n:]
	}
	return points
}

// withPoint adds p in order of time. A time can come twice, around a restart: a lag then
// keeps its peak and a rate takes the later value.
func withPoint(points []Point, metric Metric, p Point) []Point {
	i, found := slices.BinarySearchFunc(points, p.Time, func(a Point, t time.Time) int { return a.Time.Compare(t) })
	if !found {
		return slices.Insert(points, i, p)
	}
	if metric == Rate || p.Value > points[i].Value {
		points[i] = p
	}
	return points
}

// put adds a point to its block and returns the block's points.
func (t tier) put(tx *bolt.Tx, id []byte, metric Metric, p Point) ([]Point, error) {
	bucket, start := tx.Bucket(t.bucket), p.Time.Truncate(t.span())
	bucket.FillPercent = 0.9
	key := append(startKey(start), id...)
	points := withPoint(t.unpack(start, bucket.Get(key)), metric, p)
	return points, bucket.Put(key, t.pack(start, points))
}

func (t tier) expire(tx *bolt.Tx, now time.Time) error {
	bucket, keep := tx.Bucket(t.bucket), startKey(now.Add(-t.retention).Truncate(t.span()))
	var expired [][]byte
	c := bucket.Cursor()
	for k, _ := c.First(); k != nil && bytes.Compare(k, keep) < 0; k, _ = c.Next() {
		expired = append(expired, bytes.Clone(k))
	}
	for _, k := range expired {
		if err := bucket.Delete(k); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) store(environment string, m *minute) error {
	type reading struct {
		id     []byte
		metric Metric
		value  int64
	}
	readings := make([]reading, 0, len(m.totals))
	for series, sum := range m.totals {
		readings = append(readings, reading{seriesID(environment, series), series.Metric, sum.value(series.Metric)})
	}
	// bbolt inserts in key order far faster than at random.
	slices.SortFunc(readings, func(a, b reading) int { return bytes.Compare(a.id, b.id) })
	return guarded(s.db.Update, func(tx *bolt.Tx) error {
		for _, r := range readings {
			// A block of minutes is exactly one hour.
			soFar, err := minutes.put(tx, r.id, r.metric, Point{m.start, r.value})
			if err != nil {
				return err
			}
			var hour total
			for _, p := range soFar {
				hour = hour.plus(p.Value)
			}
			if _, err := hours.put(tx, r.id, r.metric, Point{m.start.Truncate(time.Hour), hour.value(r.metric)}); err != nil {
				return err
			}
		}
		if err := minutes.expire(tx, m.start); err != nil {
			return err
		}
		return hours.expire(tx, m.start)
	})
}

func (s *Store) load(t tier, environment string, series Series, from, to, now time.Time) (points []Point, err error) {
	if oldest := now.Add(-t.retention); from.Before(oldest) {
		from = oldest
	}
	id := seriesID(environment, series)
	err = guarded(s.db.View, func(tx *bolt.Tx) error {
		for start := from.Truncate(t.span()); !start.After(to) && !start.After(now); start = start.Add(t.span()) {
			for _, p := range t.unpack(start, tx.Bucket(t.bucket).Get(append(startKey(start), id...))) {
				if !p.Time.Before(from) && !p.Time.After(to) {
					points = append(points, p)
				}
			}
		}
		return nil
	})
	return points, err
}

func openFile(path string) (db *bolt.DB, err error) {
	open := func(prepare func(*bolt.Tx) error) (err error) {
		if db, err = bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Second}); err != nil {
			return err
		}
		return db.Update(prepare)
	}
	err = guarded(open, func(tx *bolt.Tx) error {
		for _, t := range []tier{minutes, hours} {
			if _, err := tx.CreateBucketIfNotExists(t.bucket); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil && db != nil {
		_ = db.Close() // the file is about to be replaced
	}
	return db, err
}

var errDamaged = errors.New("the samples file is damaged and may be deleted")

func guarded(transact func(func(*bolt.Tx) error) error, body func(*bolt.Tx) error) error {
	return damage.Survive(errDamaged, func() error { return transact(body) })
}
