package batch

import (
	"fmt"
	"iter"
	"math"
)

var errMalformedRecord = fmt.Errorf("%w: a record does not fit its batch", ErrCorrupt)

// Record is one data record. Its bytes belong to the fetch response or the decoder.
type Record struct {
	Offset     int64
	Timestamp  int64  // Unix milliseconds
	Key, Value []byte // nil is null, which is not the same as empty

	headers []byte // name and value pairs, checked but still encoded
}

// Headers yields each header's name and value in order. Names may repeat, and a nil value is null.
func (r *Record) Headers() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for at := 0; at < len(r.headers); {
			name, valueAt := bytesAt(r.headers, at)
			value, next := bytesAt(r.headers, valueAt)
			if at = next; !yield(name, value) {
				return
			}
		}
	}
}

// Header returns the value of the last header with this name, or nil if it is null or absent.
func (r *Record) Header(name string) []byte {
	var last []byte
	for candidate, value := range r.Headers() {
		if string(candidate) == name {
			last = value
		}
	}
	return last
}

// read fills r from the first record in data, which is b's decompressed payload.
func (r *Record) read(b recordBatch, data []byte) (rest []byte, err error) {
	body, after := bytesAt(data, 0)
	if len(body) == 0 {
		return nil, errMalformedRecord
	}
	timeDelta, at := varintAt(body, 1) // the first byte holds attributes, of which Kafka defines none
	offsetDelta, at := varintAt(body, at)
	r.Timestamp, r.Offset = b.timestamp(timeDelta), b.baseOffset()+offsetDelta
	r.Key, at = bytesAt(body, at)
	r.Value, at = bytesAt(body, at)
	headerCount, at := varintAt(body, at)
	r.headers = body[min(at, len(body)):]
	for ; at < len(body); headerCount-- {
		_, at = bytesAt(body, at)
		_, at = bytesAt(body, at)
	}
	if at == broken || headerCount != 0 || offsetDelta < 0 || offsetDelta > int64(b.int32At(lastOffsetDeltaAt)) {
		return nil, errMalformedRecord
	}
	return data[after:], nil
}

// broken is the position after a failure. Any read there fails too, so one check at the end will do.
const broken = math.MaxInt32

func varintAt(data []byte, at int) (n int64, next int) {
	var zigzag uint64
	for shift := uint(0); at < len(data) && shift < 64; shift += 7 {
		c := data[at]
		zigzag |= uint64(c&0x7f) << shift
		if at++; c < 0x80 {
			return int64(zigzag>>1) ^ -int64(zigzag&1), at
		}
	}
	return 0, broken
}

func bytesAt(data []byte, at int) (field []byte, next int) {
	size, at := varintAt(data, at)
	if size < 0 {
		return nil, at
	} else if size > int64(len(data)-at) {
		return nil, broken
	}
	next = at + int(size)
	return data[at:next:next], next
}

// NoHeaders reports whether the record has no headers.
func (r *Record) NoHeaders() bool { return len(r.headers) == 0 }
