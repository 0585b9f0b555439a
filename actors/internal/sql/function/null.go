package function

import (
	"slices"

	"loupe/actors/internal/serde/value"
)

var nullFunctions = []*Scalar{
	define("EXISTS(field)", "boolean", "Whether the field is there, even if it is null",
		test(func(v value.Value) bool { return v.Kind() != value.KindMissing })),
	define("ISNULL(x)", "boolean", "Whether x is null or missing", test(value.Value.IsNull)),
	define("ISNOTNULL(x)", "boolean", "Whether x has a value", test(func(v value.Value) bool { return !v.IsNull() })),
	define("COALESCE(x[, y]...)", "any", "The first argument that is not null", lenient(coalesce)),
	define("IFNULL(x, y)", "any", "x, or y if x is null", lenient(coalesce)),
	define("NULLIF(x, y)", "any", "x, or null if it equals y", lenient(nullIf)),
	define("IF(condition, x[, y])", "any", "x if the condition is true, and otherwise y", lenient(choose), "IIF"),
	define("GREATEST(x[, y]...)", "any", "The argument that sorts last",
		strict(func(args []value.Value) value.Value { return slices.MaxFunc(args, value.Order) })),
	define("LEAST(x[, y]...)", "any", "The argument that sorts first",
		strict(func(args []value.Value) value.Value { return slices.MinFunc(args, value.Order) })),
	define("AS_NULLABLE(x)", "any", "x itself, since any value may be null", lenient(coalesce), "AS_NON_NULLABLE"),
	define("TYPEOF(x)", "text", "The name of x's type",
		lenient(func(args []value.Value) value.Value { return value.Text(kindNames[args[0].Kind()]) })),
	define("MKSTRING(x)", "text", "x written as JSON", strict(func(args []value.Value) value.Value { return asJSON(args[0]) })),
	define("DUMP(x)", "text", "x's type and its JSON", lenient(dump)),
}

var kindNames = [...]string{
	value.KindMissing: "missing", value.KindNull: "null", value.KindBool: "boolean", value.KindNumber: "number",
	value.KindText: "text", value.KindTimestamp: "timestamp", value.KindObject: "object", value.KindArray: "array",
}

func test(holds func(value.Value) bool) binder {
	return lenient(func(args []value.Value) value.Value { return value.Bool(holds(args[0])) })
}

func coalesce(args []value.Value) value.Value {
	for _, arg := range args {
		if !arg.IsNull() {
			return arg
		}
	}
	return value.Null()
}

func nullIf(args []value.Value) value.Value {
	if args[0].IsNull() || equal(args[0], args[1]) {
		return value.Null()
	}
	return args[0]
}

func equal(a, b value.Value) bool {
	order, ok := value.Compare(a, b)
	return ok && order == 0
}

func choose(args []value.Value) value.Value {
	if holds, _ := args[0].AsBool(); holds {
		return args[1]
	}
	return optional(args, 2, value.Null())
}

func asJSON(v value.Value) value.Value { return value.Text(string(v.AppendJSON(nil))) }

func dump(args []value.Value) value.Value {
	name := kindNames[args[0].Kind()]
	if args[0].IsNull() {
		return value.Text(name)
	}
	return value.Text(name + "(" + asJSON(args[0]).Text() + ")")
}
