package journal

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"loupe/journal/event"
)

func TestBlocksThatOverlapHideNoEvent(t *testing.T) {
	j := open(t, newPath(t), Options{})
	x := index{recent: make(map[term][]uint64)}
	var want, got []uint64
	for block := range 2 {
		for range chunkEvents - 50 {
			want = append(want, uint64(len(want)+1))
			x.add(Entry{Event: event.Event{Seq: uint64(len(want)), Draft: event.Draft{Type: "alert.raised"}}})
		}
		kept := x.recent
		check(t, x.flush(j.db))
		if block == 0 { // as if its last fsync had failed: the block is in the file, and in memory too
			x.stored, x.recent = 0, kept
		}
	}
	for after := uint64(0); after < x.last; {
		seqs, reached, err := x.lookUp(j, []term{typeTerm("alert.raised")}, after, x.last)
		check(t, err)
		got, after = append(got, seqs...), reached
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("found %d of %d events (-want +got):\n%s", len(got), len(want), diff)
	}
}
