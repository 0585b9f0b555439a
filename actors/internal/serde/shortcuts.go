package serde

import (
	"errors"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/tidwall/gjson"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

// Needle is text prepared for [Reader.Lacks].
type Needle = typed.Needle

// NewNeedle prepares text. Any number of readers may share the result.
func NewNeedle(text string) *Needle { return typed.NewNeedle(text) }

// Peek reads one field without validating or decoding the rest. If ok is true and Decode
// would give an object, v is that object's field, or missing. If ok is false, it cannot tell.
// Values from one record stay valid together, until a call with other data.
func (r *Reader) Peek(data []byte, h Headers, path *Path) (v value.Value, ok bool) {
	if v, ok = r.peekField(data, h, path.Names[0]); !ok {
		return v, false
	}
	for _, name := range path.Names[1:] {
		v = v.Field(name)
	}
	if r.masker == nil || v.Kind() == value.KindNumber && r.masker.Spared(path) {
		return v, true
	} else if v.Kind() >= value.KindObject && !gjson.Valid(v.Text()) {
		return value.Value{}, false // its fields cannot be told apart
	}
	v, _ = r.masker.At(path, v)
	return v, true
}

func (r *Reader) peekField(data []byte, h Headers, field value.Name) (v value.Value, ok bool) {
	var f framed
	switch r.shortcut(&f, data, h) {
	case viaJSON:
		return peekJSON(typed.View(f.payload), field.String(), r.formats.nesting)
	case viaAvro:
		return f.schema.avro.Peek(r.peeks.scratchFor(data), f.payload, field.String())
	case viaProtobuf:
		if m, payload, err := f.message(); err == nil {
			return m.Peek(r.peeks.scratchFor(data), payload, field.String())
		}
	}
	return v, false
}

// Lacks is true only if no value or key at or under a top-level field can contain the needle.
func (r *Reader) Lacks(data []byte, h Headers, field *Path, n *Needle) bool {
	var f framed
	switch via := r.shortcut(&f, data, h); {
	case via == noShortcut:
		return false
	case r.masker == nil:
		return r.bytesLack(via, &f, field.Names[0], n)
	case r.searchable(field, n) && r.bytesLack(via, &f, field.Names[0], n):
		return true
	}
	return r.shownLacks(data, h, field, n)
}

// search is a needle and the field in which it is sought.
type search struct {
	field  *Path
	needle *Needle
}

// searchable is small enough to be inlined, since a search spends only some 40 ns on a record.
func (r *Reader) searchable(field *Path, n *Needle) bool {
	return r.allowed == search{field, n} || r.allow(field, n)
}

func (r *Reader) allow(field *Path, n *Needle) bool {
	safe := r.masker.Searchable(field, n.String())
	if safe {
		r.allowed = search{field, n}
	}
	return safe
}

// shownLacks is for a needle that may lie in a masked field, so the answer must come from what is shown.
func (r *Reader) shownLacks(data []byte, h Headers, field *Path, n *Needle) bool {
	v, ok := r.Peek(data, h, field)
	if !ok {
		content, err := r.Open(data, h)
		if err != nil {
			return errors.Is(err, ErrBadRecord)
		}
		v, _ = content.At(field)
	}
	return !holds(v, n)
}

func holds(v value.Value, n *Needle) bool {
	text := v.Text()
	if found := n.In(text); found || !strings.Contains(text, `\`) {
		return found
	}
	for name, field := range v.Fields() {
		if n.In(name) || holds(field, n) {
			return true
		}
	}
	for element := range v.Elements() {
		if holds(element, n) {
			return true
		}
	}
	return false
}

func (r *Reader) bytesLack(via route, f *framed, field value.Name, n *Needle) bool {
	switch via {
	case viaJSON:
		source := typed.View(f.payload)
		return !n.In(source) && strings.IndexByte(source, '\\') < 0
	case viaAvro:
		t := &r.trace
		if t.schema != f.schema || t.needle != n || t.field != field.String() {
			*t = trace{f.schema, n, field.String(), f.schema.avro.Trace(field.String(), n)}
		}
		return t.pattern != nil && !t.pattern.In(typed.View(f.payload))
	case viaProtobuf:
		m, payload, err := f.message()
		return err == nil && m.Lacks(payload, field.String(), n)
	}
	return false
}

// trace is the last search in Avro, since a scan repeats it for every record.
type trace struct {
	schema  *schema
	needle  *Needle
	field   string
	pattern *typed.Pattern
}

// LacksAnywhere is true only if the text of the whole value cannot contain the needle.
func (r *Reader) LacksAnywhere(data []byte, h Headers, n *Needle) bool {
	var f framed
	if r.masker != nil || r.window != NoWindow || r.spec.Format != String && r.shortcut(&f, data, h) != viaJSON {
		return false
	}
	// An escape hides a character, and a stray byte is shown as several.
	source := typed.View(data)
	return !n.In(source) && strings.IndexByte(source, '\\') < 0 && utf8.ValidString(source)
}

type route uint8

const (
	noShortcut route = iota
	viaJSON
	viaAvro
	viaProtobuf
)

// shortcut finds the only way in which Decode could read data as an object, if there is just one.
func (r *Reader) shortcut(f *framed, data []byte, h Headers) route {
	if r.window != NoWindow {
		return noShortcut
	} else if r.spec.Format == JSON || r.spec.Format == JSONSchema {
		f.payload = withoutPrefix(data)
		return viaJSON
	}
	if !r.usesSchemas() || data == nil || r.locate(f, data, h) != nil {
		return noShortcut
	}
	switch {
	case f.schema != nil && f.doubted:
		return noShortcut
	case f.schema != nil:
	case r.spec.Format == Detect:
		f.payload = withoutPrefix(data)
		return viaJSON
	case r.declared == nil, prefixID(data) != 0, r.masker != nil && namesItsFields(data):
		return noShortcut
	default:
		*f = framed{schema: r.declared, payload: data}
	}
	switch {
	case f.schema.avro != nil:
		return viaAvro
	case f.schema.protobuf != nil:
		return viaProtobuf
	}
	return viaJSON
}

// peeks holds the text of values peeked from one record.
type peeks struct {
	record  *byte
	scratch []byte
}

const maxPeekScratch = 1 << 20

func (p *peeks) scratchFor(data []byte) *[]byte {
	if record := unsafe.SliceData(data); record != p.record {
		p.record, p.scratch = record, p.scratch[:0]
	} else if len(p.scratch) > maxPeekScratch {
		p.scratch = nil // a reused buffer looks like one record; what was peeked keeps the old memory
	}
	return &p.scratch
}
