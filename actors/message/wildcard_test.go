package message

import (
	"path"
	"strings"
	"testing"
)

func FuzzStarsMatchAsInAPath(f *testing.F) {
	for _, seed := range [][2]string{{"a*a", "a"}, {"a*b*b", "abb"}, {"a*b*b", "ab"}, {"*", ""}, {"a.*", "ab"}, {"*b*", "abc"}, {"a", "ab"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, pattern, name string) {
		if strings.ContainsAny(pattern+name, `?[\/`) {
			t.Skip()
		}
		if want, _ := path.Match(pattern, name); Wildcard(pattern).Matches(name) != want {
			t.Errorf("%q on %q: want %t", pattern, name, want)
		}
	})
}
