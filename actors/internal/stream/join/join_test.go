package join

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/state"
	"loupe/actors/internal/stream/streamtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func isFailure(err error, reason string) bool {
	failure, ok := errors.AsType[*stream.Failure](err)
	return ok && strings.Contains(failure.Reason, reason)
}

func show(p Pair) string {
	if !p.Present() {
		return "none"
	}
	return fmt.Sprintf("%s+%s@%d", p.Left.Data, p.Right.Data, p.Time)
}

// agree is an ON that refuses some pairs.
func agree(left, right string) bool { return (left[len(left)-1]+right[len(right)-1])%4 != 0 }

// configFor gives each kind of join in turn. Its ON uses the store, as a chained operator may.
func configFor(seed uint64, store stream.Store) Config {
	return Config{KeepsLeft: seed&1 != 0, KeepsRight: seed&2 != 0, On: func(left, right Row) (bool, error) {
		_, err := store.Get([]byte("another operator's"))
		return agree(string(left.Data), string(right.Data)), err
	}}
}

// Keys that begin with one another must not mix.
var keys = []string{"", "\x00", "\x00\x00"}

func TestTablesAgreeWithAModel(t *testing.T) {
	for seed := range uint64(16) {
		r, store := rand.New(rand.NewPCG(seed, 0)), streamtest.NewStrict()
		c := configFor(seed, store)
		model := [2]map[string]string{{}, {}}
		result := func(key string) string {
			switch left, right := model[Left][key], model[Right][key]; {
			case left != "" && right != "" && agree(left, right):
				return left + "+" + right + "@"
			case left != "" && c.KeepsLeft:
				return left + "+@"
			case right != "" && c.KeepsRight:
				return "+" + right + "@"
			}
			return "none"
		}
		tables := NewTables(state.In(store, 0, 0), c)
		for step := range int64(200) {
			side, key, row := Side(r.IntN(2)), keys[r.IntN(3)], Row{Time: step}
			wantBefore := result(key)
			if delete(model[side], key); r.IntN(3) > 0 {
				row.Data, row.Present = fmt.Append(nil, step), true
				model[side][key] = string(row.Data)
			}
			before, after, err := tables.Set(side, []byte(key), row)
			must(t, err)
			if !strings.HasPrefix(show(before), wantBefore) || !strings.HasPrefix(show(after), result(key)) || after.Time != step {
				t.Fatalf("seed %d, step %d: %s to %s, want %s to %s", seed, step, show(before), show(after), wantBefore, result(key))
			}
			if len(store.Held) != len(model[Left])+len(model[Right]) {
				t.Fatalf("seed %d: %q is stored for %q", seed, store.Held, model)
			}
			if r.IntN(10) == 0 {
				tables = NewTables(state.In(store, 0, 0), c)
			}
		}
	}
}

func TestATableKeepsAnEmptyRowAndRefusesAHugeOne(t *testing.T) {
	table := NewTable(state.In(streamtest.NewStrict(), 0, 0))
	_, err := table.Set(nil, Row{Time: -1, Present: true})
	must(t, err)
	if _, err := table.Set(nil, Row{Data: make([]byte, 1<<20), Present: true}); !isFailure(err, "one row of a table takes") {
		t.Error(err)
	}
	if row, err := table.Get(nil); err != nil || !row.Present || row.Time != -1 || len(row.Data) > 0 {
		t.Error(row, err)
	}
}

type modelRow struct {
	side      Side
	key, data string
	time      int64
	settled   bool // matched, or emitted alone
}

// streamModel keeps every row for ever.
type streamModel struct {
	Config
	within, grace, now int64
	rows               []*modelRow // by time, then arrival
}

func (m *streamModel) add(added *modelRow) (results []string, late bool) {
	m.now = max(m.now, added.time)
	closed := func(r *modelRow) bool { return r.time+m.within+m.grace < m.now }
	if closed(added) {
		return nil, true
	}
	for _, r := range m.rows {
		if closed(r) && !r.settled && []bool{m.KeepsLeft, m.KeepsRight}[r.side] {
			r.settled, results = true, append(results, fmt.Sprintf([]string{"%s+@%d", "+%s@%d"}[r.side], r.data, r.time))
		}
	}
	for _, r := range m.rows {
		var pair [2]string
		pair[r.side], pair[added.side] = r.data, added.data
		if r.side != added.side && r.key == added.key && max(r.time-added.time, added.time-r.time) <= m.within && agree(pair[0], pair[1]) {
			r.settled, added.settled = true, true
			results = append(results, fmt.Sprintf("%s+%s@%d", pair[0], pair[1], max(r.time, added.time)))
		}
	}
	m.rows = append(m.rows, added)
	slices.SortStableFunc(m.rows, func(a, b *modelRow) int { return int(a.time - b.time) })
	return results, false
}

