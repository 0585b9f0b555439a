package aggregate

import (
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/stream/state"
)

// Result is a group that has changed. It lasts until the callback returns.
type Result struct {
	Keys   []value.Value
	Values []value.Value // one for each aggregate, unless Gone
	// Previous is the Values of the group's last result, if it Existed and the Config asks for it.
	Previous []value.Value
	// Gone is set for a table's group that has lost its last row, and for a session that has
	// become part of a longer one. Such a group always Existed.
	Gone    bool
	Existed bool // an earlier flush emitted this key and window
	// Start and End are the window, if there is one. Only a session includes its End.
	Start, End int64
	Time       int64 // the greatest event time that the group has seen
}

// Flush emits the groups that are gone, so that none deletes a result that has taken its key. It then
// stores and emits the others, in the order of their first changes, and deletes some closed windows.
// emit may use the store, but not the aggregator.
func (a *Aggregator) Flush(emit func(*Result) error) error {
	for _, g := range a.changed {
		if g.stored != nil && (g.rows == 0 || g.window != g.storedAs) {
			if err := a.remove(g, emit); err != nil {
				return err
			}
		}
	}
	for i, g := range a.changed {
		if g.rows > 0 {
			if err := a.update(g, emit); err != nil {
				return err
			}
		}
		a.changed[i] = nil
	}
	limit := state.ExpiryLimit(len(a.changed))
	a.changed, a.pending = a.changed[:0], 0
	clear(a.byKey)
	clear(a.sessions)
	if a.size == 0 {
		return nil
	}
	if err := a.sweeper.Sweep(a.leastOpenEnd(), limit, a.expire); err != nil {
		return err
	}
	return a.clock.Flush()
}

func (a *Aggregator) remove(g *group, emit func(*Result) error) error {
	if err := a.space.Delete(groupKey(a, g.identity, g.storedAs)); err != nil {
		return err
	}
	if a.config.Window.Session {
		if err := a.space.Delete(sessionKey(a, g.identity, g.storedAs)); err != nil {
			return err
		}
	}
	if err := a.describe(g, g.storedAs, true); err != nil {
		return err
	}
	g.stored = nil
	return emit(&a.result)
}

func (a *Aggregator) update(g *group, emit func(*Result) error) error {
	// Nothing reads a closed window again, and the sweeper may have passed its place.
	if !a.isClosed(g.window) {
		if err := a.space.Save("the state of one group", groupKey(a, g.identity, g.window), a.encode(g)); err != nil {
			return err
		}
		if a.config.Window.Session && g.stored == nil {
			if err := a.indexSession(g); err != nil {
				return err
			}
		}
	}
	if err := a.describe(g, g.window, false); err != nil {
		return err
	}
	return emit(&a.result)
}

// describe fills a.result.
func (a *Aggregator) describe(g *group, window span, gone bool) error {
	r := &a.result
	*r = Result{
		Keys: r.Keys[:0], Values: r.Values[:0], Previous: r.Previous[:0],
		Gone: gone, Existed: g.stored != nil, Start: window.start, End: window.end, Time: g.time,
	}
	keys := value.Reader{Rest: g.keys}
	for range a.config.Keys {
		r.Keys = append(r.Keys, keys.Value())
	}
	if !gone {
		r.Values = appendResults(r.Values, g.states)
	}
	if r.Existed && a.config.Previous {
		before := group{states: a.newStates()}
		if _, err := a.decode(&before, g.stored); err != nil {
			return err
		}
		r.Previous = appendResults(r.Previous, before.states)
	}
	return nil
}

func appendResults(dst []value.Value, states []function.State) []value.Value {
	for _, s := range states {
		dst = append(dst, s.Result())
	}
	return dst
}

// expire deletes what goes with a closed window's record.
func (a *Aggregator) expire(key, _ []byte) error {
	if !a.config.Window.Session {
		return nil
	} else if len(key) < spanBytes {
		return a.space.Damaged()
	}
	return a.space.Delete(sessionKey(a, key[spanBytes:], readSpan(key)))
}
