// Package eval evaluates expressions against records. It knows nothing of SQL text or of where
// records come from. Start with [Expr] and [Record].
package eval

import (
	"iter"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
)

// Record is what an expression reads. Its key and value are decoded on first use, once.
type Record struct {
	Topic      string
	Partition  int32
	Offset     int64
	Timestamp  int64  // Unix milliseconds
	Key, Value []byte // nil is null
	Headers    Headers

	key, value decoded
}

// Headers gives a record's headers. A nil value is null.
type Headers interface {
	// Header returns the value of the last header with this name, or nil.
	Header(name string) []byte
	// Headers yields every name and value in order.
	Headers() iter.Seq2[[]byte, []byte]
}

// Err reports whether an expression has met a key or value that could not be decoded.
// If so, what the expression returned means nothing.
func (r *Record) Err() error {
	if r.key.err != nil {
		return r.key.err
	}
	return r.value.err
}

type decoded struct {
	done  bool
	value value.Value
	err   error
}

func (d *decoded) get(decoder serde.Decoder, data []byte) value.Value {
	if !d.done {
		d.value, d.err = decoder.Decode(data)
		d.done = true
	}
	return d.value
}