func TestStreamsAgreeWithAModel(t *testing.T) {
	for seed := range uint64(60) {
		r, store := rand.New(rand.NewPCG(seed, 1)), streamtest.NewStrict()
		m := &streamModel{Config: configFor(seed, store), within: r.Int64N(8), grace: r.Int64N(2) * r.Int64N(12)}
		m.Within, m.Grace = time.Duration(m.within)*time.Millisecond, time.Duration(m.grace)*time.Millisecond
		var got []string
		open := func() *Streams {
			s, err := OpenStreams(state.In(store, 1, 'j'), m.Config, func(p Pair) error {
				_, err := store.Get([]byte("another operator's"))
				got = append(got, show(p))
				return err
			})
			must(t, err)
			return s
		}
		s := open()
		for step := range int64(151) {
			row := &modelRow{side: Side(r.IntN(2)), key: keys[r.IntN(3)], data: fmt.Sprint(step), time: max(0, step-r.Int64N(3)*r.Int64N(10))}
			if got = nil; step == 150 {
				row.time = 1e6
			}
			late, err := s.Add(row.side, []byte(row.key), []byte(row.data), row.time)
			must(t, err)
			if want, wantLate := m.add(row); late != wantLate || !slices.Equal(got, want) {
				t.Fatalf("seed %d, %+v: got %v (late: %t), want %v", seed, row, got, late, want)
			}
			if r.IntN(5) == 0 {
				if must(t, s.Flush()); r.IntN(3) == 0 {
					s = open()
				}
			}
		}
		if must(t, s.Flush()); len(store.Held) > 4 {
			t.Fatalf("seed %d: more than the clock and the last row remain: %q", seed, store.Held)
		}
	}
}

func TestAHotKeyIsReadInBatches(t *testing.T) {
	store, emitted := streamtest.NewStrict(), 0
	s, err := OpenStreams(state.In(store, 0, 0), Config{KeepsLeft: true, Within: time.Second}, func(Pair) error { emitted++; return nil })
	must(t, err)
	add := func(side Side, millis int64) {
		_, err := s.Add(side, []byte("hot"), nil, millis)
		must(t, err)
	}
	for range 600 {
		add(Left, 5)
	}
	if add(Right, 1005); emitted != 600 || store.LongestScan > 256 {
		t.Errorf("%d pairs, and %d rows in one scan", emitted, store.LongestScan)
	}
}

// Changelogs hold these bytes.
func TestStoredRecordsKeepTheirFormat(t *testing.T) {
	const stamp = "\x00\x00\x00\x00\x00\x00\x00\x07\x00\x00\x00\x00\x00\x00\x00\x01"
	store, row := streamtest.Store{}, Row{Data: []byte("row"), Time: 7, Present: true}
	s, err := OpenStreams(state.In(store, 2, 'j'), Config{KeepsRight: true}, nil)
	must(t, err)
	_, errStream := s.Add(Right, []byte("k"), row.Data, row.Time)
	_, errTable := NewTable(s.space).Set([]byte("k"), row)
	_, _, errTables := NewTables(s.space, Config{}).Set(Right, []byte("k"), row)
	must(t, errors.Join(errStream, errTable, errTables, s.Flush()))
	want := map[string]string{
		"\x02jc": "\x01\x0e\x02", "\x02jtk": "\x01\x0erow", "\x02jbk": "\x01\x0erow",
		"\x02jr\x01\x01k" + stamp: "\x01row", "\x02jx" + stamp: "\x01\x01\x01k", "\x02ju" + stamp: "\x01\x01\x01k",
	}
	if !maps.EqualFunc(store, want, func(got []byte, want string) bool { return string(got) == want }) {
		t.Errorf("%q", store)
	}
}

func FuzzStoredRecords(f *testing.F) {
	for _, kind := range "crxut" {
		f.Add([]byte{byte(kind), 0, 0, 0, 0, 0, 0, 0, 1}, []byte("\x01\x00\x01k"))
		f.Add([]byte{byte(kind)}, []byte{1})
	}
	f.Fuzz(func(t *testing.T, key, data []byte) {
		space := state.In(streamtest.Store{"\x00\x00" + string(key): data}, 0, 0)
		_, errTable := NewTable(space).Get(nil)
		s, err := OpenStreams(space, Config{KeepsLeft: true, Within: time.Second}, func(Pair) error { return nil })
		for _, millis := range []int64{0, 1e6} {
			if err == nil {
				_, err = s.Add(Right, nil, nil, millis)
			}
			if err == nil {
				err = s.Flush()
			}
		}
		for _, err := range []error{errTable, err} {
			if err != nil && !isFailure(err, "damaged") {
				t.Error(err)
			}
		}
	})
}
