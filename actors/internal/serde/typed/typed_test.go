package typed

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestPatternAgreesWithContains(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	text := func(most int) string {
		letters := make([]byte, r.IntN(most))
		for i := range letters {
			letters[i] = "eaZ"[r.IntN(3)]
		}
		return string(letters)
	}
	for range 20000 {
		if s, part := text(60), text(6); NewNeedle(part).In(s) != strings.Contains(s, part) {
			t.Fatalf("%q in %q", part, s)
		}
	}
}

func TestFloatsTakeTheirShortestForm(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 50000 {
		f := float64(int64(r.Uint64())>>r.IntN(64)) / math.Pow10(r.IntN(7))
		for _, f := range []float64{f, -f, f + 0.1} {
			if got, want := AppendFloat(nil, f, 64), strconv.FormatFloat(f, 'f', -1, 64); string(got) != want && math.Abs(f) >= 1e-6 {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
	if got := AppendFloat(nil, math.Copysign(0, -1), 64); string(got) != "-0" {
		t.Errorf("negative zero became %s", got)
	}
}
