package value

import "encoding/binary"

// Reader takes stored values and numbers from the front of Rest. What it returns points into Rest.
// Once something is damaged it returns only zeros, so Err may be checked once, at the end.
type Reader struct {
	Rest []byte
	Err  error
}

// Require marks the data as damaged unless ok, and reports whether all is well so far.
func (r *Reader) Require(ok bool) bool {
	if !ok {
		r.Rest, r.Err = nil, ErrDamaged
	}
	return r.Err == nil
}

// Value reads what AppendStored wrote.
func (r *Reader) Value() Value {
	v, rest, err := ReadStored(r.Rest)
	r.Rest = rest
	r.Require(err == nil)
	return v
}

// Int reads what binary.AppendVarint wrote.
func (r *Reader) Int() int64 {
	n, width := binary.Varint(r.Rest)
	if !r.Require(width > 0) {
		return 0
	}
	r.Rest = r.Rest[width:]
	return n
}

// Count reads an Int that cannot be negative.
func (r *Reader) Count() int64 {
	if n := r.Int(); r.Require(n >= 0) {
		return n
	}
	return 0
}

// Length reads how many items follow, each of at least one byte.
func (r *Reader) Length() int {
	if n := r.Count(); r.Require(n <= int64(len(r.Rest))) {
		return int(n)
	}
	return 0
}
