package protobuf

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"loupe/actors/internal/serde/typed"
)

// The methods here show a message straight from its bytes, since building it first takes most of
// the time (BenchmarkRead). They give up on whatever is damaged or unusual, and on maps, groups
// and Struct. The library then decides, and FuzzDirect holds them to its answers.

// span is where a field lies in its message, tags included. It is empty if the field is absent.
type span struct{ start, end int }

// direct shows a message that may nest room levels deep. spare is memory that it may use.
func (d *decoder) direct(l *layout, data []byte, room int, spare []span) bool {
	if len(spare) < len(l.slots) {
		spare = make([]span, 2*len(l.slots))
	}
	spans, spare := spare[:len(l.slots)], spare[len(l.slots):]
	if len(d.out) > d.maxOut || !l.locate(spans, data) {
		return false
	} else if l.special != ordinary {
		return d.directSpecial(l, data, spans)
	} else if room <= 0 {
		return false
	}
	d.out = append(d.out, '{')
	for i, at := range spans {
		s := &l.slots[i]
		d.out = append(typed.Separate(d.out), s.label...)
		switch {
		case s.repeated && room <= 1:
			return false
		case at.end == 0:
			d.out = append(d.out, s.absent...)
		case s.repeated:
			if s.field.IsMap() || !d.directList(s, data[at.start:at.end], room-2, spare) {
				return false
			}
		default:
			if _, typ, content, _ := nextField(data[at.start:]); !d.directValue(s, typ, content, room-1, spare) {
				return false
			}
		}
	}
	d.out = append(d.out, '}')
	return true
}

// locate is false unless each field is in one piece, and none is merged with another or replaces it.
func (l *layout) locate(spans []span, data []byte) bool {
	clear(spans)
	oneofs, known := uint64(0), false
	for at := 0; at < len(data); {
		number, _, _, size := nextField(data[at:])
		if size < 0 {
			return false
		}
		if i, ok := l.byNumber[number]; ok {
			switch s := &l.slots[i]; {
			case spans[i].end == 0 && oneofs&s.oneof == 0:
				spans[i].start, oneofs = at, oneofs|s.oneof
			case !s.repeated || spans[i].end != at:
				return false
			}
			spans[i].end, known = at+size, true
		}
		at += size
	}
	for i := range spans {
		if spans[i].end == 0 && l.slots[i].absent == "" {
			return false
		}
	}
	return known || len(data) == 0
}

func (d *decoder) directList(s *slot, data []byte, room int, spare []span) bool {
	d.out = append(d.out, '[')
	for single := wireType(s.kind); len(data) > 0; {
		number, typ, items, size := nextField(data)
		if data = data[size:]; typ == protowire.BytesType && s.inner == nil && single != typ {
			items, _ = protowire.ConsumeBytes(items) // they are packed
			typ = single
		}
		for ; len(items) > 0; items = items[size:] {
			size, d.out = protowire.ConsumeFieldValue(number, typ, items), typed.Separate(d.out)
			if size < 0 || !d.directValue(s, typ, items[:size], room, spare) {
				return false
			}
		}
	}
	d.out = append(d.out, ']')
	return true
}

func (d *decoder) directValue(s *slot, typ protowire.Type, data []byte, room int, spare []span) bool {
	if s.kind == protoreflect.MessageKind && typ == protowire.BytesType {
		content, _ := protowire.ConsumeBytes(data)
		return d.direct(s.inner, content, room, spare)
	}
	v := fromWire(s.kind, typ, data)
	return v.IsValid() && d.took(appendScalar(d.out, s.field, v))
}

func (d *decoder) directSpecial(l *layout, data []byte, spans []span) bool {
	var held parts
	if l.special == freeJSON || len(spans) > len(held) {
		return false
	}
	for i, at := range spans {
		s := &l.slots[i]
		if held[i] = s.field.Default(); at.end != 0 {
			_, typ, content, _ := nextField(data[at.start:])
			held[i] = fromWire(s.kind, typ, content)
		}
		if s.repeated || !held[i].IsValid() || i >= l.special.partCount() {
			return false
		}
	}
	return d.took(l.special.showParts(d.out, l.slots[0].field, held))
}

func (d *decoder) took(out []byte, err error) bool {
	if err == nil {
		d.out = out
	}
	return err == nil
}
