package cursor

import (
	"math/rand/v2"
	"slices"

	"loupe/actors/message"
)

// lane is one partition's part in a response.
type lane struct {
	partition int32
	next, end int64 // what is left to read
	records   []message.DeliveredRecord

	// What it may still take in this round. The last record may overdraw the bytes.
	wanted    int
	allowance int64
}

func (l *lane) held() int64 { return int64(len(l.records)) }

// atMost is only a bound, because markers and compacted records take offsets too.
func (l *lane) atMost() int64 { return l.held() + max(0, l.end-l.next) }

// keep gives back all but the first n records.
func (l *lane) keep(n int) {
	if n < len(l.records) {
		l.next, l.records = l.records[n].Offset, l.records[:n]
	}
}

func recordsIn(lanes []*lane) (records []message.DeliveredRecord) {
	for _, l := range lanes {
		records = append(records, l.records...)
	}
	return records
}

// share deals total out like cards, passing over the lanes that have no room for another.
func share(lanes []*lane, total int, room func(*lane) int64) []int {
	shares := make([]int, len(lanes))
	for dealt := true; dealt; {
		dealt = false
		for i, l := range lanes {
			if total > 0 && int64(shares[i]) < room(l) {
				shares[i]++
				total, dealt = total-1, true
			}
		}
	}
	return shares
}

// rotation says which partition is dealt to first, so that none starves when there are more
// partitions than records in a response.
type rotation struct {
	first    int32
	upcoming int32 // the first, once the last poll's records are committed
}

// newRotation starts anywhere, because a cursor that is seldom polled is new each time.
func newRotation() rotation {
	start := rand.Int32()
	return rotation{first: start, upcoming: start}
}

func (r *rotation) advance() { r.first = r.upcoming }

func (r *rotation) order(lanes []*lane) []*lane {
	first := int(r.first) % max(1, len(lanes))
	return slices.Concat(lanes[first:], lanes[:first])
}
