package value

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"
)

func randomNumber(r *rand.Rand) string {
	if r.IntN(2) == 0 {
		edges := []int64{0, 1, math.MaxInt32, math.MinInt32, 1 << 53, math.MaxInt64, math.MinInt64}
		return strconv.FormatInt(edges[r.IntN(len(edges))]+r.Int64N(5)-2, 10)
	}
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	return pick("", "-") + pick("0", "1", "10", "15", "9223372036854775808", "100000000000000000000000000000000000001") +
		pick("", "", ".0", ".5", ".50", ".015", ".1000000000000000000001") + pick("", "", "", "e0", "E+1", "e-1", "e2", "e-20")
}

func rational(t *testing.T, v Value) *big.Rat {
	t.Helper()
	written := v.AppendJSON(nil)
	r, ok := new(big.Rat).SetString(string(written))
	if !ok || !json.Valid(written) {
		t.Fatalf("%s is not a number", written)
	}
	return r
}

func TestNumbersAgreeWithRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 5000 {
		a, b := Number(randomNumber(r)), Number(randomNumber(r))
		x, y := rational(t, a), rational(t, b)
		check := func(operator string, got Value, want *big.Rat) {
			if rational(t, got).Cmp(want) != 0 {
				t.Fatalf("%s %s %s: got %s, want %s", a.Text(), operator, b.Text(), got.Text(), want)
			}
		}
		if order, ok := Compare(a, b); !ok || order != x.Cmp(y) {
			t.Fatalf("comparing %s with %s: got %d, %t", a.Text(), b.Text(), order, ok)
		}
		check("+", Add(a, b), new(big.Rat).Add(x, y))
		check("-", Subtract(a, b), new(big.Rat).Sub(x, y))
		check("*", Multiply(a, b), new(big.Rat).Mul(x, y))
		if y.Sign() == 0 {
			continue
		}
		ratio := new(big.Rat).Quo(x, y)
		whole := new(big.Rat).SetInt(new(big.Int).Quo(ratio.Num(), ratio.Denom()))
		check("%", Remainder(a, b), new(big.Rat).Sub(x, whole.Mul(whole, y)))
		if ratio.IsInt() {
			check("/", Divide(a, b), ratio)
		}
	}
}

func TestArithmeticWithoutAnAnswerIsNull(t *testing.T) {
	for name, got := range map[string]Value{
		"division by zero":  Divide(Int(1), Int(0)),
		"zero by zero":      Divide(Int(0), Number("0.0")),
		"remainder of zero": Remainder(Int(1), Int(0)),
		"null":              Add(Null(), Int(1)),
		"words":             Add(Text("NaN"), Int(1)),
		"huge exponent":     Add(Number("1e999999999"), Int(1)),
		"too many digits":   Add(Number(strings.Repeat("9", maxDigits+1)), Int(1)),
	} {
		if !got.IsNull() {
			t.Errorf("%s: got %s", name, got.Text())
		}
	}
}

func TestCompareAcrossKinds(t *testing.T) {
	cases := []struct {
		a, b Value
		want string
	}{
		{Text("10"), Int(9), "1"},
		{Text("10"), Text("9"), "-1"},
		{Text("007"), Int(7), "none"},
		{Text(""), Int(0), "none"},
		{Text("null"), Null(), "none"},
		{Null(), Null(), "none"},
		{Text("true"), Bool(true), "0"},
		{Int(1), Bool(true), "none"},
		{FromJSON(`"caf\u00e9"`), Text("café"), "0"},
		{Timestamp(1500), Text("1970-01-01T01:00:01.5+01:00"), "0"},
		{Timestamp(1500), Text("1970-01-02"), "-1"},
		{Timestamp(1500), Number("1499.5"), "1"},
		{Timestamp(1500), Text("soon"), "none"},
		{Int(1500), Text("1970-01-01T00:00:01.5Z"), "0"},
		{Timestamp(1500), Text("1970-01-01T00:00:01.500001Z"), "-1"},
		{Text("1969-12-31T23:59:59.9995Z"), Number("-0.5"), "0"},
		{Int(1500), Text("1970-13-01"), "none"},
		{Number("1e99999999999999999999"), Int(math.MaxInt64), "1"},
	}
	for _, c := range cases {
		got := "none"
		if order, ok := Compare(c.a, c.b); ok {
			got = strconv.Itoa(order)
		}
		if got != c.want {
			t.Errorf("%s with %s: got %s, want %s", c.a.AppendJSON(nil), c.b.AppendJSON(nil), got, c.want)
		}
	}
}

func TestNoCharacterInANameIsSpecial(t *testing.T) {
	alphabet := []rune(`a0.*?#@|\"!{[(:, é`)
	r := rand.New(rand.NewPCG(2, 0))
	for range 1000 {
		fields := map[string]int{}
		for i := range 8 {
			name := make([]rune, r.IntN(4))
			for j := range name {
				name[j] = alphabet[r.IntN(len(alphabet))]
			}
			fields[string(name)] = i
		}
		source, err := json.Marshal(fields)
		if err != nil {
			t.Fatal(err)
		}
		for name, want := range fields {
			if got := FromJSON(string(source)).Field(NewName(name)).Text(); got != fmt.Sprint(want) {
				t.Fatalf("%q in %s: got %q", name, source, got)
			}
		}
	}
}

func TestCloneAndArrayOutliveTheirSource(t *testing.T) {
	record := []byte(`["a\n", 1.50, {"b": null}]`)
	v := FromJSON(unsafe.String(&record[0], len(record)))
	copies := []Value{v.Clone(), Array(slices.Collect(v.Elements()))}
	clear(record)
	for _, kept := range copies {
		if got := string(kept.AppendJSON(nil)); got != `["a\n",1.50,{"b":null}]` {
			t.Errorf("got %q", got)
		}
	}
}
