package journal

import (
	"slices"
	"sync"
)

// Followers that keep up all want the same few events, so those are kept, and decoded only once.
const (
	recentEvents = 1024
	recentBytes  = 2 << 20
)

type recentEvent struct {
	seq    uint64
	size   int
	decode func() (Entry, error)
}

// recent is the newest durable events, with no gaps. A slice of it never changes.
type recent struct {
	events []recentEvent
	size   int
}

func (r *recent) add(entries []Entry) {
	for _, entry := range entries {
		seq, stored := entry.Seq, entry.Bytes // from its bytes, so that it is what the file would give
		r.events = append(r.events, recentEvent{seq, len(stored), sync.OnceValues(func() (Entry, error) { return decode(seq, stored) })})
		r.size += len(stored)
	}
	if len(r.events) <= 2*recentEvents && r.size <= 2*recentBytes {
		return
	}
	for len(r.events) > recentEvents || r.size > recentBytes && len(r.events) > 1 {
		r.size, r.events = r.size-r.events[0].size, r.events[1:]
	}
	r.events = slices.Clone(r.events) // or the array would keep the others alive
}

// recentAfter returns a follower's chunk of the events after seq, or none if the first is not kept.
func (j *Journal) recentAfter(seq uint64) []recentEvent {
	j.mu.RLock()
	events := j.recent.events
	j.mu.RUnlock()
	if len(events) == 0 || seq+1 < events[0].seq || seq >= events[len(events)-1].seq {
		return nil
	}
	events = events[seq+1-events[0].seq:]
	count := 0
	for size := 0; count < len(events) && size < followerChunkBytes; count++ {
		size += events[count].size
	}
	return events[:count]
}
