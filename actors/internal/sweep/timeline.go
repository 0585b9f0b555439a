package sweep

import (
	"errors"
	"slices"
	"sort"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
)

// maxMarks bounds a timeline. Old marks are thinned, so it reaches back ever further at an
// error that stays a small share of the age.
const maxMarks = 64

// timeline is where a partition's end was at some moments, oldest first.
type timeline []mark

type mark struct {
	at  int64 // Unix milliseconds
	end int64
}

func (t timeline) with(m mark) timeline {
	n := len(t)
	switch {
	case n > 0 && (m.end < t[n-1].end || m.at < t[n-1].at): // the log was cut back, or the clock was
		return append(t[:0], m)
	case n > 1 && m.end == t[n-2].end: // an idle stretch needs only its two ends
		t[n-1] = m
		return t
	case n < maxMarks:
		return append(t, m)
	}
	// Drop the mark whose loss blurs the least, for its age. Within an idle stretch nothing
	// was written, so nothing blurs; next to one, its whole length would.
	cheapest, least := 1, -1.0
	for i := 1; i < n-1; i++ {
		if cost := float64(t[i+1].at-t[i-1].at) / float64(m.at-t[i+1].at+1); least < 0 || cost < least {
			cheapest, least = i, cost
		}
	}
	return append(slices.Delete(t, cheapest, cheapest+1), m)
}

// writtenAt estimates when the record at offset was written. If that was before the first
// mark, it returns that mark's time and false; it never extrapolates.
func (t timeline) writtenAt(offset int64) (at time.Time, within bool) {
	i := sort.Search(len(t), func(i int) bool { return t[i].end > offset })
	if i == 0 || i == len(t) {
		return time.UnixMilli(t[min(i, len(t)-1)].at), i > 0
	}
	before, after := t[i-1], t[i]
	share := float64(offset-before.end+1) / float64(after.end-before.end)
	return time.UnixMilli(before.at + int64(share*float64(after.at-before.at))), true
}

// idle reports whether nothing was written between the last two marks.
func (t timeline) idle() bool { return len(t) > 1 && t[len(t)-1].end == t[len(t)-2].end }

type topicPast struct {
	id         kafka.TopicID
	partitions []timeline
	retention  retention
	starts     []logStart // since retention last changed
}

// knows reports whether an earlier sweep had all these topics.
func (w *Sweeper) knows(topics []kafka.Topic) bool {
	return len(w.past) > 0 && !slices.ContainsFunc(topics, func(t kafka.Topic) bool {
		past := w.past[t.Name]
		return t.Err == nil && (past == nil || past.id != t.ID)
	})
}

func (w *Sweeper) remember(s *Sweep) {
	for name := range w.past {
		if topic := s.Topics[name]; topic == nil || errors.Is(topic.Err, message.NotFound) {
			delete(w.past, name)
		}
	}
	for name, topic := range s.Topics {
		if topic.Err != nil {
			continue
		}
		past := w.past[name]
		if past == nil || past.id != topic.ID {
			past = &topicPast{id: topic.ID}
			w.past[name] = past
		}
		for len(past.partitions) < len(topic.Logs) {
			past.partitions = append(past.partitions, nil)
		}
		for i, log := range topic.Logs {
			if log.Err == nil {
				past.partitions[i] = past.partitions[i].with(mark{s.At.UnixMilli(), log.End})
			}
		}
	}
}
