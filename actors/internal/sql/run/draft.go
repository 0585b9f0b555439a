package run

import (
	"bytes"
	"cmp"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/produce"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
)

// Draft makes a row into a record to write. For a row of VALUES, r is empty.
func Draft(into *plan.Destination, r *eval.Record) (d produce.Draft, err error) {
	given := func(e eval.Expr) value.Value {
		if e == nil {
			return value.Null()
		}
		return e(r).Clone()
	}
	part := func(which serde.Part, e, whole eval.Expr, reader *serde.Reader, stored []byte) produce.Part {
		if e != nil || stored == nil {
			return produce.Part{Value: given(e)}
		}
		decoded := given(whole)
		raw, rawErr := r.Copy(which)
		err = cmp.Or(err, rawErr)
		return produce.Part{Value: decoded, Stored: bytes.Clone(raw), ReadAs: reader.Format()}
	}
	d = produce.Draft{
		Key: part(serde.Key, into.Key, eval.Key, r.KeyReader, r.Key), Value: part(serde.Value, into.Value, eval.Value, r.ValueReader, r.Value),
		Headers: given(into.Headers), Partition: given(into.Partition), Timestamp: given(into.Timestamp),
		Kept: copyHeaders(r.Headers), Lane: max(r.Partition, 0),
	}
	return d, cmp.Or(r.Err(), err)
}

func copyHeaders(headers eval.Headers) (copies []kafka.Header) {
	if headers != nil {
		for name, data := range headers.Headers() {
			copies = append(copies, kafka.Header{Key: string(name), Value: bytes.Clone(data)})
		}
	}
	return copies
}
