// Package samples keeps the history of lags and rates, and hands each sweep's changes to
// live subscribers.
//
// Samples are not events. Their file is disposable: if it cannot be read it is replaced.
package samples

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Metric is what a series measures.
type Metric byte

// The metrics. A lag is summed up over time by its peak, and a rate by its mean.
const (
	Rate      Metric = 'r' // thousandths of an offset a second
	Lag       Metric = 'l' // records
	LagMillis Metric = 'm' // the age of the oldest unread record
)

// Series names a history within an environment. A recreated topic has a new id, and so starts anew.
type Series struct {
	Metric  Metric
	Topic   string
	TopicID string
	Group   string // empty for a rate
}

// Readings holds a sweep's value for each series that it could measure.
type Readings map[Series]int64

// Point is a series' value over the minute or the hour that starts at Time.
type Point struct {
	Time  time.Time
	Value int64
}

// Store is an open samples file. It is safe for concurrent use.
type Store struct {
	db *bolt.DB

	writing sync.Mutex // guards open, and orders writes to the file
	open    map[string]*minute

	live sync.Mutex // guards the fields below
	last map[string]*frame
	next chan struct{} // closed and replaced after each sweep
}

// minute gathers an environment's readings until the clock leaves the minute.
type minute struct {
	start  time.Time
	totals map[Series]total
}

// Open opens the file at path, and replaces it if it is damaged.
// The caller must make sure that no other process uses it.
func Open(path string) (*Store, error) {
	db, err := openFile(path)
	if err != nil {
		if err = os.Remove(path); err == nil {
			db, err = openFile(path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("open samples %s: %w", path, err)
	}
	return &Store{db: db, open: make(map[string]*minute), last: make(map[string]*frame), next: make(chan struct{})}, nil
}

// Close stores the unfinished minutes and closes the file.
func (s *Store) Close() (err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	for environment, m := range s.open {
		err = errors.Join(err, s.store(environment, m))
	}
	clear(s.open)
	return errors.Join(err, s.db.Close())
}

// Record takes one sweep's readings, which the caller must not change afterwards.
// After an error, the previous minute is missing from the history.
func (s *Store) Record(environment string, at time.Time, readings Readings) (err error) {
	s.publish(environment, at, readings)
	s.writing.Lock()
	defer s.writing.Unlock()
	m := s.open[environment]
	if start := at.Truncate(time.Minute); m == nil || !m.start.Equal(start) {
		if m != nil {
			err = s.store(environment, m)
		}
		m = &minute{start: start, totals: make(map[Series]total, len(readings))}
		s.open[environment] = m
	}
	for series, value := range readings {
		m.totals[series] = m.totals[series].plus(value)
	}
	return err
}

// History returns a series' points from from to to: by the minute if from lies within the
// last day, and otherwise by the hour. Times that nobody measured have no point.
func (s *Store) History(environment string, series Series, from, to time.Time) (points []Point, step time.Duration, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	m, t := s.open[environment], minutes
	now := time.Now()
	if m != nil {
		now = m.start
	}
	if from.Before(now.Add(-minutes.retention)) {
		t = hours
	}
	if points, err = s.load(t, environment, series, from.Truncate(t.step), to, now); err != nil {
		return nil, 0, err
	}
	if m == nil || t.step != minutes.step || m.start.After(to) || m.start.Before(from.Truncate(t.step)) {
		return points, t.step, nil
	}
	if unfinished, ok := m.totals[series]; ok {
		points = withPoint(points, series.Metric, Point{m.start, unfinished.value(series.Metric)})
	}
	return points, t.step, nil
}

// total sums up some values.
type total struct {
	count, sum, peak int64
}

func (t total) plus(value int64) total {
	return total{count: t.count + 1, sum: t.sum + value, peak: max(t.peak, value)}
}

func (t total) value(metric Metric) int64 {
	if metric == Rate {
		return t.sum / t.count
	}
	return t.peak
}
