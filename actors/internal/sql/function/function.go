// Package function is the library of SQL functions. docs/sql/functions.md describes each one.
package function

import (
	"cmp"
	"slices"
	"strings"

	"loupe/actors/internal/serde/value"
)

// Scalar is a function of one row.
type Scalar struct {
	Name             string
	Aliases          []string
	MinArgs, MaxArgs int // MaxArgs is -1 for any number

	Usage, Returns, Description string

	// Volatile functions differ from call to call, and are never folded to a constant.
	Volatile bool
	// ReadsClock functions are volatile too, in an Env that is Endless.
	ReadsClock bool
	// Bind prepares a call, once per query. constants has an entry for each argument, which is nil
	// unless the argument is a constant. A constant that can never work gives an *ArgumentError.
	Bind func(env Env, constants []*value.Value) (Call, error)
}

// Env is what a query fixes for its functions.
type Env struct {
	Now      int64 // Unix milliseconds
	Endless  bool  // each call reads the clock, and not Now
	MaxBytes int64 // the cap on one result
	Nesting  int   // the cap on the depth of JSON text
}

// Call computes a function. It is safe for concurrent use and does not keep args, though the result
// may point into their bytes. An argument that is null or of the wrong type gives null.
// The only error is a message.OverLimit.
type Call func(args []value.Value) (value.Value, error)

// Aggregate is a function of a group of rows. Only its first argument varies from row to row.
type Aggregate struct {
	Name             string
	MinArgs, MaxArgs int

	Usage, Returns, Description string

	// Bind returns what makes each group's accumulator. constants is as for Scalar.
	Bind func(env Env, constants []*value.Value) (func() Accumulator, error)
}

// Accumulator is one group's running state. It is not safe for concurrent use.
type Accumulator interface {
	// Add takes a value that owns its bytes. It returns how many more bytes are held, which may be negative.
	Add(v value.Value) (grown int64)
	// Result returns the answer so far.
	Result() value.Value
}

// ArgumentError says why a constant argument is refused.
type ArgumentError struct {
	Index int // from 0
	Err   error
}

func (e *ArgumentError) Error() string { return e.Err.Error() }
func (e *ArgumentError) Unwrap() error { return e.Err }

// Info describes a function under one of its names.
type Info struct{ Name, Usage, Returns, Description string }

var (
	scalars = slices.Concat(nullFunctions, textFunctions, regexFunctions, maskFunctions, numberFunctions,
		timeFunctions, arrayFunctions, jsonFunctions)
	scalarByName    = index(scalars, (*Scalar).names)
	aggregateByName = index(aggregates, func(a *Aggregate) []string { return []string{a.Name} })
)

func (s *Scalar) names() []string { return append([]string{s.Name}, s.Aliases...) }

func index[F *Scalar | *Aggregate](functions []F, names func(F) []string) map[string]F {
	byName := map[string]F{}
	for _, f := range functions {
		for _, name := range names(f) {
			byName[name] = f
		}
	}
	return byName
}

// LookupScalar finds a function by its name or an alias, in any case.
func LookupScalar(name string) (*Scalar, bool) {
	s, ok := scalarByName[strings.ToUpper(name)]
	return s, ok
}

// LookupAggregate finds an aggregate by its name, in any case.
func LookupAggregate(name string) (*Aggregate, bool) {
	a, ok := aggregateByName[strings.ToUpper(name)]
	return a, ok
}

// All lists every name that a statement may call, sorted.
func All() []Info {
	all := slices.Clone(plannerForms)
	for name, s := range scalarByName {
		if name != concatOperator {
			all = append(all, Info{name, strings.Replace(s.Usage, s.Name, name, 1), s.Returns, s.Description})
		}
	}
	for _, a := range aggregates {
		all = append(all, Info{a.Name, a.Usage, a.Returns, a.Description})
	}
	slices.SortFunc(all, func(a, b Info) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// plannerForms need more than their arguments' values, so the planner implements them.
var plannerForms = []Info{
	{Name: "CAST", Usage: "CAST(x AS type)", Returns: "any", Description: "x as another type, or null if it does not convert"},
	{Name: "LAST_OFFSET", Usage: "LAST_OFFSET()", Returns: "number", Description: "The partition's end offset minus 1, when the query began"},
	{Name: "HEADERKEYS", Usage: "HEADERKEYS()", Returns: "array", Description: "The names of the record's headers"},
	{Name: "HEADERASSTRING", Usage: "HEADERASSTRING(name)", Returns: "text", Description: "A header as text"},
	{Name: "HEADERASINT", Usage: "HEADERASINT(name)", Returns: "number", Description: "A header as a 32-bit integer"},
	{Name: "HEADERASLONG", Usage: "HEADERASLONG(name)", Returns: "number", Description: "A header as a 64-bit integer"},
	{Name: "HEADERASFLOAT", Usage: "HEADERASFLOAT(name)", Returns: "number", Description: "A header as a 32-bit float"},
	{Name: "HEADERASDOUBLE", Usage: "HEADERASDOUBLE(name)", Returns: "number", Description: "A header as a 64-bit float"},
}
