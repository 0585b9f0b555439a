package function

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"testing"

	"loupe/actors/internal/serde/value"
)

const mixedValues = `1, 1.0, 2, 0.25, -0.25, 1e2, 9223372036854775807, -7.125, "3", "x", "a\"b", null, "@missing", true, [1], {"a": 1}, "@2030-01-31"`

// everyAggregate has each function, with and without k and DISTINCT.
func everyAggregate(t testing.TB) (names []string, starts []func() Accumulator) {
	t.Helper()
	for _, a := range aggregates {
		for _, name := range []string{a.Name, a.Name + " 3"}[:a.MaxArgs] {
			names = append(names, name, "DISTINCT "+name)
			starts = append(starts, starter(t, name), Distinct(starter(t, name)))
		}
	}
	return names, starts
}

func absorb(t *testing.T, into, from State) State {
	t.Helper()
	r := value.Reader{Rest: from.AppendState(nil)}
	if into.Absorb(&r); r.Err != nil || len(r.Rest) > 0 {
		t.Fatalf("%v, with %d bytes left", r.Err, len(r.Rest))
	}
	return into
}

func resultOf(start func() Accumulator, values []value.Value) string {
	a := start()
	for _, v := range values {
		a.Add(v)
	}
	return show(a.Result())
}

func pick(r *rand.Rand, pool []value.Value) value.Value {
	if r.IntN(60) == 0 {
		return value.Number("1e2000")
	}
	return pool[r.IntN(len(pool))]
}

func TestSavedAndMergedStatesAgreeWithAQuery(t *testing.T) {
	r, pool := rand.New(rand.NewPCG(2, 0)), arguments(t, mixedValues)
	names, starts := everyAggregate(t)
	for i, start := range starts {
		durable := Durable(start)
		for range 8 {
			var all []value.Value
			merged := durable()
			for range 5 {
				part := durable()
				for range r.IntN(6) {
					all = append(all, pick(r, pool))
					part.Add(all[len(all)-1])
				}
				merged = absorb(t, durable(), absorb(t, merged, part))
				if got, want := show(merged.Result()), resultOf(start, all); got != want {
					t.Fatalf("%s of %s is %s, want %s", names[i], show(value.Array(all)), got, want)
				}
			}
		}
	}
}

func TestRetractionLeavesNoTrace(t *testing.T) {
	r, pool := rand.New(rand.NewPCG(3, 0)), arguments(t, mixedValues)
	names, starts := everyAggregate(t)
	for i, start := range starts {
		if !CanRetract(start) {
			continue
		}
		retractable := Retractable(start)
		state := retractable()
		var held []value.Value
		for step := 0; step < 100 || len(held) > 0; step++ {
			if step < 100 && r.IntN(12) >= len(held) {
				held = append(held, pick(r, pool))
				state.Add(held[len(held)-1])
			} else {
				at := r.IntN(len(held))
				if _, ok := state.(Retractor).Retract(held[at]); !ok {
					t.Fatalf("%s does not hold %s", names[i], show(held[at]))
				}
				held = slices.Delete(held, at, at+1)
			}
			if r.IntN(3) == 0 {
				state = absorb(t, retractable(), state)
			}
			slices.SortFunc(held, func(a, b value.Value) int {
				return cmp.Or(value.Order(a, b), bytes.Compare(a.AppendStored(nil), b.AppendStored(nil)))
			})
			if got, want := show(state.Result()), resultOf(start, held); got != want {
				t.Fatalf("%s of %s is %s, want %s", names[i], show(value.Array(held)), got, want)
			}
		}
		if !bytes.Equal(state.AppendState(nil), retractable().AppendState(nil)) {
			t.Errorf("%s keeps something when empty", names[i])
		}
		if _, ok := state.(Retractor).Retract(value.Int(1)); ok {
			t.Errorf("%s gave back what it never had", names[i])
		}
	}
}

func TestOnlyFirstAndLastCannotBeRetracted(t *testing.T) {
	var refused []string
	names, starts := everyAggregate(t)
	for i, start := range starts {
		if !CanRetract(start) {
			refused = append(refused, names[i])
		}
	}
	if !slices.Equal(refused, []string{"FIRST", "DISTINCT FIRST", "LAST", "DISTINCT LAST"}) {
		t.Error(refused)
	}
}

// Changelogs hold these bytes.
func TestSavedStatesKeepTheirFormat(t *testing.T) {
	for _, c := range []struct {
		start func() State
		want  string
	}{
		{Durable(starter(t, "COUNT")), "06"},
		{Durable(starter(t, "SUM")), "06" + "02" + "0603342e35"},
		{Durable(starter(t, "MAX")), "0404"},
		{Durable(starter(t, "COLLECT")), "06" + "0404" + "0703302e35" + "0404"},
		{Durable(starter(t, "MINK")), "02" + "0703302e35"},
		{Durable(starter(t, "TOPK")), "04" + "0703302e35" + "02" + "0404" + "04"},
		{Durable(Distinct(starter(t, "COUNT"))), "04" + "0404" + "0703302e35"},
		{Retractable(starter(t, "AVG")), "00" + "04" + "02020603302e35" + "0402060134"},
		{Retractable(starter(t, "MIN")), "04" + "0404" + "04" + "0703302e35" + "02"},
	} {
		state := c.start()
		for _, v := range arguments(t, `2, 0.5, 2`) {
			state.Add(v)
		}
		if got := hex.EncodeToString(state.AppendState(nil)); got != c.want {
			t.Errorf("%T is saved as %s, want %s", state, got, c.want)
		}
	}
}

func FuzzAbsorb(f *testing.F) {
	var kinds []func() State
	for _, name := range []string{"COUNT", "AVG", "MIN", "COLLECT 3", "COLLECT_UNIQUE", "MAXK 2", "TOPK 2"} {
		start := starter(f, name)
		kinds = append(kinds, Durable(start), Durable(Distinct(start)), Retractable(start))
	}
	for i, start := range kinds {
		state := start()
		for _, v := range arguments(f, mixedValues) {
			state.Add(v)
		}
		f.Add(uint8(i), state.AppendState(nil))
	}
	f.Fuzz(func(t *testing.T, kind uint8, data []byte) {
		start := kinds[int(kind)%len(kinds)]
		state, r := start(), value.Reader{Rest: data}
		if state.Absorb(&r); r.Err != nil {
			return
		}
		if got, want := absorb(t, start(), state).Result(), state.Result(); got.Kind() != want.Kind() {
			t.Errorf("%s became %s", show(want), show(got))
		}
	})
}
