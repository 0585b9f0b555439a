package eval

import (
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
)

// A shortcut may reject a record without validating it. It never lets one into a result alone.

// Test is a condition that is true or not, where false and unknown are alike.
type Test func(*Record) bool

// All passes what passes every test, tried in order.
func All(tests ...Test) Test {
	if len(tests) == 1 {
		return tests[0]
	}
	return func(r *Record) bool {
		for _, test := range tests {
			if !test(r) {
				return false
			}
		}
		return true
	}
}

// Any passes what passes one of the tests.
func Any(tests ...Test) Test {
	return func(r *Record) bool {
		for _, test := range tests {
			if test(r) {
				return true
			}
		}
		return false
	}
}

// Peek gives a field of the value, if it can without decoding the rest.
func Peek(names []string) Expr {
	path, decoded := serde.NewPath(names...), InValue(names)
	return func(r *Record) value.Value {
		if !r.value.opened && r.Value != nil {
			if v, ok := r.ValueReader.Peek(r.Value, r.Headers, path); ok {
				return v
			}
		}
		return decoded(r)
	}
}

// MayContain fails a record whose bytes show that text is nowhere in a field.
func MayContain(field, text string) Test {
	name, needle := serde.NewPath(field), serde.NewNeedle(text)
	return func(r *Record) bool {
		return r.Value != nil && (r.value.given || !r.ValueReader.Lacks(r.Value, r.Headers, name, needle))
	}
}

// MayContainAnywhere is MayContain for the whole value.
func MayContainAnywhere(text string) Test {
	needle := serde.NewNeedle(text)
	return func(r *Record) bool {
		return r.Value != nil && (r.value.given || !r.ValueReader.LacksAnywhere(r.Value, r.Headers, needle))
	}
}
