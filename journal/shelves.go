package journal

import (
	"slices"
	"sort"
	"strings"

	"loupe/journal/event"
)

// shelf is a catalogue's events of one class. Many share an outline, so each is kept and judged once.
type shelf struct {
	seqs      []uint64
	outlineOf []uint32 // for each seq, an index into outlines
	outlines  []event.Outline
	numbers   map[string]uint32 // the same indexes, by an outline's names
}

func (s *shelf) add(e event.Event) {
	outline := e.Outline()
	names := strings.Join(outline.Topics, "\x00") + "\x01" + strings.Join(outline.ConnectClusters, "\x00")
	if outline.AlertsOfProcessor {
		names += "\x02"
	}
	number, known := s.numbers[names]
	if !known {
		number = uint32(len(s.outlines))
		s.numbers[names], s.outlines = number, append(s.outlines, outline)
	}
	s.seqs, s.outlineOf = append(s.seqs, e.Seq), append(s.outlineOf, number)
}

func (s *shelf) allowed(allows func(event.Outline) bool) (seqs []uint64) {
	verdicts := make([]bool, len(s.outlines))
	for i, outline := range s.outlines {
		verdicts[i] = allows(outline)
	}
	if !slices.Contains(verdicts, true) {
		return nil
	}
	for i, number := range s.outlineOf {
		if verdicts[number] {
			seqs = append(seqs, s.seqs[i])
		}
	}
	return seqs
}

// shelves are lists of seqs, each in order.
type shelves [][]uint64

// upTo counts the seqs that are at most last.
func (s shelves) upTo(last uint64) (count int) {
	for _, seqs := range s {
		count += sort.Search(len(seqs), func(i int) bool { return seqs[i] > last })
	}
	return count
}

// ranked returns what [from:to] would if the shelves were merged.
func (s shelves) ranked(from, to int) (merged []uint64) {
	after, last := s.seqOf(from), s.seqOf(to)
	for _, seqs := range s {
		merged = append(merged, seqs[shelves{seqs}.upTo(after):shelves{seqs}.upTo(last)]...)
	}
	slices.Sort(merged)
	return merged
}

// seqOf returns the nth seq, counting from one. It is zero for the noughth.
func (s shelves) seqOf(n int) uint64 {
	low, high := uint64(0), uint64(1)<<63
	for low < high {
		if middle := low + (high-low)/2; s.upTo(middle) < n {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}
