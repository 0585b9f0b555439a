// Package eval evaluates expressions against records. It knows nothing of SQL text or of where
// records come from. Start with [Expr] and [Record].
package eval

import (
	"errors"
	"iter"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

// Stored is a record as Kafka holds it.
type Stored struct {
	Partition  int32
	LastOffset int64 // of the partition
	Offset     int64
	Timestamp  int64  // Unix milliseconds
	Key, Value []byte // nil is null
	Headers    Headers
}

// Headers gives a record's headers. A nil value is null.
type Headers interface {
	// Header returns the value of the last header with this name, or nil.
	Header(name string) []byte
	// Headers yields every name and value in order.
	Headers() iter.Seq2[[]byte, []byte]
}

// Record is what an expression reads. Its key and value are decoded on first use, once.
// It is used for one stored record after another, by one goroutine.
type Record struct {
	Stored
	Topic                  string
	KeyReader, ValueReader *serde.Reader
	Detecting              bool // the value's format is not declared
	// ShowBad gives the bytes of a key or value that cannot be decoded.
	ShowBad bool
	// Opened is set once an [Operand] has given something that may hold fields.
	Opened bool

	key, value part
	sawMasked  bool
	bad, err   error
	unread     error

	slots     []value.Value
	memos     []decoded
	arguments []value.Value
	made      int64 // bytes that functions have made for this row
	tried     int64 // see mostTried
}

type decoded struct {
	done  bool
	value value.Value
}

// part is a key or a value. All of it is masked only if an expression wants all of it.
type part struct {
	opened  bool
	given   bool // it was computed, and has no bytes
	content serde.Content
	whole   decoded
	masked  bool // whole is not what is stored
}

// Next moves on to the record that the caller has put in Stored.
func (r *Record) Next() {
	r.key.opened, r.value.opened, r.sawMasked, r.bad, r.err = false, false, false, nil, nil
	r.key.given, r.value.given, r.unread, r.Opened = false, false, nil, false
	r.With(nil)
}

// With starts another row of the same record, in which Slot reads these values.
func (r *Record) With(slots []value.Value) {
	r.slots, r.memos, r.made, r.tried = slots, r.memos[:0], 0, 0
}

// Bad says why a key or value that an expression needed could not be decoded. Unless ShowBad is
// set, what the expression returned then means nothing.
func (r *Record) Bad() error { return r.bad }

// Err returns a failure that is not the record's fault, and must end the query.
func (r *Record) Err() error { return r.err }

func (r *Record) fail(err error) value.Value {
	if r.err == nil {
		r.err = err
	}
	return value.Null()
}

// SawMasked reports whether an expression has read a value that a data policy changed.
func (r *Record) SawMasked() bool { return r.sawMasked }

func (r *Record) open(into *part, reader *serde.Reader, data []byte) *serde.Content {
	if into.opened {
		return &into.content
	}
	var err error
	into.opened, into.whole.done = true, false
	if into.content, err = reader.Open(data, r.Headers); errors.Is(err, serde.ErrBadRecord) {
		if r.bad = err; r.ShowBad {
			into.content = reader.Undecoded(data)
		}
	} else if err != nil {
		r.unread = err
		r.fail(err)
	}
	return &into.content
}

func (r *Record) decode(into *part, reader *serde.Reader, data []byte) value.Value {
	if content := r.open(into, reader, data); !into.whole.done {
		into.whole.done = true
		into.whole.value, into.masked = content.Whole()
	}
	r.sawMasked = r.sawMasked || into.masked
	return into.whole.value
}

// size does not tell how long a masked value is.
func (r *Record) size(of *part, reader *serde.Reader, data []byte) value.Value {
	if of.given || reader.Masked() {
		if v := r.decode(of, reader, data); of.given || of.masked || r.bad != nil {
			return value.Int(int64(len(v.Text())))
		}
	}
	return value.Int(int64(len(data)))
}

// Copy returns the bytes that a copy of the key or of the value may keep, which may be none.
func (r *Record) Copy(which serde.Part) ([]byte, error) {
	of, reader, data := &r.value, r.ValueReader, r.Value
	if which == serde.Key {
		of, reader, data = &r.key, r.KeyReader, r.Key
	}
	if of.given {
		return nil, nil
	}
	return r.open(of, reader, data).Stored(data)
}

// spend counts what a row makes, or a statement could multiply a large record without bound.
func (r *Record) spend(size, limit int64) bool {
	if r.made += size; r.made > limit {
		r.fail(message.OverLimit.Errorf("one row needs more than %d bytes, its share of a query's memory (limits.queryMemory)", limit))
	}
	return r.err == nil
}
