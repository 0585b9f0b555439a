package serde

import (
	"bytes"
	"context"
	"slices"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/message"
)

var errMasked = message.Invalid.Errorf("it does not fit its format, and a data policy hides the details")

// MaskedBy makes every later reader apply the data policies that current gives at its start.
// It must come before any other use.
func (f *Formats) MaskedBy(current func() *mask.Set) *Formats {
	f.masks = current
	return f
}

// Masks returns the data policies in force.
func (f *Formats) Masks() *mask.Set { return f.masks() }

func (f *Formats) fieldsOf(spec Spec) *mask.Fields {
	switch {
	case spec.Topic == "": // a virtual table
		return nil
	case spec.Part == Key:
		return f.masks().Topic(spec.Topic).Part(mask.Key)
	}
	return f.masks().Topic(spec.Topic).Part(mask.Value)
}

// Masked reports whether a data policy covers what the reader reads. r may be nil.
func (r *Reader) Masked() bool { return r != nil && r.masker != nil }

// Raw is the gate for routes that pass on a record's bytes.
func (r *Reader) Raw(data []byte) ([]byte, error) {
	if r.masker != nil {
		return nil, noRawBytes(r.spec.Topic)
	}
	return data, nil
}

// CheckRaw refuses a read of a masked topic's bytes.
func (f *Formats) CheckRaw(topic string) error {
	if f.masks().Topic(topic).Masked() {
		return noRawBytes(topic)
	}
	return nil
}

func noRawBytes(topic string) error {
	return message.Forbidden.Errorf("a data policy masks fields of topic %q, so its raw bytes cannot be read; use SQL or poll", topic)
}

// namedBySchema reports whether the declared schema may be all that gives the fields their names.
func (s Spec) namedBySchema() bool {
	format := s.Format.Inner()
	return s.Schema != "" && (format == Avro || format == Protobuf || format == CSV)
}

// CheckOverride refuses to read a masked part in another format, in which its fields might have no names.
func (f *Formats) CheckOverride(declared Spec, as Format) error {
	if declared.As(as) != declared && f.fieldsOf(declared) != nil {
		return message.Forbidden.Errorf("a data policy masks fields of topic %q, so its %s cannot be read as %s", declared.Topic, declared.Part, as)
	}
	return nil
}

// CheckRedeclaring refuses to replace a schema that tells a data policy where its fields are.
func (f *Formats) CheckRedeclaring(ctx context.Context, before, after Spec) error {
	fields := f.fieldsOf(before)
	if before == after || fields == nil || !before.namedBySchema() {
		return nil
	}
	described, err := f.Describe(ctx, before, nil, nil)
	if err == nil && before.Format.Window() != NoWindow { // a policy may name a field in either way
		var inner Description
		before.Format = before.Format.Inner()
		inner, err = f.Describe(ctx, before, nil, nil)
		described.Fields = append(described.Fields, inner.Fields...)
	}
	if err == nil && slices.ContainsFunc(described.Fields, func(field Field) bool { return fields.MayName(field.Path) }) {
		err = message.Forbidden.Errorf("a data policy masks fields that the declared %s schema of topic %q names, so it cannot change; "+
			"take the topic out of the policy first", before.Part, before.Topic)
	}
	return err
}

// Uncovers reports whether a declaration would give names to binary records that a data policy hides.
func (f *Formats) Uncovers(before, after Spec) bool {
	return before != after && after.namedBySchema() && after.Format != CSV && f.fieldsOf(after) != nil
}

// isOpaque reports whether data, in the format that it was just read in, may hold fields that a mask cannot find.
func (r *Reader) isOpaque(data []byte, h Headers) bool {
	switch {
	case r.spec.Format == JSON, r.spec.Format == JSONSchema: // Avro's bytes may happen to spell a JSON number
		return !opensObjectOrArray(withoutPrefix(data)) && data != nil && (prefixID(data) != 0 || r.hasSchemaHeader(h))
	case r.found.Registered(), r.found == JSON, r.found == XML, data == nil:
		return false
	case r.spec.Format == Bytes, r.hasSchemaHeader(h):
		return true
	case r.found == Int, r.found == Long: // a short text has a number's size
		return !IsBinary(data) && (r.masker.HidesWhole() || r.masker.Mentions(typed.View(data)))
	case r.found == CSV:
		return IsBinary(data)
	case IsBinary(data):
		isNumber := (len(data) == 4 || len(data) == longSize) && data[0] == 0 && prefixID(data) == 0
		return !isNumber || r.masker.HidesWhole()
	}
	return opensWith(data, "{") && CheckJSON(string(bytes.TrimPrefix(data, []byte(byteOrderMark))), r.formats.nesting) != nil
}

func (r *Reader) hasSchemaHeader(h Headers) (has bool) {
	if h != nil {
		_, _, has = headerID(h.Header(r.header))
	}
	return has
}

// namesItsFields reports whether data seems to be JSON or XML, to which a schema could give other names.
func namesItsFields(data []byte) bool {
	body := withoutPrefix(data)
	return opensWith(body, "{[<") && !IsBinary(body)
}
