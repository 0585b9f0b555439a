package eval

import (
	"loupe/actors/internal/mask"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
)

// Follow makes r a row of the same record as from, and keeps what has been decoded.
func (r *Record) Follow(from *Record) {
	r.Stored, r.Topic, r.Detecting = from.Stored, from.Topic, from.Detecting
	r.KeyReader, r.ValueReader, r.Opened = from.KeyReader, from.ValueReader, from.Opened
	r.key, r.value, r.sawMasked, r.bad, r.err, r.unread = from.key, from.value, from.sawMasked, from.bad, from.err, from.unread
	r.With(nil)
}

// Give puts a computed value in place of the key or of the value, until Next.
func (r *Record) Give(which serde.Part, v value.Value) {
	given := part{opened: true, given: true, content: serde.Given(v), whole: decoded{done: true, value: v}}
	data := []byte{}
	if v.IsNull() {
		data = nil
	}
	if which == serde.Key {
		r.key, r.Key = given, data
	} else {
		r.value, r.Value = given, data
	}
}

// KeyIsMasked reports whether a data policy changes this record's key.
func (r *Record) KeyIsMasked() bool {
	if r.key.given || !r.KeyReader.Masked() {
		return false
	}
	Key(r)
	return r.key.masked
}

// Unread returns the part of Err that is a reader's, such as a registry that is down.
func (r *Record) Unread() error { return r.unread }

// Retry forgets the error of one row, so that others can be made of the same record.
func (r *Record) Retry() { r.err = nil }

// Operand is for a value whose fields may come out under other names, or none, by which a later
// data policy would not find them.
func Operand(e Expr) Expr {
	return func(r *Record) value.Value {
		v := e(r)
		r.Opened = r.Opened || mask.MayHoldFields(v)
		return v
	}
}
