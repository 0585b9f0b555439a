package join

import (
	"encoding/binary"
	"math"

	"loupe/actors/internal/stream/state"
)

// The kinds of stored record of streams. A row's place is its side and key, and its stamp is its
// time and a sequence number.
const (
	kindRow       = 'r' // place, stamp: the row
	kindExpiry    = 'x' // stamp: the place of each row
	kindUnmatched = 'u' // stamp: the place of a row that an outer join has yet to emit
)

const stampBytes = 2 * state.OrderedBytes

// Streams joins two streams within a window. It must be dropped after an error.
type Streams struct {
	space              state.Space
	config             Config
	emit               func(Pair) error
	within, grace      int64 // milliseconds
	clock              *state.Clock
	expired, unmatched *state.Sweeper
	partners           state.Cursor
	added              int // since the last flush

	place, stamp, key, to, data []byte
}

// OpenStreams goes on from what the space holds. emit may use the store but not the join,
// and its pair lasts until it returns.
func OpenStreams(space state.Space, c Config, emit func(Pair) error) (*Streams, error) {
	clock, err := state.OpenClock(space)
	return &Streams{
		space: space, config: c, emit: emit, within: c.Within.Milliseconds(), grace: c.Grace.Milliseconds(), clock: clock,
		expired: state.NewSweeper(space, kindExpiry), unmatched: state.NewSweeper(space, kindUnmatched),
	}, err
}

// Add emits the unmatched rows whose windows this row's time closes, and then its own pairs.
// A late row, whose own window has closed, is dropped.
func (s *Streams) Add(side Side, key, data []byte, millis int64) (late bool, err error) {
	if !state.ValidTime(millis) || millis < s.leastOpenTime() {
		return true, nil
	}
	s.clock.Observe(millis)
	if s.config.KeepsLeft || s.config.KeepsRight {
		if err := s.unmatched.Sweep(s.leastOpenTime(), math.MaxInt, s.emitUnmatched); err != nil {
			return false, err
		}
	}
	row := Row{Data: data, Time: millis, Present: true}
	matched, err := s.match(side, key, row)
	if err != nil {
		return false, err
	}
	return false, s.keep(side, key, row, s.config.keeps(side) && !matched)
}

// Flush stores the stream time, and deletes some of the rows that no row in time can reach.
func (s *Streams) Flush() error {
	limit := state.ExpiryLimit(s.added)
	s.added = 0
	err := s.expired.Sweep(s.leastOpenTime()-s.within, limit, func(stamp, entry []byte) error {
		key, _, err := s.rowKey(stamp, entry)
		if err != nil {
			return err
		}
		return s.space.Delete(key)
	})
	if err != nil {
		return err
	}
	return s.clock.Flush()
}

// leastOpenTime is the time of the earliest row whose window is open.
func (s *Streams) leastOpenTime() int64 { return s.clock.Now() - s.within - s.grace }

func appendPlace(dst []byte, side Side, key []byte) []byte {
	return append(binary.AppendUvarint(append(dst, byte(side)), uint64(len(key))), key...)
}

func (s *Streams) match(side Side, key []byte, row Row) (matched bool, err error) {
	s.key = appendPlace(s.space.AppendKey(s.key[:0], kindRow), side.other(), key)
	s.partners.From = state.AppendOrdered(append(s.partners.From[:0], s.key...), row.Time-s.within)
	s.to = state.AppendOrdered(append(s.to[:0], s.key...), row.Time+s.within+1)
	stampAt := len(s.key)
	err = s.partners.Walk(s.space, s.to, math.MaxInt, func(key, stored []byte) error {
		partner, err := s.readRow(key[stampAt:], stored)
		if err != nil {
			return err
		}
		pair := pairOf(side, row, partner)
		if paired, err := s.config.confirms(pair); !paired || err != nil {
			return err
		}
		if matched = true; s.config.keeps(side.other()) {
			if err := s.markMatched(key[stampAt:]); err != nil {
				return err
			}
		}
		return s.emit(pair)
	})
	return matched, err
}

// markMatched looks before it deletes, because each deletion is a changelog record.
func (s *Streams) markMatched(stamp []byte) error {
	if entry, err := s.space.Get(s.indexKey(kindUnmatched, stamp)); entry == nil || err != nil {
		return err
	}
	return s.space.Delete(s.key)
}

func (s *Streams) keep(side Side, key []byte, row Row, unmatched bool) error {
	s.added++
	s.stamp = state.AppendOrdered(state.AppendOrdered(s.stamp[:0], row.Time), s.clock.Next())
	s.place = appendPlace(append(s.place[:0], state.Version), side, key)
	rowKey, _, err := s.rowKey(s.stamp, s.place)
	if err != nil {
		return err
	}
	s.data = append(append(s.data[:0], state.Version), row.Data...)
	if err := s.space.Save("one row of a join", rowKey, s.data); err != nil {
		return err
	}
	if err := s.space.Put(s.indexKey(kindExpiry, s.stamp), s.place); !unmatched || err != nil {
		return err
	}
	return s.space.Put(s.indexKey(kindUnmatched, s.stamp), s.place)
}

func (s *Streams) emitUnmatched(stamp, entry []byte) error {
	key, side, err := s.rowKey(stamp, entry)
	if err != nil {
		return err
	}
	stored, err := s.space.Get(key)
	if err != nil {
		return err
	}
	s.data = append(s.data[:0], stored...)
	row, err := s.readRow(stamp, s.data)
	if err != nil {
		return err
	}
	return s.emit(pairOf(side, row, Row{}))
}

// indexKey returns s.key.
func (s *Streams) indexKey(kind byte, stamp []byte) []byte {
	s.key = append(s.space.AppendKey(s.key[:0], kind), stamp...)
	return s.key
}

// rowKey returns, in s.key, the key of the row that an index entry stands for.
func (s *Streams) rowKey(stamp, entry []byte) ([]byte, Side, error) {
	place := state.Read(entry).Rest
	if len(place) == 0 || Side(place[0]) > Right {
		return nil, 0, s.space.Damaged()
	}
	s.key = append(append(s.space.AppendKey(s.key[:0], kindRow), place...), stamp...)
	return s.key, Side(place[0]), nil
}

func (s *Streams) readRow(stamp, stored []byte) (Row, error) {
	r := state.Read(stored)
	if !r.Require(len(stamp) == stampBytes) {
		return Row{}, s.space.Damaged()
	}
	return Row{Data: r.Rest, Time: state.Ordered(stamp), Present: true}, nil
}
