package function

import (
	"strconv"
	"strings"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

// Argument is what is known of an argument before any record is read.
type Argument struct {
	typed.Type
	Constant *value.Value // nil unless it is one
}

type typing func(args []Argument) typed.Type

// ResultType returns the type of a call of any function but CAST. ok is false if there is no rule for it.
// The type is unknown if it depends on that of an argument, and that is unknown.
func ResultType(name string, args []Argument) (_ typed.Type, ok bool) {
	name, returns := strings.ToUpper(name), ""
	if s, ok := LookupScalar(name); ok {
		name, returns = s.Name, s.Returns
	} else if a, ok := LookupAggregate(name); ok {
		returns = a.Returns
	}
	if rule, ok := typings[name]; ok {
		return rule(args), true
	}
	kind, ok := plainResults[returns]
	return typed.Of(kind), ok
}

// plainResults need no rule.
var plainResults = map[string]typed.Kind{"text": typed.KindString, "boolean": typed.KindBoolean, "timestamp": typed.KindTimestamp}

var typings = func() map[string]typing {
	text := typed.Of(typed.KindString)
	byName := make(map[string]typing)
	for names, rule := range map[string]typing{
		"SIZEOF LEN INDEXOF INSTR POSITION SIGN YEAR MONTH DAY HOUR MINUTE SECOND HEADERASINT": always(typed.Of(typed.KindInt)),

		"AVG POW SQRT CBRT EXP LN LOG LOG10 LOG2 SIN COS TAN ASIN ACOS ATAN ATAN2 DEGREES RADIANS PI RANDOM HEADERASDOUBLE": always(typed.Of(typed.KindDouble)),

		"COUNT LAST_OFFSET HEADERASLONG":           always(typed.Of(typed.KindLong)),
		"HEADERASFLOAT":                            always(typed.Of(typed.KindDouble)), // a header may spell any number
		"HEADERASSTRING":                           always(text),
		"SPLIT REGEXP JSON_EXTRACT_ALL HEADERKEYS": always(typed.ArrayOf(text)),
		"REGEX_MATCHES":                            always(typed.ArrayOf(typed.ArrayOf(text))),

		"REPEAT COLLECT COLLECT_UNIQUE MAXK MAXK_UNIQUE MINK MINK_UNIQUE TOPK BOTTOMK": func(args []Argument) typed.Type { return typed.ArrayOf(args[0].Type) },

		"NULLIF AS_NULLABLE MIN MAX FIRST LAST": func(args []Argument) typed.Type { return args[0].Type },
		"COALESCE IFNULL GREATEST LEAST":        anyOf,
		"IF":                                    func(args []Argument) typed.Type { return anyOf(args[1:]) },
		"ELEMENT_OF":                            func(args []Argument) typed.Type { return args[0].Element() },
		"MOD":                                   func(args []Argument) typed.Type { return Calculated("%", args[0].Type, args[1].Type) },
		"ABS":                                   func(args []Argument) typed.Type { return Calculated("%", args[0].Type, args[0].Type) },
		"CEIL FLOOR ROUND TRUNC":                roundedType,
		"SUM":                                   sumType,
		"FLATTEN":                               flattenedType,
		"ZIP ZIP_ALL":                           zippedType,
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = rule
		}
	}
	return byName
}()

func always(t typed.Type) typing { return func([]Argument) typed.Type { return t } }

func anyOf(args []Argument) typed.Type {
	all := typed.Of(typed.KindNull)
	for _, arg := range args {
		all = typed.Either(all, arg.Type)
	}
	return all
}

func flattenedType(args []Argument) typed.Type {
	outer := args[0].Element()
	elements := outer.Element()
	for _, t := range append([]typed.Type{outer}, outer.Branches...) {
		if t.Kind != typed.KindArray && t.Kind != typed.KindUnion {
			elements = typed.Either(elements, t)
		}
	}
	return typed.ArrayOf(elements)
}

func zippedType(args []Argument) typed.Type {
	row := typed.Of(typed.KindRecord)
	for i := 0; i+1 < len(args); i += 2 {
		name := args[i+1].Constant
		if name == nil || row.Find(name.Text()) >= 0 {
			return typed.ArrayOf(typed.Type{})
		}
		row.Members = append(row.Members, typed.Member{Name: name.Text(), Type: args[i].Element()})
	}
	return typed.ArrayOf(row)
}

// CastType returns the type of what [Cast] gives for a name that it accepts.
func CastType(typeName string) typed.Type {
	kind, size, scaleText := parseType(typeName)
	precision, _ := strconv.Atoi(size)
	scale, _ := strconv.Atoi(scaleText)
	if kind == typed.KindDecimal && precision > 0 {
		return typed.DecimalOf(precision-scale, scale)
	}
	return typed.Of(kind)
}

// TypeOf returns the type of a constant without parts.
func TypeOf(v value.Value) typed.Type {
	switch v.Kind() {
	case value.KindNumber:
		return numberType(v)
	case value.KindText:
		return typed.Of(typed.KindString)
	case value.KindBool:
		return typed.Of(typed.KindBoolean)
	case value.KindTimestamp:
		return typed.Of(typed.KindTimestamp)
	case value.KindNull, value.KindMissing:
		return typed.Of(typed.KindNull)
	}
	return typed.Type{}
}
