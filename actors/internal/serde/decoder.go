package serde

import "loupe/actors/internal/serde/value"

// Decoder reads JSON or text that is not a record, and so has no registry's prefix.
type Decoder struct {
	Format  Format // JSON, or else String
	Nesting int
}

// Decode validates data and returns a value that points into it.
func (d Decoder) Decode(data []byte) (value.Value, error) {
	if d.Format == JSON {
		return decodeJSON(data, d.Nesting)
	}
	return Text(data), nil
}
