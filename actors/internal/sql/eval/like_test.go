package eval

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestLikeAgreesWithRegularExpressions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	word := func(alphabet string) string {
		letters := []rune(alphabet)
		w := make([]rune, r.IntN(7))
		for i := range w {
			w[i] = letters[r.IntN(len(letters))]
		}
		return string(w)
	}
	toRegexp := strings.NewReplacer("%", ".*", "_", ".")
	for range 2000 {
		pattern := word("aaé%%_")
		reference := regexp.MustCompile("(?s)^" + toRegexp.Replace(pattern) + "$")
		for range 20 {
			text := word("aaaAéé\n%")
			if got := like(text, pattern, new(int64)); got != reference.MatchString(text) {
				t.Fatalf("%q LIKE %q: got %t", text, pattern, got)
			}
		}
	}
}
