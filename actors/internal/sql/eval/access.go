package eval

import (
	"fmt"
	"maps"
	"slices"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
)

// Expr computes a value from a record. It holds no state, so goroutines may share it.
type Expr func(*Record) value.Value

// Constant always gives v.
func Constant(v value.Value) Expr { return func(*Record) value.Value { return v } }

// Key gives the whole key.
func Key(r *Record) value.Value { return r.decode(&r.key, r.KeyReader, r.Key) }

// Value gives the whole value.
func Value(r *Record) value.Value { return r.decode(&r.value, r.ValueReader, r.Value) }

var errNoFields = fmt.Errorf("%w: it has no fields, being damaged or in no known format", serde.ErrBadRecord)

// Structure is Value for an expression that looks inside.
func Structure(r *Record) value.Value {
	structure(r)
	return Value(r)
}

// structure opens the value. Detection shows what it cannot read as text, in which a search for a
// field would find nothing, and nobody would hear of it.
func structure(r *Record) *serde.Content {
	content := r.open(&r.value, r.ValueReader, r.Value)
	if r.Detecting && !r.value.given && content.IsText() && (r.ValueReader.Format() == serde.Bytes || isDamaged(r)) {
		r.bad = errNoFields
	}
	return content
}

// InValue gives the field of the value at a path. It masks only what it gives.
func InValue(names []string) Expr {
	path := serde.NewPath(names...)
	return func(r *Record) value.Value {
		v, masked := structure(r).At(path)
		r.sawMasked = r.sawMasked || masked
		return v
	}
}

// isDamaged reports whether detection gave up on what begins as JSON does, or with a registry's prefix.
func isDamaged(r *Record) bool {
	const prefixSize, longSize = 5, 8
	if content := r.open(&r.value, r.ValueReader, r.Value); !r.Detecting || r.value.given || !content.IsText() || r.ValueReader.Format().Registered() || len(r.Value) == 0 {
		return false
	}
	return r.Value[0] == '{' || r.Value[0] == 0 && len(r.Value) > prefixSize && len(r.Value) != longSize
}

// Validate decodes the key and the value, whether or not anything needs them.
func (r *Record) Validate() {
	if r.open(&r.key, r.KeyReader, r.Key); isDamaged(r) {
		r.bad = errNoFields
	}
}

// LastOffset gives the last offset of the record's partition.
func LastOffset(r *Record) value.Value { return value.Int(r.LastOffset) }

// Topic gives the topic's name.
func Topic(r *Record) value.Value { return value.Text(r.Topic) }

// Partition gives the partition's number.
func Partition(r *Record) value.Value { return value.Int(int64(r.Partition)) }

// Offset gives the record's offset.
func Offset(r *Record) value.Value { return value.Int(r.Offset) }

// Timestamp gives the record's timestamp.
func Timestamp(r *Record) value.Value { return value.Timestamp(r.Timestamp) }

// KeySize gives the key's size in bytes, which is 0 for null.
func KeySize(r *Record) value.Value { return r.size(&r.key, r.KeyReader, r.Key) }

// ValueSize gives the value's size in bytes, which is 0 for a tombstone.
func ValueSize(r *Record) value.Value { return r.size(&r.value, r.ValueReader, r.Value) }

// Header gives the last header with this name as text.
func Header(name string) Expr {
	return func(r *Record) value.Value { return serde.Text(r.Headers.Header(name)) }
}

// HeaderAs gives what read makes of the last header with this name.
func HeaderAs(name Expr, read func([]byte) value.Value) Expr {
	return func(r *Record) value.Value {
		if wanted := name(r); !wanted.IsNull() {
			return read(r.Headers.Header(wanted.Text()))
		}
		return value.Null()
	}
}

// AllHeaders gives an object with the last header of each name, in order of name.
func AllHeaders(r *Record) value.Value {
	last := lastHeaders(r)
	object := []byte{'{'}
	for _, name := range slices.Sorted(maps.Keys(last)) {
		object = value.AppendField(object, name, last[name])
	}
	return value.FromJSON(string(append(object, '}')))
}

// HeaderNames gives an array of the headers' names, in order and each once.
func HeaderNames(r *Record) value.Value {
	var names []value.Value
	for _, name := range slices.Sorted(maps.Keys(lastHeaders(r))) {
		names = append(names, value.Text(name))
	}
	return value.Array(names)
}

func lastHeaders(r *Record) map[string]value.Value {
	last := map[string]value.Value{}
	for name, data := range r.Headers.Headers() {
		last[serde.Text(name).Text()] = serde.Text(data)
	}
	return last
}

// Step goes one level into a value.
type Step func(*Record, value.Value) value.Value

// Field steps into an object.
func Field(name string) Step {
	prepared := value.NewName(name)
	return func(_ *Record, v value.Value) value.Value { return v.Field(prepared) }
}

// Element steps into an array.
func Element(index Expr) Step {
	return func(r *Record, v value.Value) value.Value {
		if i, ok := index(r).AsInt(); ok {
			return v.Element(i)
		}
		return value.Value{}
	}
}

// Path follows steps from root. A step that leads nowhere gives a missing value.
func Path(root Expr, steps []Step) Expr {
	return func(r *Record) value.Value {
		v := root(r)
		for _, step := range steps {
			v = step(r, v)
		}
		return v
	}
}
