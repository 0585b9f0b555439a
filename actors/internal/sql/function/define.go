package function

import (
	"slices"
	"strings"

	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

// maxPattern bounds a regular expression, path or time pattern, and so the cost of compiling one.
const maxPattern = 16 << 10

type binder func(env Env, constants []*value.Value) (Call, error)

// define takes a function's name and arity from its usage, and holds its results to Env.MaxBytes.
// A function whose result may be many times the size of its arguments also checks before it allocates.
func define(usage, returns, description string, bind binder, aliases ...string) *Scalar {
	s := &Scalar{Aliases: aliases, Usage: usage, Returns: returns, Description: description}
	s.Name, s.MinArgs, s.MaxArgs = readUsage(usage)
	s.Bind = func(env Env, constants []*value.Value) (Call, error) {
		call, err := bind(env, constants)
		if err != nil {
			return nil, err
		}
		return func(args []value.Value) (value.Value, error) {
			result, err := call(args)
			if err == nil && length(result) > env.MaxBytes {
				return env.tooLarge()
			}
			return result, err
		}, nil
	}
	return s
}

func volatile(s *Scalar) *Scalar {
	s.Volatile = true
	return s
}

// readUsage counts the lower-case words of a usage such as F(a, b[, c]...). Those in brackets are optional.
func readUsage(usage string) (name string, minArgs, maxArgs int) {
	name, parameters, _ := strings.Cut(usage, "(")
	depth, inWord := 0, false
	for _, c := range parameters {
		letter := 'a' <= c && c <= 'z'
		switch {
		case c == '[':
			depth++
		case c == ']':
			depth--
		case letter && !inWord && depth == 0:
			minArgs++
			maxArgs++
		case letter && !inWord:
			maxArgs++
		}
		inWord = letter
	}
	if strings.Contains(parameters, "...") {
		maxArgs = -1
	}
	return name, minArgs, maxArgs
}

// lenient binds a function that sees null arguments.
func lenient(f func(args []value.Value) value.Value) binder {
	return func(Env, []*value.Value) (Call, error) {
		return func(args []value.Value) (value.Value, error) { return f(args), nil }, nil
	}
}

// strict binds a function that gives null if any argument is null.
func strict(f func(args []value.Value) value.Value) binder {
	return strictWithEnv(func(_ Env, args []value.Value) (value.Value, error) { return f(args), nil })
}

func strictWithEnv(f func(env Env, args []value.Value) (value.Value, error)) binder {
	return func(env Env, _ []*value.Value) (Call, error) {
		return func(args []value.Value) (value.Value, error) {
			if slices.ContainsFunc(args, value.Value.IsNull) {
				return value.Null(), nil
			}
			return f(env, args)
		}, nil
	}
}

// compiled gives an argument's compiled form, or false if the argument is null or does not compile.
type compiled[T any] func(args []value.Value) (T, bool)

// prepare compiles argument i now if it is a constant, and otherwise at each call.
func prepare[T any](constants []*value.Value, i int, compile func(text string) (T, error)) (compiled[T], error) {
	attempt := func(v value.Value) (result T, err error) {
		if length(v) > maxPattern {
			return result, message.Invalid.Errorf("a pattern may have at most %d bytes", maxPattern)
		}
		return compile(v.Text())
	}
	if i < len(constants) && constants[i] != nil && !constants[i].IsNull() {
		result, err := attempt(constants[i].Clone())
		if err != nil {
			return nil, &ArgumentError{Index: i, Err: err}
		}
		return func([]value.Value) (T, bool) { return result, true }, nil
	}
	return func(args []value.Value) (T, bool) {
		result, err := attempt(args[i])
		return result, err == nil && !args[i].IsNull()
	}, nil
}

// withPattern binds a function of a value and a pattern.
func withPattern[T any](compile func(string) (T, error), f func(Env, value.Value, T) (value.Value, error)) binder {
	return func(env Env, constants []*value.Value) (Call, error) {
		pattern, err := prepare(constants, 1, compile)
		return func(args []value.Value) (value.Value, error) {
			if p, ok := pattern(args); ok && !args[0].IsNull() {
				return f(env, args[0], p)
			}
			return value.Null(), nil
		}, err
	}
}

func optional(args []value.Value, i int, otherwise value.Value) value.Value {
	if i < len(args) {
		return args[i]
	}
	return otherwise
}

// length returns the bytes that v holds beyond its fixed part.
func length(v value.Value) int64 { return v.Size() - value.Null().Size() }

func (e Env) tooLarge() (value.Value, error) {
	return value.Null(), message.OverLimit.Errorf("a function needs more than %d bytes for one row (limits.queryMemory)", e.MaxBytes)
}

// fits reports whether base + count × each bytes are allowed, without overflowing.
func (e Env) fits(base, count, each int64) bool {
	return base <= e.MaxBytes && (each <= 0 || count <= (e.MaxBytes-base)/each)
}
