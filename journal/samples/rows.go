package samples

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"sort"
	"time"

	bolt "go.etcd.io/bbolt"
)

// To add a minute to every series' block would rewrite megabytes each minute. So a minute is
// first stored as one row, and the rows go into the blocks when their hour is over.
var rowsBucket = []byte("rows.1")

const (
	idBytes = 12
	// A cell is a series' id, its metric and a value.
	cellBytes = idBytes + 1 + 8
)

// row is one environment's minute. Its cells are in order of id.
type row struct {
	start time.Time
	cells []byte
}

func newRow(environment string, m *minute) row {
	cells := make([][cellBytes]byte, 0, len(m.totals))
	for series, sum := range m.totals {
		var cell [cellBytes]byte
		id := seriesID(environment, series)
		binary.BigEndian.AppendUint64(append(append(cell[:0], id[:]...), byte(series.Metric)), uint64(sum.value(series.Metric)))
		cells = append(cells, cell)
	}
	slices.SortFunc(cells, func(a, b [cellBytes]byte) int { return bytes.Compare(a[:], b[:]) })
	r := row{start: m.start, cells: make([]byte, 0, len(cells)*cellBytes)}
	for i := range cells {
		r.cells = append(r.cells, cells[i][:]...)
	}
	return r
}

func (r row) len() int            { return len(r.cells) / cellBytes }
func (r row) id(i int) []byte     { return r.cells[i*cellBytes:][:idBytes] }
func (r row) metric(i int) Metric { return Metric(r.cells[i*cellBytes+idBytes]) }
func (r row) point(i int) Point {
	return Point{r.start, int64(binary.BigEndian.Uint64(r.cells[i*cellBytes+idBytes+1:]))}
}

func (r row) find(id []byte) (i int, found bool) {
	return sort.Find(r.len(), func(i int) int { return bytes.Compare(id, r.id(i)) })
}

// storedRows returns the rows in the order of their writing. They are all of one hour.
func storedRows(tx *bolt.Tx) (rows []row) {
	c := tx.Bucket(rowsBucket).Cursor()
	for k, _ := c.First(); len(k) == 16; k, _ = c.Next() {
		// A bucket to each, or bbolt would rewrite a row's neighbours with it.
		if holder := tx.Bucket(rowsBucket).Bucket(k); holder != nil {
			rows = append(rows, row{time.Unix(int64(binary.BigEndian.Uint64(k[8:])), 0).UTC(), holder.Get(cellsKey)})
		}
	}
	return rows
}

var cellsKey = []byte("cells")

func (s *Store) store(environment string, m *minute) error {
	r := newRow(environment, m)
	return guarded(s.db.Update, func(tx *bolt.Tx) error {
		if rows := storedRows(tx); len(rows) > 0 && !hourOf(rows[0].start).Equal(hourOf(r.start)) {
			if err := closeHour(tx, rows, r.start); err != nil {
				return err
			}
		}
		bucket := tx.Bucket(rowsBucket)
		number, err := bucket.NextSequence()
		if err != nil {
			return err
		}
		holder, err := bucket.CreateBucket(append(binary.BigEndian.AppendUint64(nil, number), startKey(r.start)...))
		if err != nil {
			return err
		}
		return holder.Put(cellsKey, r.cells)
	})
}

func hourOf(t time.Time) time.Time { return t.Truncate(time.Hour) }

// closeHour moves the rows into the blocks, in order of id, in which bbolt inserts far faster than at random.
func closeHour(tx *bolt.Tx, rows []row, now time.Time) error {
	hour := hourOf(rows[0].start)
	var points, ofHours []Point
	for id, metric := firstOf(rows); id != nil; id, metric = firstOf(rows) {
		points = minutes.get(tx, hour, id, points[:0]) // a block of minutes is exactly one hour
		for i, r := range rows {
			if r.len() > 0 && bytes.Equal(r.id(0), id) {
				points, rows[i].cells = withPoint(points, metric, r.point(0)), r.cells[cellBytes:]
			}
		}
		ofHours = withPoint(hours.get(tx, hour, id, ofHours[:0]), metric, Point{hour, summed(points, metric)})
		if err := errors.Join(minutes.put(tx, hour, id, points), hours.put(tx, hour, id, ofHours)); err != nil {
			return err
		}
	}
	if err := errors.Join(minutes.expire(tx, now), hours.expire(tx, now), tx.DeleteBucket(rowsBucket)); err != nil {
		return err
	}
	_, err := tx.CreateBucket(rowsBucket)
	return err
}

// firstOf returns the lowest id in the rows, or nil.
func firstOf(rows []row) (id []byte, metric Metric) {
	for _, r := range rows {
		if r.len() > 0 && (id == nil || bytes.Compare(r.id(0), id) < 0) {
			id, metric = r.id(0), r.metric(0)
		}
	}
	return id, metric
}

func summed(points []Point, metric Metric) int64 {
	var sum total
	for _, p := range points {
		sum = sum.plus(p.Value)
	}
	return sum.value(metric)
}

// unclosed returns a series' points in the hour that the rows hold, as closeHour would store them.
func unclosed(tx *bolt.Tx, t tier, id []byte, metric Metric) (points []Point) {
	for _, r := range storedRows(tx) {
		if i, found := r.find(id); found {
			if points == nil {
				points = minutes.get(tx, r.start, id, nil)
			}
			points = withPoint(points, metric, r.point(i))
		}
	}
	if points != nil && t.step == hours.step {
		return []Point{{hourOf(points[0].Time), summed(points, metric)}}
	}
	return points
}
