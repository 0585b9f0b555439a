package plan

import (
	"slices"
	"strconv"
	"strings"

	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/sql/syntax"
	"loupe/actors/message"
)

// compiler is what a script's statements share. It keeps the first error and carries on, and
// what it returns after one is thrown away.
type compiler struct {
	script   *Script
	limits   message.QueryLimits
	options  Options
	skipsBad bool // SET has said so
	env      function.Env
	folding  eval.Record // one for the script, so that all its constants share one limit
	probing  eval.Record // likewise, for trying conditions out
	spent    map[*quota]int
	err      error
}

func (c *compiler) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// quota bounds something that is cheap to write and costly to plan.
type quota struct {
	most int
	what string
}

var (
	cells    = &quota{500_000, "columns and values, counting each level of nesting"}
	calls    = &quota{100_000, "calls of functions"}
	patterns = &quota{100, "regular expressions"}
)

// afford reports whether planning may go on.
func (c *compiler) afford(q *quota, n int, at syntax.Span) bool {
	if c.spent[q] += n; c.spent[q] > q.most {
		c.fail(at.Errorf("a script may have at most %d %s", q.most, q.what))
	}
	return c.err == nil
}

// The sides of a join.
const (
	left = iota
	right
	eitherSide
)

// binder turns one statement's expressions into evaluators.
type binder struct {
	*compiler
	qualifiers []string // for each topic, the alias or else the name, which may stand before a path
	scope
	flow *flowScope // nil in a query

	held      []eval.Expr               // what a join keeps of each record on the right
	heldPaths [][]syntax.Step           // canonical, one for each of held
	spelt     map[*syntax.Step]spelling // by a path's first step
	heldAt    map[string]int
	fallbacks map[syntax.Expr]*fallback
	memos     int
	constants map[syntax.Expr]eval.Expr
	uses      map[syntax.Expr]use
	shapes    map[syntax.Expr]int
	shapeIDs  map[string]int
}

// scope is what names mean where an expression stands.
type scope struct {
	scanned int                  // the side whose record is at hand
	peeking bool                 // fields may be read without validating the record
	groups  *groupScope          // set if the row is a group
	aliases map[string]eval.Expr // columns that may be named
}

func (c *compiler) binder(qualifiers ...string) *binder {
	return &binder{
		compiler: c, qualifiers: qualifiers, heldAt: map[string]int{}, spelt: map[*syntax.Step]spelling{}, constants: map[syntax.Expr]eval.Expr{},
		fallbacks: map[syntax.Expr]*fallback{}, uses: map[syntax.Expr]use{}, shapes: map[syntax.Expr]int{}, shapeIDs: map[string]int{},
	}
}

// within binds in another scope.
func within[T any](b *binder, s scope, bind func() T) T {
	outer := b.scope
	b.scope = s
	defer func() { b.scope = outer }()
	return bind()
}

// kept binds a value of which each row, group or partner holds a copy.
func (b *binder) kept(e syntax.Expr) eval.Expr { return eval.Kept(b.expression(e), b.env.MaxBytes) }

func bindAll[T any](list []syntax.Expr, bind func(syntax.Expr) T) []T {
	bound := make([]T, len(list))
	for i, e := range list {
		bound[i] = bind(e)
	}
	return bound
}

// use is a set of things on which an expression depends. A constant has none.
type use uint16

const (
	usesLeft use = 1 << iota
	usesRight
	usesPartition
	usesLastOffset
	usesField      // of the value
	usesWholeValue // and not just a field of it
	usesOtherPart  // the key, a header or other metadata
	usesChance
	usesGroup
	usesCall // of a function on something that varies

	usesSides = usesLeft | usesRight
)

func (u use) only(allowed use) bool { return u&^allowed == 0 }

func (b *binder) useOf(e syntax.Expr) use {
	u, known := b.uses[e]
	if known {
		return u
	}
	switch e := e.(type) {
	case *syntax.Path:
		if u = b.useOfPath(e); b.fallbacks[e] != nil {
			u |= b.useOf(b.fallbacks[e].item) | usesOtherPart // which rules out a peek
		}
	case *syntax.Call:
		u = b.useOfFunction(e.Function.Text)
	case *syntax.Star:
		u = usesSides | usesWholeValue
	}
	for _, part := range syntax.Parts(e) {
		u |= b.useOf(part)
	}
	if call, ok := e.(*syntax.Call); ok && u != 0 && len(call.Arguments) > 0 {
		u |= usesCall
	}
	b.uses[e] = u
	return u
}

func (b *binder) useOfPath(p *syntax.Path) use {
	side, steps := b.canonical(p.Steps)
	u := [...]use{left: usesLeft, right: usesRight, eitherSide: usesSides}[side]
	switch {
	case spells(steps, "_meta", "partition"):
		return u | usesPartition
	case steps[0].Text != "_value":
		return u | usesOtherPart
	case len(steps) > 1 && steps[1].Index == nil:
		return u | usesField
	}
	return u | usesWholeValue
}

func (b *binder) useOfFunction(name string) use {
	if scalar, ok := function.LookupScalar(name); ok && !scalar.Volatile && (!scalar.ReadsClock || !b.env.Endless) {
		return 0
	} else if ok {
		return usesChance
	} else if _, ok := function.LookupAggregate(name); ok {
		return usesGroup
	} else if strings.EqualFold(name, lastOffset) {
		return usesLeft | usesLastOffset
	}
	return usesLeft | usesOtherPart
}

// shapeOf numbers expressions, so that two which say the same have the same number.
func (b *binder) shapeOf(e syntax.Expr) int {
	if shape, known := b.shapes[e]; known {
		return shape
	}
	words := []string{syntax.Head(e)}
	if path, ok := e.(*syntax.Path); ok {
		side, steps := b.canonical(path.Steps)
		words = []string{syntax.Head(&syntax.Path{Steps: steps}), strconv.Itoa(side)}
	}
	parts := bindAll(syntax.Parts(e), func(part syntax.Expr) string { return strconv.Itoa(b.shapeOf(part)) })
	key := strings.Join(slices.Concat(words, parts), " ")
	if _, known := b.shapeIDs[key]; !known {
		b.shapeIDs[key] = len(b.shapeIDs)
	}
	b.shapes[e] = b.shapeIDs[key]
	return b.shapes[e]
}
