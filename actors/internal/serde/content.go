package serde

import (
	"errors"
	"math"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

// Path leads to a field. Any number of readers may share one.
type Path = mask.Path

// NewPath takes one name or more.
func NewPath(names ...string) *Path {
	var path Path
	for _, name := range names {
		path.Names = append(path.Names, value.NewName(name))
	}
	return &path
}

// Content is a decoded key or value. What is taken from it is masked, and the rest costs nothing.
type Content struct {
	stored   value.Value
	reader   *Reader // nil unless it masks
	withheld bool    // it has no fields that a mask could find, and may hold any
	altered  bool    // stored has been masked in part already
}

// Given is content that was computed from what a Reader gave, and so is masked already.
func Given(v value.Value) Content { return Content{stored: v} }

// Open is Decode for a caller that may want only some fields. With an error, the content is null.
func (r *Reader) Open(data []byte, h Headers) (Content, error) {
	if data == nil && r == nil {
		return Content{stored: value.Null()}, nil
	} else if r.window != NoWindow {
		return r.openWindowed(data, h)
	}
	return r.open(data, h)
}

func (r *Reader) open(data []byte, h Headers) (Content, error) {
	v, err := r.unmasked(data, h)
	switch {
	case err != nil && r.masker != nil && errors.Is(err, ErrBadRecord):
		return Content{stored: value.Null()}, badRecord{errMasked} // a reason may tell a length or an id
	case err != nil:
		return Content{stored: value.Null()}, err
	case r.masker == nil:
		return Content{stored: v}, nil
	case r.isOpaque(data, h):
		return r.Undecoded(data), nil
	}
	return Content{stored: v, reader: r}, nil
}

// Undecoded shows a bad record: as base64, unless a data policy covers it.
func (r *Reader) Undecoded(data []byte) Content {
	if r.masker != nil {
		return Content{stored: value.Text(mask.Hidden), reader: r, withheld: true}
	}
	return Content{stored: ShowBytes(data)}
}

// IsText reports whether the content is stored as text, whatever a mask makes of it.
func (c *Content) IsText() bool { return c.stored.Kind() == value.KindText }

// Whole returns all of the content, and whether a mask changed it.
func (c *Content) Whole() (_ value.Value, masked bool) {
	if c.reader == nil || c.withheld {
		return c.stored, c.withheld
	}
	v, masked := c.reader.masker.Whole(c.stored)
	return v, masked || c.altered
}

// At returns one field, and whether a mask changed it.
func (c *Content) At(path *Path) (_ value.Value, masked bool) {
	v := c.stored
	for _, name := range path.Names {
		v = fieldOf(v, name)
	}
	if c.reader == nil {
		return v, false
	}
	v, masked = c.reader.masker.At(path, v)
	return v, masked || c.altered
}

// fieldOf is Value.Field by the quicker search, which is right for content since that is valid.
func fieldOf(v value.Value, name value.Name) value.Value {
	if v.Kind() == value.KindObject {
		if field, ok := peekJSON(v.Text(), name.String(), math.MaxInt); ok {
			return field
		}
	}
	return v.Field(name)
}

// Stored returns data, from which the content came, if a copy may keep those bytes, and else nil.
func (c *Content) Stored(data []byte) ([]byte, error) {
	r := c.reader
	if r == nil {
		return data, nil
	} else if c.withheld {
		return nil, message.Forbidden.Errorf("a data policy hides all of a %s in topic %q, which has no fields to mask, so it cannot be copied", r.spec.Part, r.spec.Topic)
	}
	// Unknown fields and comments are in the bytes, and not in what was masked.
	if _, masked := c.Whole(); masked || r.found.Inner() == Protobuf || r.found == XML {
		return nil, nil
	}
	return data, nil
}
