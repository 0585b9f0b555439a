package aggregate

import (
	"bytes"
	"encoding/binary"
	"math"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/stream/state"
)

// The kinds of stored record.
const (
	kindGroup   = 'g' // identity
	kindWindow  = 'w' // end, start, identity: in order of expiry
	kindSession = 's' // identity, end, start: finds a key's sessions, and holds nothing
)

const (
	spanBytes = 2 * state.OrderedBytes
	// groupBytes and stateBytes are roughly the memory of an empty group and an empty accumulator.
	groupBytes = 208
	stateBytes = 64
	// keeperBytes is added for an accumulator that keeps values, most of which begin a map.
	keeperBytes = 192
)

type span struct{ start, end int64 }

func (s span) appendTo(dst []byte) []byte {
	return state.AppendOrdered(state.AppendOrdered(dst, s.end), s.start)
}

func readSpan(key []byte) span {
	return span{start: state.Ordered(key[state.OrderedBytes:]), end: state.Ordered(key)}
}

// group is one key in one window, changed since the last flush.
type group struct {
	identity string
	keys     []byte // in stored form
	states   []function.State
	rows     int64 // zero once it is gone
	time     int64
	window   span
	stored   []byte // its record in the store, if it has one
	storedAs span   // differs from window once a session grows
}

// groupKey returns a.key.
func groupKey[T string | []byte](a *Aggregator, identity T, window span) []byte {
	if a.size == 0 {
		a.key = a.space.AppendKey(a.key[:0], kindGroup)
	} else {
		a.key = window.appendTo(a.space.AppendKey(a.key[:0], kindWindow))
	}
	a.key = append(a.key, identity...)
	return a.key
}

// find returns the group of a.identity from memory, from the store, or else new.
func (a *Aggregator) find(window span, keys []value.Value) (*group, error) {
	if g := a.byKey[string(groupKey(a, a.identity, window))]; g != nil {
		return g, nil
	}
	stored, err := a.space.Get(a.key)
	if err != nil {
		return nil, err
	}
	key := string(a.key)
	g := a.begin(key[len(key)-len(a.identity):], window)
	a.byKey[key], a.pending = g, a.pending+int64(len(key)-len(a.identity))
	if stored == nil {
		a.name(g, keys)
		return g, nil
	}
	g.stored, g.storedAs = bytes.Clone(stored), window
	grown, err := a.decode(g, g.stored)
	a.pending += grown + int64(len(stored))
	return g, err
}

func (a *Aggregator) begin(identity string, window span) *group {
	g := &group{identity: identity, window: window, time: math.MinInt64, states: a.newStates()}
	a.changed = append(a.changed, g)
	a.pending += a.emptyBytes + int64(len(identity))
	return g
}

func (a *Aggregator) newStates() []function.State {
	states := make([]function.State, len(a.starts))
	for i, start := range a.starts {
		states[i] = start()
	}
	return states
}

// name gives a new group its keys, which keep the spelling of its first row.
func (a *Aggregator) name(g *group, keys []value.Value) {
	a.data = a.data[:0]
	for _, key := range keys {
		a.data = key.AppendStored(a.data)
	}
	g.keys = bytes.Clone(a.data)
	a.pending += int64(len(g.keys))
}

// encode returns a.data.
func (a *Aggregator) encode(g *group) []byte {
	a.data = binary.AppendVarint(binary.AppendVarint(append(a.data[:0], state.Version), g.rows), g.time)
	a.data = append(a.data, g.keys...)
	for _, s := range g.states {
		a.data = s.AppendState(a.data)
	}
	return a.data
}

// decode adds a record's rows to g, which keeps its bytes.
func (a *Aggregator) decode(g *group, record []byte) (grown int64, err error) {
	r := state.Read(record)
	rows := r.Count()
	g.rows, g.time = g.rows+rows, max(g.time, r.Int())
	keys := r.Rest
	for range a.config.Keys {
		r.Value()
	}
	if g.keys == nil {
		g.keys = keys[:len(keys)-len(r.Rest)]
	}
	for _, s := range g.states {
		grown += s.Absorb(&r)
	}
	if !r.Require(rows > 0 && len(r.Rest) == 0) {
		return 0, a.space.Damaged()
	}
	return grown, nil
}
