package aggregate

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/state"
	"loupe/actors/internal/stream/streamtest"
)

func ignore(*Result) error { return nil }

func wantFailure(t *testing.T, err error, reason string) {
	t.Helper()
	if failure, ok := errors.AsType[*stream.Failure](err); !ok || !strings.Contains(failure.Reason, reason) {
		t.Errorf("got %v, want a failure with %q", err, reason)
	}
}

func TestARowBridgesTwoSessions(t *testing.T) {
	h := newHarness(t, Config{Window: Window{Session: true, Size: 10 * ms, Grace: time.Second}}, "COUNT")
	h.add("k", 0, 100)
	h.add("k", 0, 120)
	h.add("k", 0, 131)
	h.flush()
	h.add("k", 0, 110)
	if got, want := h.flush(), "{k 100 100} {k 120 120} {k 100 120}[3]@120"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestImpossibleTimesAreLateAndCloseNothing(t *testing.T) {
	h := newHarness(t, Config{Window: Window{Size: 10 * ms}}, "COUNT")
	if !h.add("k", 0, -1) || !h.add("k", 0, math.MaxInt64) || h.add("k", 0, 0) || h.flush() != "{k 0 10}[1]@0" {
		t.Error(h.view)
	}
}

func TestFailures(t *testing.T) {
	h := newHarness(t, Config{}, "COLLECT")
	for range 2 {
		_, err := h.Add([]value.Value{value.Int(1)}, []value.Value{value.Text(strings.Repeat("x", 500_000))}, 0)
		h.must(err)
	}
	wantFailure(t, h.Flush(ignore), "in SELECT number 4, the state of one group takes 1000")

	h = newHarness(t, Config{Table: true}, "MIN")
	h.add("k", 1, 0)
	wantFailure(t, h.retract("k", 2, 0), "did not hold it")
	wantFailure(t, h.retract("other", 1, 0), "did not hold it")

	h = newHarness(t, Config{}, "COUNT")
	h.add("k", 1, 0)
	h.flush()
	for _, data := range h.store.Held {
		data[0] = state.Version + 1
	}
	_, err := h.Add([]value.Value{value.Text("k")}, []value.Value{value.Int(1)}, 0)
	wantFailure(t, err, "later version")

	_, err = Open(h.space, Config{Table: true, Aggregates: functions(t, "LAST")})
	wantFailure(t, err, "LAST")
	_, err = Open(h.space, Config{Table: true, Window: Window{Size: ms}})
	wantFailure(t, err, "a window needs a stream")
}

func TestExpiryIsBoundedAndCatchesUp(t *testing.T) {
	h := newHarness(t, Config{Window: Window{Size: 10 * ms}}, "COUNT")
	for i := range state.ExpiryLimit(1) + 5 {
		h.add(fmt.Sprint(i), 0, 0)
	}
	h.must(h.Flush(ignore))
	h.add("k", 0, 100)
	for _, windows := range []int{6, 1} {
		if h.flush(); len(h.store.Held) != windows+1 {
			t.Errorf("%d records are stored, want the clock and %d windows", len(h.store.Held), windows)
		}
	}
}

// Changelogs hold these bytes.
func TestStoredRecordsKeepTheirFormat(t *testing.T) {
	const window, group = "\x00\x00\x00\x00\x00\x00\x00\x07\x00\x00\x00\x00\x00\x00\x00\x07", "\x01\x02\x0e\x06\x01k\x02"
	h := newHarness(t, Config{Window: Window{Session: true, Size: ms}}, "COUNT")
	h.add("k", 0, 7)
	h.flush()
	want := map[string][]byte{"\x03ac": {1, 14, 0}, "\x03aw" + window + "\x03\x01k": []byte(group), "\x03as\x03\x01k" + window: {1}}
	if !maps.EqualFunc(h.store.Held, want, slices.Equal) {
		t.Errorf("%q", h.store.Held)
	}
	h.identify([]value.Value{value.Null(), value.Bool(true), value.Number("-1.50"), value.Timestamp(20), value.FromJSON(`{"a":[0]}`)})
	if got := fmt.Sprintf("%x", h.identity); got != "00"+"0101"+"02ff023135ff"+"02010432ff"+"05030161040200ffff" {
		t.Errorf("identities are now %s", got)
	}
}

func TestCountingAHeldGroupAllocatesNothing(t *testing.T) {
	for _, window := range []Window{{}, {Size: time.Minute, Advance: time.Second}, {Session: true, Size: time.Minute}} {
		h := newHarness(t, Config{Window: window}, "COUNT")
		row, millis := []value.Value{value.Text("key")}, int64(1e6)
		if n := testing.AllocsPerRun(100, func() {
			millis++
			_, err := h.Add(row, row, millis)
			h.must(err)
		}); n > 0 {
			t.Errorf("%+v: %v allocations", window, n)
		}
	}
}

func FuzzStoredGroup(f *testing.F) {
	f.Add([]byte("\x01\x02\x0e\x06\x01k\x02\x02\x02\x06\x011\x04\x02"))
	f.Fuzz(func(t *testing.T, record []byte) {
		h := newHarness(t, Config{}, "COUNT", "SUM", "MAX")
		h.add("k", 0, 0)
		h.flush()
		for key := range h.store.Held {
			h.store.Held[key] = record
		}
		if _, err := h.Add([]value.Value{value.Text("k")}, make([]value.Value, 3), 0); err != nil {
			wantFailure(t, err, "damaged")
		} else {
			h.must(h.Flush(ignore))
		}
	})
}

// forgetful is a store that costs nothing, to measure the operator alone.
type forgetful struct{ streamtest.Store }

func (forgetful) Put(_, _ []byte) error { return nil }

func BenchmarkWindowedCount(b *testing.B) {
	for _, keys := range []int64{1000, 10_000_000} {
		b.Run(fmt.Sprint(keys, " keys"), func(b *testing.B) {
			a, _ := Open(state.In(forgetful{}, 0, 0), Config{Keys: 1, Aggregates: functions(b, "COUNT"), Window: Window{Size: time.Minute}})
			row := make([]value.Value, 1)
			b.ReportAllocs()
			for i := int64(0); b.Loop(); i++ {
				row[0] = value.Int(i % keys)
				_, err := a.Add(row, row, i/100)
				if err == nil && i%50_000 == 0 {
					err = a.Flush(ignore)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkPending reports the heap that groups take for each byte that Pending admits.
func BenchmarkPending(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for _, name := range []string{"COUNT", "AVG", "MAX", "COLLECT_UNIQUE", "TOPK"} {
		for _, session := range []bool{false, true} {
			b.Run(fmt.Sprint(name, " session=", session), func(b *testing.B) {
				for b.Loop() {
					a, _ := Open(state.In(forgetful{}, 0, 0), Config{Keys: 1, Aggregates: functions(b, name), Window: Window{Session: session, Size: ms}})
					before := heap()
					for i := range int64(50_000) {
						row := []value.Value{value.Int(i)}
						_, _ = a.Add(row, row, 0)
					}
					b.ReportMetric((heap()-before)/float64(a.Pending()), "heap/pending")
				}
			})
		}
	}
}
