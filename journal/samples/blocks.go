package samples

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// A block holds up to 60 points of one series, each as its slot and a varint. Its key is the
// block's start and then the series, so an hour's writes are adjacent and expiry cuts a prefix.
const blockSlots = 60

type tier struct {
	bucket    []byte
	step      time.Duration
	retention time.Duration
	// fill is how full a new page is. A full one whose blocks grow would shed a sliver each time.
	fill float64
}

var (
	minutes = tier{bucket: []byte("minutes.1"), step: time.Minute, retention: 24 * time.Hour, fill: 1}
	hours   = tier{bucket: []byte("hours.1"), step: time.Hour, retention: 30 * 24 * time.Hour, fill: 0.5}
)

func (t tier) span() time.Duration { return blockSlots * t.step }

func startKey(start time.Time) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(max(start.Unix(), 0)))
}

func seriesID(environment string, s Series) [idBytes]byte {
	var room [256]byte
	name := append(room[:0], environment...)
	for _, part := range []string{string(s.Metric), s.Topic, s.TopicID, s.Group} {
		name = append(append(name, 0), part...)
	}
	sum := sha256.Sum256(name)
	return [idBytes]byte(sum[:])
}

func (t tier) pack(start time.Time, points []Point) []byte {
	block := make([]byte, 0, 5*len(points))
	for _, p := range points {
		block = binary.AppendVarint(append(block, byte(p.Time.Sub(start)/t.step)), p.Value)
	}
	return block
}

// unpack appends to points. It stops at the first byte that makes no sense.
func (t tier) unpack(points []Point, start time.Time, block []byte) []Point {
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
	if len(points) == 0 || p.Time.After(points[len(points)-1].Time) {
		return append(points, p)
	}
	i, found := slices.BinarySearchFunc(points, p.Time, func(a Point, t time.Time) int { return a.Time.Compare(t) })
	if !found {
		return slices.Insert(points, i, p)
	}
	if metric == Rate || p.Value > points[i].Value {
		points[i] = p
	}
	return points
}

// get appends to points those of the block that a time falls in.
func (t tier) get(tx *bolt.Tx, at time.Time, id []byte, points []Point) []Point {
	start := at.Truncate(t.span())
	return t.unpack(points, start, tx.Bucket(t.bucket).Get(append(startKey(start), id...)))
}

func (t tier) put(tx *bolt.Tx, at time.Time, id []byte, points []Point) error {
	bucket, start := tx.Bucket(t.bucket), at.Truncate(t.span())
	bucket.FillPercent = t.fill
	return bucket.Put(append(startKey(start), id...), t.pack(start, points))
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

func (s *Store) load(t tier, environment string, series Series, from, to, now time.Time) (points []Point, err error) {
	if oldest := now.Add(-t.retention); from.Before(oldest) {
		from = oldest
	}
	id := seriesID(environment, series)
	err = guarded(s.db.View, func(tx *bolt.Tx) error {
		for start := from.Truncate(t.span()); !start.After(to) && !start.After(now); start = start.Add(t.span()) {
			points = t.get(tx, start, id[:], points)
		}
		for _, p := range unclosed(tx, t, id[:], series.Metric) {
			points = withPoint(points, series.Metric, p)
		}
		return nil
	})
	return slices.DeleteFunc(points, func(p Point) bool { return p.Time.Before(from) || p.Time.After(to) }), err
}
