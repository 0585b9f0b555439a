package run

import (
	"cmp"
	"slices"
	"sync/atomic"

	"loupe/actors/internal/sql/plan"
)

// sorter keeps the first rows of an order. It holds about twice as many as are wanted, and
// then drops the later half.
type sorter struct {
	keys     []plan.Ordering
	wanted   int64
	rows     []row
	arrivals int64
	freed    int64               // bytes dropped and not yet reported
	last     atomic.Pointer[row] // of those wanted, once there are that many
}

// compare breaks a tie by the records' places, so that a result is the same in every run.
func (s *sorter) compare(a, b *row) int {
	for i, key := range s.keys {
		if order := key.Compare(a.order[i], b.order[i]); order != 0 {
			return order
		}
	}
	byOffset := cmp.Compare(a.Offset, b.Offset)
	if s.keys[0].Descending {
		byOffset = -byOffset
	}
	return cmp.Or(byOffset, cmp.Compare(a.Partition, b.Partition))
}

// add returns how many more bytes are held.
func (s *sorter) add(rows []row) (grown int64) {
	for i := range rows {
		s.arrivals++
		rows[i].arrival, grown = s.arrivals, grown+rows[i].size()
	}
	if s.rows = append(s.rows, rows...); int64(len(s.rows)) >= 2*s.wanted {
		s.settle()
	}
	grown, s.freed = grown-s.freed, 0
	return grown
}

func (s *sorter) settle() {
	// The last tie goes by arrival, because a stable sort takes several times as long.
	slices.SortFunc(s.rows, func(a, b row) int { return cmp.Or(s.compare(&a, &b), cmp.Compare(a.arrival, b.arrival)) })
	if s.wanted == 0 || int64(len(s.rows)) < s.wanted {
		return
	}
	for i := range s.rows[s.wanted:] {
		s.freed += s.rows[s.wanted+int64(i)].size()
	}
	s.rows = slices.Delete(s.rows, int(s.wanted), len(s.rows))
	s.last.Store(new(s.rows[s.wanted-1]))
}
