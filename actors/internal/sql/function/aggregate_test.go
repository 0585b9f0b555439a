package function

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"loupe/actors/internal/serde/value"
)

// starter binds an aggregate written as NAME or NAME k.
func starter(t testing.TB, text string) func() Accumulator {
	t.Helper()
	name, k, _ := strings.Cut(text, " ")
	a, ok := LookupAggregate(strings.ToLower(name))
	if !ok {
		t.Fatalf("no aggregate %s", name)
	}
	start, err := a.Bind(testEnv, append([]*value.Value{nil}, asConstants(arguments(t, k))...))
	if err != nil {
		t.Fatal(err)
	}
	return start
}

func accumulate(t testing.TB, text string, values []value.Value) Accumulator {
	t.Helper()
	accumulator := starter(t, text)()
	for _, v := range values {
		accumulator.Add(v)
	}
	return accumulator
}

func TestAggregates(t *testing.T) {
	for _, c := range [][3]string{
		{"COUNT", `1, null, "@missing", ""`, `2`},
		{"COUNT", ``, `0`},
		{"SUM", `0.1, 0.2, null, "3", "x", true`, `3.3`},
		{"SUM", `9223372036854775807, 1`, `9223372036854775808`},
		{"SUM", `null, "x"`, `null`},
		{"SUM", `1, 1e2000, 1`, `null`},
		{"AVG", `1, 2, null, "x"`, `1.5`},
		{"AVG", `1, 1e2000`, `null`},
		{"AVG", ``, `null`},
		{"MIN", `null, 10, 9.5, "1"`, `9.5`},
		{"MAX", `"a", null, "b"`, `"b"`},
		{"MAX", `"@2030-01-31", "@2029-01-31"`, `"2030-01-31T00:00:00.000Z"`},
		{"MIN", ``, `null`},
		{"FIRST", `null, 2, 3`, `2`},
		{"LAST", `2, 3, null`, `3`},
		{"COLLECT", `2, null, 2, {"a": 1}`, `[2,2,{"a":1}]`},
		{"COLLECT 2", `3, 3, 1`, `[3,3]`},
		{"COLLECT", ``, `[]`},
		{"COLLECT_UNIQUE 2", `3, 3.0, 1, 2`, `[3,1]`},
		{"MAXK", `1, 3, 2`, `[3]`},
		{"MAXK 2", `3, 1, null, 3, 2`, `[3,3]`},
		{"MAXK_UNIQUE 2", `3, 1, 3, 2`, `[3,2]`},
		{"MINK 3", `3, 1`, `[1,3]`},
		{"MINK_UNIQUE 2", `1, 1, 1, 1, 1, 3, 2`, `[1,2]`},
		{"TOPK 2", `"z", "c", "z", "b", null, null, null`, `["z","b"]`},
		{"TOPK", ``, `[]`},
		{"BOTTOMK", `1, 1, 2`, `[2]`},
	} {
		accumulator := accumulate(t, c[0], arguments(t, c[1]))
		for range 2 {
			if got := show(accumulator.Result()); got != c[2] {
				t.Errorf("%s of %s: got %s, want %s", c[0], c[1], got, c[2])
			}
		}
	}
}

func TestDistinctSeesEachValueOnce(t *testing.T) {
	for name, want := range map[string]string{"COUNT": "3", "SUM": "4"} {
		accumulator := Distinct(starter(t, name))()
		for _, v := range arguments(t, `1, 1.0, 1e0, "1", null, 2`) {
			accumulator.Add(v)
		}
		if got := show(accumulator.Result()); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestKMustBeAPositiveConstant(t *testing.T) {
	a, _ := LookupAggregate("TOPK")
	for _, k := range append(asConstants(arguments(t, `0, -1, 1.5, "x", null`)), nil) {
		_, err := a.Bind(testEnv, []*value.Value{nil, k})
		if refusal, ok := errors.AsType[*ArgumentError](err); !ok || refusal.Index != 1 {
			t.Errorf("%v: got %v", k, err)
		}
	}
}

// Processors ask for a result after each row, and that must change nothing.
func TestRunningResultsAgreeWithStartingOver(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	sum, maxK := starter(t, "SUM")(), starter(t, "MAXK 5")()
	var values []value.Value
	var held int64
	total := new(big.Rat)
	for range 300 {
		v := value.Number(strconv.FormatInt(r.Int64()>>r.IntN(60), 10) + []string{"", ".25", "e-7"}[r.IntN(3)])
		term, _ := new(big.Rat).SetString(v.Text())
		total.Add(total, term)
		sum.Add(v)
		if got, _ := new(big.Rat).SetString(sum.Result().Text()); got.Cmp(total) != 0 {
			t.Fatalf("SUM is %s, want %s", got, total)
		}
		values, held = append(values, v), held+maxK.Add(v)
		slices.SortStableFunc(values, descending)
		if got, want := show(maxK.Result()), show(value.Array(values[:min(5, len(values))])); got != want {
			t.Fatalf("MAXK is %s, want %s", got, want)
		}
		if want := totalSize(maxK.(*extremes).values); held != want || held > 1000 {
			t.Fatalf("MAXK reported %d bytes and holds %d", held, want)
		}
	}
}

func TestGrowthFollowsWhatIsHeld(t *testing.T) {
	long := value.Text(strings.Repeat("a", 1000))
	for name, want := range map[string]int64{
		"COUNT": 0, "LAST": 0, "MIN": 1000, "COLLECT": 2000, "COLLECT 1": 1000, "COLLECT_UNIQUE": 2000, "TOPK": 2000,
	} {
		accumulator := starter(t, name)()
		if got := accumulator.Add(long) + accumulator.Add(long) + accumulator.Add(value.Text("b")); got < want || got > want+300 {
			t.Errorf("%s grew by %d, want about %d", name, got, want)
		}
	}
}

func BenchmarkSum(b *testing.B) {
	accumulator, terms := starter(b, "SUM")(), arguments(b, `19.99, 7, 0.5, 1234.56`)
	for i := 0; b.Loop(); i++ {
		accumulator.Add(terms[i%len(terms)])
	}
}
