package protobuf

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"loupe/actors/internal/serde/typed"
)

// Type returns the type of what the message's records show. A message inside itself is unknown.
func (m Message) Type() typed.Type {
	room := typed.MaxFields
	return shownMessage(m.descriptor, nil, &room)
}

func shownMessage(d protoreflect.MessageDescriptor, within []protoreflect.FullName, room *int) typed.Type {
	switch known := wellKnown(d); {
	case known == wrapper:
		return shownField(d.Fields().Get(0), within, room)
	case known == timestamp:
		return typed.Type{Kind: typed.KindTimestamp, Scale: 9}
	case known == date:
		return typed.Of(typed.KindDate)
	case known == decimal:
		return typed.Of(typed.KindDecimal)
	case known != ordinary, *room <= 0, slices.Contains(within, d.FullName()):
		return typed.Type{}
	}
	t, within := typed.Of(typed.KindRecord), append(within, d.FullName())
	for i := range d.Fields().Len() {
		*room--
		f := d.Fields().Get(i)
		m := typed.Member{Name: string(f.Name()), Required: f.Cardinality() == protoreflect.Required}
		if f.IsMap() {
			m.Type = typed.Type{Kind: typed.KindMap, Items: new(shownField(f.MapValue(), within, room))}
		} else if m.Type = shownField(f, within, room); f.IsList() {
			m.Type = typed.ArrayOf(m.Type)
		}
		t.Members = append(t.Members, m)
	}
	return t
}

func shownField(f protoreflect.FieldDescriptor, within []protoreflect.FullName, room *int) typed.Type {
	switch f.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return shownMessage(f.Message(), within, room)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return typed.DecimalOf(20, 0)
	case protoreflect.EnumKind: // a record may hold a value that has no name yet
		return typed.Of(typed.KindString)
	}
	return typed.Of(typed.Kind(fieldType(f)))
}

// SchemaOf writes a schema whose fields may all be unset. name is that of its message.
func SchemaOf(name string, t typed.Type) (string, error) {
	switch t.Kind {
	case typed.KindUnknown:
		return "", typed.ErrUnknownType
	case typed.KindRecord:
		p := printer{imports: map[string]bool{}}
		err := p.record(name, t, "")
		return p.schema(), err
	}
	return SchemaFor(name, &typed.Column{Type: string(t.Kind)})
}

func (p *printer) record(name string, t typed.Type, indent string) error {
	if t.Open {
		return typed.ErrUnknownType
	}
	fmt.Fprintf(&p.body, "%smessage %s {\n", indent, name)
	inJSON := make(map[string]bool)
	for i, m := range t.Members {
		folded := strings.ToLower(strings.ReplaceAll(m.Name, "_", ""))
		if !protoreflect.Name(m.Name).IsValid() {
			return typed.InMember(m.Name, errors.New("a Protobuf name has only letters, digits and _; rename it with AS"))
		} else if inJSON[folded] {
			return typed.InMember(m.Name, errors.New("Protobuf takes it for another that differs only in case or _; rename it with AS"))
		}
		inJSON[folded] = true
		spelt, err := p.member(m, indent+"  ")
		if err != nil {
			return typed.InMember(m.Name, err)
		}
		fmt.Fprintf(&p.body, "%s  %s %s = %d;\n", indent, spelt, m.Name, i+1)
	}
	fmt.Fprintf(&p.body, "%s}\n", indent)
	return nil
}

// member returns what stands before a field's name, having printed any message that it needs.
func (p *printer) member(m typed.Member, indent string) (string, error) {
	form, t := "optional %s", m.Type
	switch t.Kind {
	case typed.KindArray:
		form, t = "repeated %s", *t.Items
	case typed.KindMap:
		form, t = "map<string, %s>", *t.Items
	}
	switch t.Kind {
	case typed.KindUnknown:
		return "", typed.ErrUnknownType
	case typed.KindRecord:
		name := m.Name + "_Type"
		return fmt.Sprintf(form, name), p.record(name, t, indent)
	case typed.KindArray, typed.KindMap:
		return "", errors.New("Protobuf has no arrays or maps directly inside others")
	case typed.KindUnion:
		return "", errors.New("it may have several types, and Protobuf needs one; CAST it")
	case typed.KindEnum, typed.KindNull:
		t.Kind = typed.KindString
	}
	known := columnTypes[string(t.Kind)]
	if known.file != "" {
		p.imports[known.file] = true
	}
	return fmt.Sprintf(form, known.name), nil
}
