package runner

import (
	"iter"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"loupe/actors/internal/stream"
)

// recordBytes is roughly what a fetched record takes besides its content.
const recordBytes = 192

// input is a partition that a task reads.
type input struct {
	stream.Input
	index     int
	partition int32

	position  int64 // everything before it is processed
	committed int64
	total     stream.Tally // as committed

	end           int64 // up to which there is known to be something to fetch
	highWatermark int64

	queue  []*kgo.Record
	bytes  int
	paused bool
}

func (in *input) add(fetched kgo.FetchPartition) {
	in.end, in.highWatermark = fetched.LastStableOffset, fetched.HighWatermark
	for _, r := range fetched.Records {
		in.bytes += sizeOf(r)
	}
	if in.empty() {
		in.queue = fetched.Records
	} else {
		in.queue = append(in.queue, fetched.Records...)
	}
}

func (in *input) empty() bool       { return len(in.queue) == 0 }
func (in *input) head() *kgo.Record { return in.queue[0] }

func (in *input) pop() {
	r := in.head()
	in.queue[0], in.queue = nil, in.queue[1:]
	in.position = r.Offset + 1
	in.bytes -= sizeOf(r)
	r.Recycle()
}

func sizeOf(r *kgo.Record) int {
	size := recordBytes + len(r.Key) + len(r.Value)
	for _, h := range r.Headers {
		size += len(h.Key) + len(h.Value)
	}
	return size
}

// timestampOf gives the milliseconds that the record was written with. kgo turns them into
// nanoseconds, which overflow after 2262, as a time in microseconds does. A million is 15625 << 6,
// and multiplying by an odd number can be undone.
func timestampOf(r *kgo.Record) int64 {
	const inverseOf15625 = 0x10fb65668c26139 // modulo 1 << 58
	if r.Timestamp.IsZero() {                // the oldest format has none
		return -1
	}
	return r.Timestamp.UnixNano() * inverseOf15625 >> 6
}

// headers is an eval.Headers.
type headers struct{ list []kgo.RecordHeader }

// NoHeaders is the short cut that produce.AppendHeaders looks for.
func (h *headers) NoHeaders() bool { return len(h.list) == 0 }

func (h *headers) Header(name string) []byte {
	for _, header := range slices.Backward(h.list) {
		if header.Key == name {
			return header.Value
		}
	}
	return nil
}

func (h *headers) Headers() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for _, header := range h.list {
			if !yield([]byte(header.Key), header.Value) {
				return
			}
		}
	}
}
