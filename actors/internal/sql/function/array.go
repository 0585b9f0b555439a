package function

import (
	"iter"

	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

var arrayFunctions = []*Scalar{
	define("SIZEOF(array)", "number", "The number of elements", strict(sizeOf)),
	define("ELEMENT_OF(array, index)", "any", "An element, counting from 0", strict(elementOf)),
	define("IN_ARRAY(x, array)", "boolean", "Whether an element equals x", strict(inArray)),
	define("FLATTEN(array)", "array", "The array with each inner array replaced by its elements", strictWithEnv(flatten)),
	define("REPEAT(x, n)", "array", "An array of n copies of x", strictWithEnv(repeat)),
	define("ZIP(array, name[, array, name]...)", "array", "An object for each index of the shortest array", zipping(false)),
	define("ZIP_ALL(array, name[, array, name]...)", "array", "An object for each index of the longest array", zipping(true)),
}

// arrayBuilder writes an array, and stops growing once it is over Env.MaxBytes.
type arrayBuilder struct {
	env    Env
	source []byte
	over   bool
}

func newArray(env Env) *arrayBuilder { return &arrayBuilder{env: env, source: []byte{'['}} }

// add reports whether v had room.
func (b *arrayBuilder) add(v value.Value) bool {
	if b.over = b.over || int64(len(b.source))+length(v) > b.env.MaxBytes; b.over {
		return false
	}
	if len(b.source) > 1 {
		b.source = append(b.source, ',')
	}
	b.source = v.AppendJSON(b.source)
	return true
}

func (b *arrayBuilder) result() (value.Value, error) {
	if b.over {
		return b.env.tooLarge()
	}
	return value.FromJSON(string(append(b.source, ']'))), nil
}

func sizeOf(args []value.Value) value.Value {
	if args[0].Kind() != value.KindArray {
		return value.Null()
	}
	var n int64
	for range args[0].Elements() {
		n++
	}
	return value.Int(n)
}

func elementOf(args []value.Value) value.Value {
	if index, ok := wholeOf(args[1]); ok {
		return args[0].Element(index)
	}
	return value.Null()
}

func inArray(args []value.Value) value.Value {
	if args[1].Kind() != value.KindArray {
		return value.Null()
	}
	for element := range args[1].Elements() {
		if equal(args[0], element) {
			return value.Bool(true)
		}
	}
	return value.Bool(false)
}

func flatten(env Env, args []value.Value) (value.Value, error) {
	if args[0].Kind() != value.KindArray {
		return value.Null(), nil
	}
	flat := newArray(env)
	for element := range args[0].Elements() {
		if element.Kind() != value.KindArray {
			flat.add(element)
		}
		for inner := range element.Elements() {
			flat.add(inner)
		}
	}
	return flat.result()
}

func repeat(env Env, args []value.Value) (value.Value, error) {
	n, ok := wholeOf(args[1])
	if !ok {
		return value.Null(), nil
	}
	if !env.fits(1, n, length(asJSON(args[0]))+1) {
		return env.tooLarge()
	}
	copies := newArray(env)
	for range n {
		copies.add(args[0])
	}
	return copies.result()
}

func zipping(toLongest bool) binder {
	bind := strictWithEnv(func(env Env, args []value.Value) (value.Value, error) { return zip(env, args, toLongest) })
	return func(env Env, constants []*value.Value) (Call, error) {
		if len(constants)%2 != 0 {
			return nil, &ArgumentError{Index: len(constants) - 1, Err: message.Invalid.Errorf("each array needs a name after it")}
		}
		return bind(env, constants)
	}
}

func zip(env Env, args []value.Value, toLongest bool) (value.Value, error) {
	columns := make([]func() (value.Value, bool), len(args)/2)
	for i := range columns {
		if args[2*i].Kind() != value.KindArray {
			return value.Null(), nil
		}
		next, stop := iter.Pull(args[2*i].Elements())
		defer stop()
		columns[i] = next
	}
	rows := newArray(env)
	for {
		row, ended := []byte{'{'}, 0
		for i, next := range columns {
			element, ok := next()
			if !ok {
				ended++
			}
			if int64(len(row))+length(args[2*i+1])+length(element) > env.MaxBytes {
				return env.tooLarge()
			}
			row = value.AppendField(row, args[2*i+1].Text(), element)
		}
		if ended == len(columns) || ended > 0 && !toLongest || !rows.add(value.FromJSON(string(append(row, '}')))) {
			return rows.result()
		}
	}
}
