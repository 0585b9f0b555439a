package journal

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPagesOfTheNewestAreAReadInReverse(t *testing.T) {
	t.Parallel()
	j, all := archivedTwice(t, newPath(t))
	random := rand.New(rand.NewPCG(5, 5))
	for range 20 {
		pick := func() Entry { return all[random.IntN(len(all))] }
		var q Query
		for _, narrow := range []func(){
			func() { q.After = pick().Seq },
			func() { q.From = pick().Time },
			func() { q.To = pick().Time },
			func() { q.Streams = []string{pick().Stream, pick().Stream} },
			func() { q.Types = []string{pick().Type, pick().Type} },
			func() { q.User = pick().User },
		} {
			if random.IntN(3) == 0 {
				narrow()
			}
		}
		var got, want []uint64
		for _, e := range slices.Backward(all) {
			if e.Seq > q.After && q.matches(e.Event) && (q.To.IsZero() || !e.Time.After(q.To)) {
				want = append(want, e.Seq)
			}
		}
		limit := 30 + random.IntN(100)
		for last := j.Head(); last != 0; {
			page, rest, err := j.Newest(t.Context(), q, last, limit, func() bool { return random.IntN(3) == 0 })
			check(t, err)
			if len(page) > limit || rest >= last {
				t.Fatalf("%+v gave %d events for a limit of %d, and went from %d to %d", q, len(page), limit, last, rest)
			}
			for _, e := range page {
				got = append(got, e.Seq)
			}
			last = rest
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%+v gave %v, want %v", q, got, want)
		}
	}
}
