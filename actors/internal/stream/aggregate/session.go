package aggregate

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/stream/state"
)

// sessionBytes is roughly what a.sessions spends on a session.
const sessionBytes = 48

// sessionKey returns a.key.
func sessionKey[T string | []byte](a *Aggregator, identity T, window span) []byte {
	a.key = window.appendTo(append(a.space.AppendKey(a.key[:0], kindSession), identity...))
	return a.key
}

// addToSession joins a row to the open sessions within the gap of it. Open sessions are more than
// the gap apart, so there are at most two. A closed one never changes, even if it is still stored.
func (a *Aggregator) addToSession(keys, arguments []value.Value, millis int64) (late bool, err error) {
	reach := span{max(millis-a.size, a.leastOpenEnd()), millis + a.size}
	held, from, to := a.heldWithin(reach)
	if to-from != 1 || !a.isOnlyNeighbour(held[from].window, millis) {
		if err := a.loadSessions(reach); err != nil {
			return false, err
		}
		held, from, to = a.heldWithin(reach)
	}
	if from == to {
		window := span{millis, millis}
		if a.isClosed(window) {
			return true, nil
		}
		g := a.begin(string(a.identity), window)
		a.name(g, keys)
		a.hold(g)
		a.accumulate(g, arguments, millis)
		return false, nil
	}
	g := held[from]
	for _, later := range held[from+1 : to] {
		grown, err := a.decode(g, bytes.Clone(a.encode(later)))
		if err != nil {
			return false, err
		}
		g.window.end, later.rows, later.states = later.window.end, 0, nil
		a.pending += grown
	}
	if to-from > 1 {
		a.sessions[g.identity] = slices.Delete(held, from+1, to)
	}
	g.window = span{min(g.window.start, millis), max(g.window.end, millis)}
	a.accumulate(g, arguments, millis)
	return false, nil
}

// isOnlyNeighbour reports whether the store can have no other session for a row near this one.
func (a *Aggregator) isOnlyNeighbour(window span, millis int64) bool {
	return window.start <= millis && (millis <= window.end || a.clock.Now() <= window.end+a.size)
}

// heldWithin returns the sessions of a.identity in memory, and the range of them that touches reach.
func (a *Aggregator) heldWithin(reach span) (held []*group, from, to int) {
	held = a.sessions[string(a.identity)]
	from, _ = slices.BinarySearchFunc(held, reach.start, compareEnd)
	for to = from; to < len(held) && held[to].window.start <= reach.end; {
		to++
	}
	return held, from, to
}

func compareEnd(g *group, end int64) int { return cmp.Compare(g.window.end, end) }

func (a *Aggregator) hold(g *group) {
	held := a.sessions[g.identity]
	at, _ := slices.BinarySearchFunc(held, g.window.end, compareEnd)
	a.sessions[g.identity] = slices.Insert(held, at, g)
	a.pending += sessionBytes
}

// loadSessions brings into memory the stored sessions that touch reach and are not there yet.
func (a *Aggregator) loadSessions(reach span) error {
	a.data = append(a.data[:0], sessionKey(a, a.identity, span{end: math.MaxInt64})...)
	var found []span
	intact := true
	err := a.space.Scan(sessionKey(a, a.identity, span{end: reach.start}), a.data, func(key, _ []byte) bool {
		if intact = len(key) == len(a.data); !intact {
			return false
		}
		window := readSpan(key[len(key)-spanBytes:])
		if window.start <= reach.end {
			found = append(found, window)
		}
		return window.end < reach.end
	})
	if err != nil {
		return err
	}
	for _, window := range found {
		if a.byKey[string(groupKey(a, a.identity, window))] != nil {
			continue
		}
		g, err := a.find(window, nil)
		if err != nil {
			return err
		}
		intact = intact && g.stored != nil
		a.hold(g)
	}
	if !intact {
		return a.space.Damaged()
	}
	return nil
}

// indexSession lets loadSessions find a group that has just been stored.
func (a *Aggregator) indexSession(g *group) error {
	return a.space.Put(sessionKey(a, g.identity, g.window), []byte{state.Version})
}
