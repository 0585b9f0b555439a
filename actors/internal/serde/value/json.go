package value

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// FromJSON returns the value of source, which must be valid JSON.
// Objects and arrays are not parsed until something looks inside them.
func FromJSON(source string) Value {
	v := fromResult(gjson.Parse(source))
	if v.kind == KindObject || v.kind == KindArray {
		v.text = source
	}
	return v
}

func fromResult(r gjson.Result) Value {
	switch {
	case !r.Exists():
		return Value{}
	case r.Type == gjson.Null:
		return Null()
	case r.Type == gjson.Number:
		return Number(r.Raw)
	case r.Type == gjson.String && strings.Contains(r.Raw, `\`):
		// Unescaping and escaping again would lose an unpaired surrogate.
		return Value{kind: KindText, form: form{escaped: true}, text: r.Raw}
	case r.Type == gjson.String:
		return Text(r.Str)
	case r.IsObject():
		return Value{kind: KindObject, text: r.Raw}
	case r.IsArray():
		return Value{kind: KindArray, text: r.Raw}
	}
	return Bool(r.Type == gjson.True)
}

// Name is a field's name, prepared for repeated look-ups.
type Name struct{ plain, path string }

// NewName prepares a name. No character in it is special.
func NewName(name string) Name { return Name{plain: name, path: gjson.Escape(name)} }

// String returns the name as it was given.
func (n Name) String() string { return n.plain }

// Field returns an object's first field of this name. Otherwise the result is missing.
func (v Value) Field(name Name) Value {
	if v.kind != KindObject {
		return Value{}
	}
	return fromResult(gjson.Get(v.text, name.path))
}

// Element returns an array's element, counting from 0. Otherwise the result is missing.
func (v Value) Element(index int64) Value {
	if v.kind != KindArray || index < 0 {
		return Value{}
	}
	return fromResult(gjson.Get(v.text, strconv.FormatInt(index, 10)))
}

// Fields yields an object's fields in order, and nothing for any other kind.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.kind == KindObject {
			gjson.Parse(v.text).ForEach(func(name, field gjson.Result) bool {
				return yield(name.Str, fromResult(field))
			})
		}
	}
}

// Elements yields an array's elements in order, and nothing for any other kind.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.kind == KindArray {
			gjson.Parse(v.text).ForEach(func(_, element gjson.Result) bool { return yield(fromResult(element)) })
		}
	}
}

// Array returns an array of copies of items. As in JSON, a timestamp becomes text and missing becomes null.
func Array(items []Value) Value {
	source := []byte{'['}
	for i, item := range items {
		if i > 0 {
			source = append(source, ',')
		}
		source = item.AppendJSON(source)
	}
	return Value{kind: KindArray, text: string(append(source, ']'))}
}

// AppendJSON appends v as JSON on one line.
func (v Value) AppendJSON(dst []byte) []byte {
	switch {
	case v.IsNull():
		return append(dst, "null"...)
	case v.escaped:
		return append(dst, v.text...)
	case v.kind == KindText, v.kind == KindTimestamp:
		return appendQuoted(dst, v.Text())
	case v.kind == KindObject, v.kind == KindArray:
		return appendCompact(dst, v.text)
	case v.kind == KindNumber:
		return v.appendNumber(dst)
	}
	return append(dst, v.Text()...)
}

// AppendField appends a field to dst, which must end inside an object.
func AppendField(dst []byte, name string, v Value) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return v.AppendJSON(append(appendQuoted(dst, name), ':'))
}

func appendQuoted(dst []byte, s string) []byte {
	dst = slices.Grow(dst, len(s)+len(`""`)) // or a long text would be copied again and again
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"', c == '\\':
			dst = append(dst, '\\', c)
		case c == '\n':
			dst = append(dst, `\n`...)
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

// appendCompact drops the white space between tokens. Unlike json.Compact it does not validate again.
func appendCompact(dst []byte, source string) []byte {
	kept, inString := 0, false
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case c <= ' ' && !inString:
			dst = append(dst, source[kept:i]...)
			kept = i + 1
		}
	}
	return append(dst, source[kept:]...)
}
