package produce

import (
	"bytes"
	"cmp"
	"strings"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
)

// Draft is a record before it is encoded.
type Draft struct {
	Key, Value           Part
	Headers              value.Value // an object, which is laid over Kept
	Kept                 []kafka.Header
	Partition, Timestamp value.Value // null leaves the choice to the target
	// Lane keeps records without a key in order: those of one lane go to one partition.
	Lane int32
}

// Part is a draft's key or value.
type Part struct {
	value.Value
	// Stored and ReadAs are set if the part is unchanged from a record that was read.
	Stored []byte
	ReadAs serde.Format
}

// NewDraft makes a row into a draft that owns its bytes. For a row of VALUES, r is empty.
func NewDraft(into *plan.Destination, r *eval.Record) (d Draft, err error) {
	err = d.Borrow(into, r)
	for _, p := range []*Part{&d.Key, &d.Value} {
		p.Value, p.Stored = p.Clone(), bytes.Clone(p.Stored)
	}
	d.Kept = CopyHeaders(r.Headers)
	d.Headers, d.Partition, d.Timestamp = d.Headers.Clone(), d.Partition.Clone(), d.Timestamp.Clone()
	return d, err
}

// Borrow fills d with a row, and points into r's bytes. It reuses the room of d.Kept.
func (d *Draft) Borrow(into *plan.Destination, r *eval.Record) error {
	keyErr := d.Key.borrow(serde.Key, into.Key, r)
	valueErr := d.Value.borrow(serde.Value, into.Value, r)
	d.Headers, d.Partition, d.Timestamp = given(into.Headers, r), given(into.Partition, r), given(into.Timestamp, r)
	d.Kept, d.Lane = AppendHeaders(d.Kept[:0], r.Headers), max(r.Partition, 0)
	return cmp.Or(r.Err(), keyErr, valueErr)
}

func (p *Part) borrow(which serde.Part, e eval.Expr, r *eval.Record) (err error) {
	whole, reader, stored := eval.Value, r.ValueReader, r.Value
	if which == serde.Key {
		whole, reader, stored = eval.Key, r.KeyReader, r.Key
	}
	if e != nil || stored == nil {
		*p = Part{Value: given(e, r)}
		return nil
	}
	*p = Part{Value: whole(r)}
	if p.Stored, err = r.Copy(which); p.Stored != nil {
		p.ReadAs = reader.Format()
	}
	return err
}

func given(e eval.Expr, r *eval.Record) value.Value {
	if e == nil {
		return value.Null()
	}
	return e(r)
}

// CopyHeaders returns a record's headers with bytes of their own.
func CopyHeaders(headers eval.Headers) []kafka.Header {
	copies := AppendHeaders(nil, headers)
	for i, h := range copies {
		copies[i] = kafka.Header{Key: strings.Clone(h.Key), Value: bytes.Clone(h.Value)}
	}
	return copies
}

// AppendHeaders appends a record's headers, which may be nil, without copying their bytes.
func AppendHeaders(dst []kafka.Header, headers eval.Headers) []kafka.Header {
	if counted, ok := headers.(interface{ NoHeaders() bool }); headers == nil || ok && counted.NoHeaders() {
		return dst // an iterator would allocate
	}
	return appendEach(dst, headers)
}

func appendEach(dst []kafka.Header, headers eval.Headers) []kafka.Header {
	for name, data := range headers.Headers() {
		dst = append(dst, kafka.Header{Key: typed.View(name), Value: data})
	}
	return dst
}
