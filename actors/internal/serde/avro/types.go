package avro

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"loupe/actors/internal/serde/typed"
)

// Type returns the type of what the schema's records show. A record inside itself is unknown.
func (s *Schema) Type() typed.Type {
	room := typed.MaxFields
	return s.root.shownType(nil, &room)
}

var plainKinds = map[kind]typed.Kind{
	kindNull: typed.KindNull, kindBoolean: typed.KindBoolean, kindInt: typed.KindInt, kindLong: typed.KindLong, kindFloat: typed.KindFloat,
	kindDouble: typed.KindDouble, kindBytes: typed.KindBytes, kindFixed: typed.KindBytes, kindString: typed.KindString, kindEnum: typed.KindEnum,
	kindArray: typed.KindArray, kindMap: typed.KindMap, kindRecord: typed.KindRecord,
}

func (n *node) shownType(within []*node, room *int) typed.Type {
	if n.logical != plain {
		return n.logicalType()
	} else if *room <= 0 || slices.Contains(within, n) {
		return typed.Type{}
	}
	t := typed.Type{Kind: plainKinds[n.kind], Symbols: n.symbols}
	if n.kind == kindUnion {
		t = typed.Of(typed.KindNull)
	} else if n.items != nil {
		t.Items = new(n.items.shownType(within, room))
	}
	for _, branch := range n.branches {
		t = typed.Either(t, branch.shownType(within, room))
	}
	for _, f := range n.fields {
		*room--
		takesNull := slices.ContainsFunc(append([]*node{f.typ}, f.typ.branches...), func(b *node) bool { return b.kind == kindNull })
		t.Members = append(t.Members, typed.Member{Name: f.name, Type: f.typ.shownType(append(within, n), room), Required: f.fallback == "" && !takesNull})
	}
	return t
}

func (n *node) logicalType() typed.Type {
	switch n.logical {
	case decimal:
		return typed.Type{Kind: typed.KindDecimal, Precision: n.precision, Scale: n.scale}
	case date:
		return typed.Of(typed.KindDate)
	case instant:
		return typed.Type{Kind: typed.KindTimestamp, Scale: n.scale}
	case duration:
		t := typed.Of(typed.KindRecord)
		for _, part := range durationParts {
			t.Members = append(t.Members, typed.Member{Name: part, Type: typed.Of(typed.KindLong)})
		}
		return t
	}
	return typed.Of(typed.KindString) // a local time must not turn into an instant
}

var (
	validName      = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	timestampUnits = map[int]string{3: "millis", 6: "micros", 9: "nanos"}
	errName        = errors.New("an Avro name has only letters, digits and _, and begins with no digit; rename it with AS")
	errAnyDigits   = errors.New("Avro needs a decimal's digits; CAST it to decimal(p,s) or double")
)

// SchemaOf writes a schema in which all but the whole may be null. name is the full name of its record.
func SchemaOf(name string, t typed.Type) (string, error) {
	switch t.Kind {
	case typed.KindDecimal:
		if t.Precision == 0 {
			return "", errAnyDigits
		}
		return fmt.Sprintf(`{"type":"bytes","logicalType":"decimal","precision":%d,"scale":%d}`, t.Precision, t.Scale), nil
	case typed.KindTimestamp:
		return `{"type":"long","logicalType":"timestamp-` + timestampUnits[t.Scale] + `"}`, nil
	case typed.KindDate:
		return `{"type":"int","logicalType":"date"}`, nil
	case typed.KindEnum:
		if slices.ContainsFunc(t.Symbols, func(symbol string) bool { return !validName.MatchString(symbol) }) {
			return `"string"`, nil
		}
		return fmt.Sprintf(`{"type":"enum",%s,"symbols":["%s"]}`, naming(name), strings.Join(t.Symbols, `","`)), nil
	case typed.KindArray:
		items, err := orNull(name, *t.Items)
		return `{"type":"array","items":` + items + `}`, err
	case typed.KindMap:
		values, err := orNull(name, *t.Items)
		return `{"type":"map","values":` + values + `}`, err
	case typed.KindUnion:
		return orNull(name, t)
	case typed.KindRecord:
		return recordOf(name, t)
	case typed.KindUnknown:
		return "", typed.ErrUnknownType
	}
	return `"` + string(t.Kind) + `"`, nil
}

func naming(name string) string {
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		return fmt.Sprintf(`"name":%q,"namespace":%q`, name[dot+1:], name[:dot])
	}
	return fmt.Sprintf(`"name":%q`, name)
}

func orNull(name string, t typed.Type) (string, error) {
	if t.Kind == typed.KindNull {
		return `"null"`, nil
	} else if t.Kind != typed.KindUnion {
		only, err := SchemaOf(name, t)
		return `["null",` + only + `]`, err
	}
	branches := []string{`"null"`}
	for i, branch := range t.Branches {
		if branch.Kind == typed.KindDate || branch.Kind == typed.KindTimestamp || branch.Kind == typed.KindBytes {
			branch = typed.Of(typed.KindString) // on the wire it could clash with a number
		}
		one, err := SchemaOf(fmt.Sprintf("%s.Branch%d", name, i+1), branch)
		if err != nil {
			return "", err
		}
		branches = append(branches, one)
	}
	return "[" + strings.Join(branches, ",") + "]", nil
}

// recordOf names each inner type by its field, and not by its place, so that a later version with more columns is compatible.
func recordOf(name string, t typed.Type) (string, error) {
	if t.Open {
		return "", typed.ErrUnknownType
	}
	var fields []string
	for _, m := range t.Members {
		if !validName.MatchString(m.Name) {
			return "", typed.InMember(m.Name, errName)
		}
		// Java cannot have a class and a package of one name, and Avro no type called as a primitive.
		typ, err := orNull(name+"_fields."+m.Name+"_type", m.Type)
		if err != nil {
			return "", typed.InMember(m.Name, err)
		}
		fields = append(fields, fmt.Sprintf(`{"name":%q,"type":%s,"default":null}`, m.Name, typ))
	}
	return fmt.Sprintf(`{"type":"record",%s,"fields":[%s]}`, naming(name), strings.Join(fields, ",")), nil
}
