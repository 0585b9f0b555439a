package avro

import (
	"strings"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

// step is a top-level field's type, laid out flat for Peek's loop.
type step struct {
	kind kind
	typ  *node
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
		s.steps = append(s.steps, step{f.typ.kind, f.typ})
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

// Lacks is true only if nothing that a top-level field shows can contain the needle.
func (s *Schema) Lacks(data []byte, name string, needle *typed.Needle) bool {
	i, known := s.root.positions[name]
	if !known {
		return s.root.kind == kindRecord
	}
	v, sought := &s.shown[i], needle.Text
	if v.nested {
		sought = needle.Core
	}
	return !v.opaque && (!v.numbers || !needle.Numeric) &&
		!strings.Contains(v.words, needle.Text) && !strings.Contains(typed.View(data), sought)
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
		switch {
		case at >= len(data) && earlier.typ.width != 0:
			return v, false
		case earlier.kind == kindString && data[at]&0x81 == 0: // a length of one byte
			at += 1 + int(data[at]>>1)
		case earlier.kind == kindLong, earlier.kind == kindInt:
			at = skipLong(data, at)
		default:
			at = earlier.typ.skip(data, at, s.nesting)
		}
	}
	n := s.steps[i].typ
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
	}
	d := s.decoder(*scratch, data, at)
	if d.decode(n, s.nesting) != nil {
		return v, false
	}
	shown := d.out[len(*scratch):]
	*scratch = d.out
	return typed.FromJSON(typed.View(shown)), true
}
