package value

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

// assorted returns values that are often equal in one sense or another.
func assorted() []Value {
	values := []Value{{}, Timestamp(0), Timestamp(1), Timestamp(1500), Int(1), Int(1500), Add(Number("0.5"), Number("0.50"))}
	values = slices.AppendSeq(values, FromJSON(`[null, true, false, "true", "", "A", "\u0041", "AB", "1", "1.0", "1500", "[1]",
		1, 1.0, 1e0, 10e-1, 0, -0, 0.0, 0e5, 1500.5, 15e2, 0.015, 1e99999999999999999999,
		"1970-01-01", "1970-01-01T00:00:01.5Z", "1970-01-01 01:00:01.500+01:00", "1970-01-01T00:00:01.5005Z",
		[], [1], [ 1.0 ], [1, 2], [[1], 2], [[1, 2]], [null], ["A"], {}, { }, {"A": 1}, {"\u0041":1}, {"A": {}}, {"A": 1, "B": 2}]`).Elements())
	r := rand.New(rand.NewPCG(3, 0))
	for range 60 {
		number := randomNumber(r)
		values = append(values, Number(number), Text(number), Add(Number(number), Int(0)))
	}
	return values
}

func TestKeysAgreeWithOrderAndCompare(t *testing.T) {
	values := assorted()
	for _, a := range values {
		for _, b := range values {
			check := func(rule string, holds bool) {
				if !holds {
					t.Fatalf("%s and %s: %s", a.AppendJSON(nil), b.AppendJSON(nil), rule)
				}
			}
			x, y := a.AppendIdentity(nil), b.AppendIdentity(nil)
			check("identities are equal exactly when Order says so", bytes.Equal(x, y) == (Order(a, b) == 0))
			check("no identity begins with another", bytes.Equal(x, y) || !bytes.HasPrefix(x, y))
			x, y = a.AppendMatchKey(nil), b.AppendMatchKey(nil)
			order, ok := Compare(a, b)
			check("equal values have equal match keys", !ok || order != 0 || bytes.Equal(x, y))
			check("no match key begins with another", bytes.Equal(x, y) || !bytes.HasPrefix(x, y))
			check("different numbers have different match keys", !ok || order == 0 || !a.isNumeric() || !bytes.Equal(x, y))
		}
	}
}

func TestOrderIsTotal(t *testing.T) {
	values := assorted()
	slices.SortFunc(values, Order)
	places := make([]int, len(values))
	for i := 1; i < len(values); i++ {
		places[i] = places[i-1] - Order(values[i-1], values[i])
	}
	for i, a := range values {
		for j, b := range values {
			if got := Order(a, b); got != cmp.Compare(places[i], places[j]) {
				t.Fatalf("%s with %s: got %d", a.AppendJSON(nil), b.AppendJSON(nil), got)
			}
		}
	}
}

func TestOrderGroupsAndRanksKinds(t *testing.T) {
	ascending := slices.Collect(FromJSON(`[[null], [false], [true], [1, 1.0, 1e0], [9], [10], ["10"], ["9"], ["A", "\u0041"],
		[[]], [[2]], [[10], [ 10 ]], [{"a":1}, { "a" : 1 }]]`).Elements())
	for i, group := range ascending {
		for j, other := range ascending {
			for a := range group.Elements() {
				if got := Order(a, other.Element(0)); got != cmp.Compare(i, j) {
					t.Errorf("%s with %s: got %d", a.Text(), other.Element(0).Text(), got)
				}
			}
		}
	}
}

func TestShortNumbersAllocateNothing(t *testing.T) {
	key := make([]byte, 0, 64)
	allocations := testing.AllocsPerRun(10, func() {
		sum := Add(Number("19.99"), Number("-0.5"))
		Compare(sum, Int(20))
		Compare(Int(1<<62), Number("1.5e3"))
		Compare(Text("2030-01-31T12:00:00.000001Z"), Int(7))
		Compare(Text("words"), Int(7))
		key = sum.AppendMatchKey(key[:0])
	})
	if allocations != 0 {
		t.Errorf("got %v allocations", allocations)
	}
}

func BenchmarkParseAndCompare(b *testing.B) {
	for _, c := range [][2]string{{"1234", "990"}, {"19.99", "990"}, {"19.99", "7.5"}, {"1.5e3", "990"}} {
		b.Run(c[0]+" with "+c[1], func(b *testing.B) {
			constant := Number(c[1])
			for b.Loop() {
				Compare(Number(c[0]), constant)
			}
		})
	}
}

func BenchmarkAddDecimals(b *testing.B) {
	total, term := Int(0), Number("19.99")
	for b.Loop() {
		total = Add(total, term)
	}
}
