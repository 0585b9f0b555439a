package aggregate

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/stream/state"
	"loupe/actors/internal/stream/streamtest"
)

const ms = time.Millisecond

func functions(t testing.TB, names ...string) (starts []func() function.Accumulator) {
	t.Helper()
	for _, name := range names {
		a, _ := function.LookupAggregate(name)
		start, err := a.Bind(function.Env{}, []*value.Value{nil})
		if err != nil {
			t.Fatal(err)
		}
		starts = append(starts, start)
	}
	return starts
}

type cell struct {
	key        string
	start, end int64
}

// harness is an aggregator, and the table that a reader of its results would build.
type harness struct {
	*Aggregator
	t     *testing.T
	store *streamtest.Strict
	view  map[cell]string
}

func newHarness(t *testing.T, c Config, names ...string) *harness {
	t.Helper()
	c.Keys, c.Previous, c.Aggregates = 1, true, functions(t, names...)
	h := &harness{Aggregator: &Aggregator{config: c}, t: t, store: streamtest.NewStrict(), view: map[cell]string{}}
	h.reopen()
	return h
}

func (h *harness) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *harness) reopen() {
	var err error
	h.Aggregator, err = Open(state.In(h.store, 3, 'a'), h.config)
	h.must(err)
}

// lend gives values that point into a buffer, as a record's do, and spoils it afterwards.
func (h *harness) lend(key string, n int64, use func(keys, arguments []value.Value)) {
	buffer := value.Number(fmt.Sprint(n, ".5")).AppendStored(value.Text(key).AppendStored(nil))
	defer clear(buffer)
	r := value.Reader{Rest: buffer}
	keys, argument := []value.Value{r.Value()}, r.Value()
	arguments := make([]value.Value, len(h.starts))
	for i := range arguments {
		arguments[i] = argument
	}
	use(keys, arguments)
}

// add adds a row whose arguments are all n and a half.
func (h *harness) add(key string, n, millis int64) (late bool) {
	h.lend(key, n, func(keys, arguments []value.Value) {
		var err error
		late, err = h.Add(keys, arguments, millis)
		h.must(err)
	})
	return late
}

func (h *harness) retract(key string, n, millis int64) (err error) {
	h.lend(key, n, func(keys, arguments []value.Value) { err = h.Retract(keys, arguments, millis) })
	return err
}

func show(values []value.Value) string { return value.Array(values).Text() }

// flush checks each result against the one before, and returns them as text.
func (h *harness) flush() string {
	h.t.Helper()
	var lines []string
	seen := map[cell]bool{}
	h.must(h.Flush(func(r *Result) error {
		_, err := h.store.Get([]byte("another operator's"))
		c := cell{strings.Clone(r.Keys[0].Text()), r.Start, r.End}
		last, existed := h.view[c]
		if previous, _, _ := strings.Cut(last, "@"); seen[c] || r.Existed != existed || r.Gone && !existed || existed && show(r.Previous) != previous {
			h.t.Fatalf("%+v follows %q (repeated: %t)", r, last, seen[c])
		}
		seen[c], h.view[c] = true, fmt.Sprint(show(r.Values), "@", r.Time)
		if r.Gone {
			delete(h.view, c)
		}
		lines = append(lines, fmt.Sprint(c, h.view[c]))
		return err
	}))
	if h.Pending() != 0 {
		h.t.Fatalf("%d bytes are pending after a flush", h.Pending())
	}
	return strings.Join(lines, " ")
}
