package batch

import (
	"encoding/binary"
	"fmt"
	"iter"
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
		for in := (reader{data: r.headers}); len(in.data) > 0; {
			if !yield(in.bytes(), in.bytes()) {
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
	outer := reader{data: data}
	body := outer.bytes()
	if len(body) == 0 {
		return nil, errMalformedRecord
	}
	in := reader{data: body[1:]} // the first byte holds attributes, of which Kafka defines none
	r.Timestamp = b.timestamp(in.varint())
	r.Offset = b.baseOffset() + in.varint()
	r.Key = in.bytes()
	r.Value = in.bytes()
	headerCount := in.varint()
	r.headers = in.data
	for ; len(in.data) > 0; headerCount-- {
		in.bytes()
		in.bytes()
	}
	if in.failed || headerCount != 0 || r.Offset < b.baseOffset() || r.Offset > b.lastOffset() {
		return nil, errMalformedRecord
	}
	return outer.data, nil
}

// reader consumes a record's fields. After a failure it is empty, so one check at the end will do.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) varint() int64 {
	n, size := binary.Varint(r.data)
	if size <= 0 {
		*r = reader{failed: true}
		return 0
	}
	r.data = r.data[size:]
	return n
}

func (r *reader) bytes() []byte {
	size := r.varint()
	if size < 0 {
		return nil
	}
	if size > int64(len(r.data)) {
		*r = reader{failed: true}
		return nil
	}
	field := r.data[:size:size]
	r.data = r.data[size:]
	return field
}
