package aggregate

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"loupe/actors/internal/serde/value"
)

type row struct{ n, time int64 }

// model keeps every row of every window for ever.
type model struct {
	session              bool
	size, advance, grace int64
	now                  int64
	cells                map[cell][]row
}

func (m *model) add(key string, r row) (late bool) {
	m.now = max(m.now, r.time)
	switch {
	case m.size == 0:
		m.cells[cell{key: key}] = append(m.cells[cell{key: key}], r)
	case m.session:
		return m.addToSession(key, r)
	default:
		for start := int64(0); start <= r.time; start += m.advance {
			if c := (cell{key, start, start + m.size}); r.time < c.end && m.now >= c.end+m.grace {
				late = true
			} else if r.time < c.end {
				m.cells[c] = append(m.cells[c], r)
			}
		}
	}
	return late
}

func (m *model) addToSession(key string, r row) (late bool) {
	closed := func(c cell) bool { return c.end+m.size+m.grace < m.now }
	merged, rows := cell{key, r.time, r.time}, []row(nil)
	for _, c := range slices.SortedFunc(maps.Keys(m.cells), func(a, b cell) int { return int(a.start - b.start) }) {
		if c.key == key && !closed(c) && c.start-m.size <= r.time && r.time <= c.end+m.size {
			merged.start, merged.end, rows = min(merged.start, c.start), max(merged.end, c.end), append(rows, m.cells[c]...)
			delete(m.cells, c)
		}
	}
	if !closed(merged) {
		m.cells[merged] = append(rows, r)
	}
	return closed(merged)
}

func (h *harness) expected(rows []row) string {
	var results []value.Value
	for _, start := range h.config.Aggregates {
		a := start()
		for _, r := range rows {
			a.Add(value.Number(fmt.Sprint(r.n, ".5")))
		}
		results = append(results, a.Result())
	}
	return show(results)
}

func TestWindowsAgreeWithAModel(t *testing.T) {
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 0))
		m := &model{size: 1 + r.Int64N(12), grace: r.Int64N(3) * r.Int64N(25), session: seed%2 == 0, cells: map[cell][]row{}}
		if m.advance = m.size; seed%4 == 1 {
			m.advance = 1 + r.Int64N(m.size)
		} else if seed%20 == 3 {
			m.size, m.advance, m.grace = 0, 0, 0
		}
		window := Window{m.session, time.Duration(m.size) * ms, time.Duration(m.advance) * ms, time.Duration(m.grace) * ms}
		h := newHarness(t, Config{Window: window}, "COUNT", "SUM", "COLLECT")
		flushEvery := 1 + r.IntN(30)
		for step := range int64(150) {
			key, added := strings.Repeat("k", r.IntN(3)), row{step, max(0, step*2-r.Int64N(3)*r.Int64N(25))}
			if got, want := h.add(key, added.n, added.time), m.add(key, added); got != want {
				t.Fatalf("seed %d, step %d: late is %t", seed, step, got)
			}
			if r.IntN(flushEvery) == 0 {
				if h.flush(); r.IntN(3) == 0 {
					h.reopen()
				}
			}
		}
		h.flush()
		want := map[cell]string{}
		for c, rows := range m.cells {
			want[c] = fmt.Sprint(h.expected(rows), "@", slices.MaxFunc(rows, func(a, b row) int { return int(a.time - b.time) }).time)
		}
		if !maps.Equal(h.view, want) {
			t.Fatalf("seed %d, %+v:\n got %v\nwant %v", seed, window, h.view, want)
		}
		h.add("last", 0, 1e6)
		h.flush()
		for key := range h.store.Held {
			if m.size > 0 && !strings.Contains(key, "last") && key != "\x03ac" {
				t.Fatalf("seed %d: %q outlives its window", seed, key)
			}
		}
	}
}

func TestTableGroupsAgreeWithAModel(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 1))
		h := newHarness(t, Config{Table: true}, "COUNT", "SUM", "AVG", "MIN", "MAX", "COLLECT")
		groups := map[string][]row{}
		for step := range int64(200) {
			key := fmt.Sprint(r.IntN(3))
			if rows := groups[key]; r.IntN(4) >= len(rows) {
				n := r.Int64N(5)
				h.add(key, n, step)
				groups[key] = append(rows, row{n: n})
			} else {
				at := r.IntN(len(rows))
				h.must(h.retract(key, rows[at].n, step))
				if groups[key] = slices.Delete(rows, at, at+1); len(rows) == 1 {
					delete(groups, key)
				}
			}
			if r.IntN(5) > 0 {
				continue
			}
			if h.flush(); r.IntN(3) == 0 {
				h.reopen()
			}
			if len(h.view) != len(groups) || len(h.store.Held) != len(groups) {
				t.Fatalf("seed %d: %v with %d stored, want %v", seed, h.view, len(h.store.Held), groups)
			}
			for key, rows := range groups {
				slices.SortFunc(rows, func(a, b row) int { return int(a.n - b.n) })
				if got, want := h.view[cell{key: key}], h.expected(rows); !strings.HasPrefix(got, want+"@") {
					t.Fatalf("seed %d: got %s, want %s", seed, got, want)
				}
			}
		}
	}
}
