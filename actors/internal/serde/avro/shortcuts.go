package avro

import (
	"encoding/binary"
	"math"
	"strings"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

// step is a top-level field's type, laid out flat for Peek's loop.
type step struct {
	kind     kind // of the type, or of its second branch if the first is null
	nullable bool
	typ      *node
}

// vocabulary is what a field can show that is not copied from its strings' bytes.
type vocabulary struct {
	words   string // names, symbols and keywords
	numbers bool   // numbers or times
	opaque  bool   // anything at all, as base64 can
	nested  bool   // punctuation and escapes
}

// maxWords bounds the memory of a vocabulary, and the time to search it.
const maxWords = 2048

func (s *Schema) planShortcuts() {
	for _, f := range s.root.fields {
		if branches := f.typ.branches; len(branches) == 2 && branches[0].kind == kindNull {
			s.steps = append(s.steps, step{kind: branches[1].kind, nullable: true, typ: branches[1]})
		} else {
			s.steps = append(s.steps, step{kind: f.typ.kind, typ: f.typ})
		}
		var v vocabulary
		v.add(f.typ, map[*node]bool{})
		s.shown = append(s.shown, v)
	}
}

func (v *vocabulary) add(n *node, seen map[*node]bool) {
	if seen[n] || v.opaque {
		return
	}
	seen[n] = true
	switch n.kind {
	case kindNull:
		v.learn("null")
	case kindBoolean:
		v.learn("true", "false")
	case kindInt, kindLong:
		v.numbers = true
	case kindFloat, kindDouble:
		v.numbers = true
		v.learn("NaN", "-Infinity")
	case kindBytes, kindFixed:
		v.numbers, v.opaque = true, n.logical != decimal
	case kindEnum:
		v.learn(n.symbols...)
	case kindArray, kindMap:
		v.nested = true
		v.add(n.items, seen)
	case kindUnion:
		for _, branch := range n.branches {
			v.add(branch, seen)
		}
	case kindRecord:
		v.nested = true
		for _, f := range n.fields {
			v.learn(f.name)
			v.add(f.typ, seen)
		}
	}
}

func (v *vocabulary) learn(words ...string) {
	for _, word := range words {
		if v.opaque = v.opaque || len(v.words) > maxWords || strings.ContainsFunc(word, func(r rune) bool { return r < ' ' }); v.opaque {
			return
		}
		v.words += `"` + word
	}
}

// Trace returns what a record's bytes must contain if anything that a top-level field shows contains
// the needle. It is nil if there is no such thing.
func (s *Schema) Trace(name string, needle *typed.Needle) *typed.Pattern {
	i, known := s.root.positions[name]
	if !known && s.root.kind == kindRecord {
		return &needle.Pattern
	} else if !known {
		return nil // a map, or a union of records
	}
	switch v := &s.shown[i]; {
	case v.opaque, v.numbers && needle.Numeric, needle.In(v.words):
		return nil
	case v.nested:
		return &needle.Core
	}
	return &needle.Pattern
}

// Peek reads one top-level field and validates nothing else.
// The value may point into data, or into what Peek appends to scratch.
func (s *Schema) Peek(scratch *[]byte, data []byte, name string) (v value.Value, ok bool) {
	i, known := s.root.positions[name]
	if !known {
		return v, s.root.kind == kindRecord
	}
	at := 0
	for _, earlier := range s.steps[:i] {
		if earlier.nullable {
			if at >= len(data) {
				return v, false
			}
			if at++; data[at-1] == 0 {
				continue
			} else if data[at-1] != 2 { // the second branch, in its shortest form
				return v, false
			}
		}
		switch {
		case earlier.kind == kindString && at < len(data) && data[at]&0x81 == 0: // a length of one byte
			at += 1 + int(data[at]>>1)
		case earlier.kind == kindLong, earlier.kind == kindInt:
			at = skipLong(data, at)
		default:
			at = earlier.typ.skip(data, at, s.nesting)
		}
	}
	n := s.root.fields[i].typ
	if n.kind == kindUnion {
		if n, at = n.readBranch(data, at); n == nil {
			return v, false
		}
	}
	switch {
	case n.kind == kindString:
		content, at := readBytes(data, at, varies)
		return value.Text(typed.View(content)), at != failed
	case (n.kind == kindInt || n.kind == kindLong) && n.logical == plain:
		number, at := readLong(data, at)
		return value.Int(number), at != failed
	case n.kind == kindDouble && at <= len(data)-8:
		start := len(*scratch)
		*scratch = typed.AppendFloat(*scratch, math.Float64frombits(binary.LittleEndian.Uint64(data[at:])), 64)
		return typed.FromJSON(typed.View((*scratch)[start:])), true
	case n.kind == kindEnum:
		if symbol, at := readLong(data, at); at != failed && uint64(symbol) < uint64(len(n.symbols)) {
			return value.Text(n.symbols[symbol]), true
		}
	}
	d := s.decoder(*scratch, data, at)
	if d.decode(n, s.nesting) != nil {
		return v, false
	}
	shown := d.out[len(*scratch):]
	*scratch = d.out
	return typed.FromJSON(typed.View(shown)), true
}
