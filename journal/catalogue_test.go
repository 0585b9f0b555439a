package journal

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"loupe/journal/event"
)

func TestCataloguePagesAreSlicesOfAFullRead(t *testing.T) {
	random, j := rand.New(rand.NewPCG(6, 1)), open(t, newPath(t), Options{IndexEvery: 300})
	var types []string
	for range 8 {
		types = append(types, randomDraft(random).Type)
	}
	catalogue, visited := j.Catalogue(types), 0
	for range 12 {
		drafts := make([]event.Draft, random.IntN(300))
		for i := range drafts {
			drafts[i] = randomDraft(random)
		}
		check(t, j.Append(drafts...))
		for range 4 {
			environment, spared, hidden := fmt.Sprint("env", random.IntN(2)), types[random.IntN(len(types))], random.Uint64N(j.Head()+1)
			s := Selection{
				Visible: func(e event.Event) bool { return e.Environment == environment },
				After:   func(e event.Event) uint64 { return map[bool]uint64{false: hidden}[e.Type == spared] },
			}
			if random.IntN(2) == 0 {
				s.Allows = func(o event.Outline) bool {
					return len(o.Topics) == 0 || o.Topics[0] != "*" && o.Topics[0][len(o.Topics[0])-1]%2 == 0
				}
			}
			var all, got []uint64
			for _, e := range readAll(t, j, Query{Types: types, Visible: s.Visible}) {
				if e.Seq > s.After(e.Event) && (s.Allows == nil || s.Allows(e.Outline())) {
					all = append(all, e.Seq)
				}
			}
			skip, take := random.IntN(len(all)+5), 1+random.IntN(400)
			total, err := catalogue.Page(t.Context(), s, skip, take, func(e event.Event) error { got = append(got, e.Seq); return nil })
			check(t, err)
			slices.Reverse(all)
			slices.Reverse(got)
			if want := all[min(skip, len(all)):min(skip+take, len(all))]; total != len(all) || !slices.Equal(got, want) {
				t.Fatalf("skipping %d and taking %d gave %v of %d, want %v of %d", skip, take, got, total, want, len(all))
			}
			visited += len(got)
		}
	}
	if visited < 1000 {
		t.Errorf("the pages held only %d events", visited)
	}
}

// BenchmarkCataloguePage sets a page beside the full read that the first one costs.
func BenchmarkCataloguePage(b *testing.B) {
	for _, size := range []int{10_000, 200_000} {
		j, err := Open(filepath.Join(b.TempDir(), "journal.db"), Options{})
		check(b, err)
		for range size / 1000 {
			check(b, j.Append(slices.Repeat([]event.Draft{created("orders")}, 1000)...))
		}
		types := []string{created("").Type}
		page := func(b *testing.B, c *Catalogue) {
			all := Selection{Visible: func(event.Event) bool { return true }, After: func(event.Event) uint64 { return 0 }}
			_, err := c.Page(b.Context(), all, size/2, 50, func(event.Event) error { return nil })
			check(b, err)
		}
		b.Run(fmt.Sprint("first/", size), func(b *testing.B) {
			for b.Loop() {
				page(b, j.Catalogue(types))
			}
		})
		b.Run(fmt.Sprint("later/", size), func(b *testing.B) {
			c := j.Catalogue(types)
			page(b, c)
			for b.Loop() {
				page(b, c)
			}
		})
		check(b, j.Close())
	}
}
