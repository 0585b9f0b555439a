// Package aggregate keeps the groups of a GROUP BY in a store, with or without windows.
// Start with [Open].
package aggregate

import (
	"time"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/stream/state"
)

// Config describes one GROUP BY.
type Config struct {
	Keys       int // how many values make a group's key
	Aggregates []func() function.Accumulator
	Window     Window
	Table      bool // rows may be retracted; there is then no window
	Previous   bool // results carry the values that they replace
}

// Window cuts groups by time. The zero Window is none.
type Window struct {
	Session bool
	// Size is a session's gap. A tumbling window advances by its size.
	Size, Advance, Grace time.Duration
}

// Aggregator holds changed groups in memory until Flush. It must be dropped after an error.
type Aggregator struct {
	space                state.Space
	config               Config
	size, advance, grace int64 // milliseconds
	starts               []func() function.State
	borrows              []bool // for each aggregate, whether its argument needs no copy
	emptyBytes           int64  // the memory of a new group
	clock                *state.Clock
	sweeper              *state.Sweeper

	changed  []*group            // in the order of their first change
	byKey    map[string]*group   // by the key under which they were looked up
	sessions map[string][]*group // by identity, in order of time
	pending  int64

	identity, key, data []byte
	result              Result
}

// Open goes on from what the space holds.
func Open(space state.Space, c Config) (*Aggregator, error) {
	a := &Aggregator{
		space: space, config: c, emptyBytes: groupBytes, sweeper: state.NewSweeper(space, kindWindow),
		size: c.Window.Size.Milliseconds(), advance: c.Window.Advance.Milliseconds(), grace: c.Window.Grace.Milliseconds(),
		byKey: map[string]*group{}, sessions: map[string][]*group{},
	}
	if a.advance == 0 {
		a.advance = a.size
	}
	if c.Window != (Window{}) && (c.Table || a.size < 1 || a.advance < 1 || a.grace < 0 || a.advance > a.size) {
		return nil, space.Failf("a window needs a stream, a size of at least 1 ms and an advance no greater than its size")
	}
	for _, start := range c.Aggregates {
		durable := function.Durable(start)
		if c.Table {
			if !function.CanRetract(start) {
				return nil, space.Failf("FIRST and LAST have no meaning for a table")
			}
			durable = function.Retractable(start)
		}
		borrows := function.Borrows(durable())
		a.starts, a.borrows = append(a.starts, durable), append(a.borrows, borrows)
		if a.emptyBytes += stateBytes; !borrows {
			a.emptyBytes += keeperBytes
		}
	}
	var err error
	a.clock, err = state.OpenClock(space)
	return a, err
}

// Add takes a row, with an argument for each aggregate. It keeps none of their bytes.
// late is set if any window of the row had closed; those still open do get it.
func (a *Aggregator) Add(keys, arguments []value.Value, millis int64) (late bool, err error) {
	a.identify(keys)
	if a.size == 0 {
		return false, a.addTo(span{}, keys, arguments, millis)
	}
	if !state.ValidTime(millis) {
		return true, nil
	}
	a.clock.Observe(millis)
	if a.config.Window.Session {
		return a.addToSession(keys, arguments, millis)
	}
	first := max(0, millis-a.size+a.advance) / a.advance * a.advance
	for start := first; start <= millis; start += a.advance {
		if window := (span{start, start + a.size}); a.isClosed(window) {
			late = true
		} else if err := a.addTo(window, keys, arguments, millis); err != nil {
			return false, err
		}
	}
	return late, nil
}

// Retract takes back a row that was added to a table's group. millis is the time of the change.
func (a *Aggregator) Retract(keys, arguments []value.Value, millis int64) error {
	a.identify(keys)
	g, err := a.find(span{}, keys)
	if err != nil {
		return err
	}
	g.rows, g.time = g.rows-1, max(g.time, millis)
	held := a.config.Table && g.rows >= 0
	for i := 0; held && i < len(g.states); i++ {
		var grown int64
		grown, held = g.states[i].(function.Retractor).Retract(arguments[i])
		a.pending += grown
	}
	if !held {
		return a.space.Failf("a row left a group that did not hold it, so the aggregates would be wrong")
	}
	return nil
}

// Pending is roughly how many bytes of memory Flush would free.
func (a *Aggregator) Pending() int64 { return a.pending }

func (a *Aggregator) identify(keys []value.Value) {
	a.identity = a.identity[:0]
	for _, key := range keys {
		a.identity = key.AppendIdentity(a.identity)
	}
}

func (a *Aggregator) addTo(window span, keys, arguments []value.Value, millis int64) error {
	g, err := a.find(window, keys)
	if err == nil {
		a.accumulate(g, arguments, millis)
	}
	return err
}

func (a *Aggregator) accumulate(g *group, arguments []value.Value, millis int64) {
	g.rows, g.time = g.rows+1, max(g.time, millis)
	for i, s := range g.states {
		argument := arguments[i]
		if !a.borrows[i] {
			argument = argument.Clone()
		}
		a.pending += s.Add(argument)
	}
}

// leastOpenEnd is the earliest that an open window ends. A session's end is its last row's time.
func (a *Aggregator) leastOpenEnd() int64 {
	if a.config.Window.Session {
		return a.clock.Now() - a.grace - a.size
	}
	return a.clock.Now() - a.grace + 1
}

func (a *Aggregator) isClosed(window span) bool { return a.size > 0 && window.end < a.leastOpenEnd() }
