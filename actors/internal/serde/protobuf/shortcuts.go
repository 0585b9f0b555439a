package protobuf

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

// simpleField finds a scalar field whose last occurrence alone decides its value.
func (m Message) simpleField(name string) protoreflect.FieldDescriptor {
	f := m.descriptor.Fields().ByName(protoreflect.Name(name))
	if f == nil || f.IsList() || f.Message() != nil || f.HasDefault() || m.special != ordinary {
		return nil
	}
	if group := f.ContainingOneof(); group != nil && group.Fields().Len() > 1 {
		return nil
	}
	return f
}

// Lacks is true only if a top-level field is a string that cannot contain the needle.
func (m Message) Lacks(data []byte, name string, needle *typed.Needle) bool {
	f := m.simpleField(name)
	return f != nil && f.Kind() == protoreflect.StringKind && !needle.In(typed.View(data))
}

// Peek reads one top-level scalar and validates nothing else.
// The value may point into data, or into what Peek appends to scratch.
func (m Message) Peek(scratch *[]byte, data []byte, name string) (v value.Value, ok bool) {
	f := m.simpleField(name)
	if f == nil {
		return v, false
	}
	var last []byte
	var lastType protowire.Type
	for sought := f.Number(); len(data) > 0; {
		number, typ, content, size := nextField(data)
		if size < 0 {
			return v, false
		}
		if number == sought {
			last, lastType = content, typ
		}
		data = data[size:]
	}
	if last == nil && f.HasPresence() {
		return value.Null(), true
	}
	content := f.Default()
	if last != nil {
		content = fromWire(f.Kind(), lastType, last)
	}
	if !content.IsValid() {
		return v, false
	}
	if f.Kind() == protoreflect.StringKind {
		return value.Text(content.String()), true
	}
	start := len(*scratch)
	*scratch, _ = appendScalar(*scratch, f, content) // only a string can fail
	return typed.FromJSON(typed.View((*scratch)[start:])), true
}
