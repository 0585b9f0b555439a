package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/sql/syntax"
)

const (
	lastOffset = "LAST_OFFSET"
	headerKeys = "HEADERKEYS"
)

func (b *binder) call(c *syntax.Call) eval.Expr {
	name := strings.ToUpper(c.Function.Text)
	if aggregate, ok := function.LookupAggregate(name); ok {
		return b.aggregate(c, aggregate)
	} else if c.Distinct {
		b.fail(c.Errorf("DISTINCT belongs in an aggregate, such as COUNT"))
	}
	scalar, ok := function.LookupScalar(name)
	if !ok {
		return b.callOnRecord(c, name)
	} else if !b.hasArguments(c, scalar.MinArgs, scalar.MaxArgs, scalar.Usage) || !b.afford(calls, 1, c.Span) {
		return nil
	} else if strings.HasPrefix(scalar.Name, "REGEX") && !b.afford(patterns, 1, c.Span) {
		return nil
	}
	arguments := bindAll(c.Arguments, b.operand)
	call, err := scalar.Bind(b.env, b.constantArguments(c))
	b.failInCall(c, err)
	return eval.Call(call, arguments, b.env.MaxBytes)
}

// callOnRecord binds the functions that read more than their arguments.
func (b *binder) callOnRecord(c *syntax.Call, name string) eval.Expr {
	read, readsHeader := function.HeaderReader(name)
	switch {
	case !readsHeader && name != lastOffset && name != headerKeys:
		var known []string
		for _, info := range function.All() {
			known = append(known, info.Name)
		}
		b.fail(c.Function.Errorf("there is no function %.40q; %sSHOW FUNCTIONS lists them", c.Function.Text, suggest(name, known)))
	case !b.hasRecord(c):
	case name == lastOffset && b.flow != nil:
		b.fail(c.Errorf("a processor's topics have no end, so it cannot have LAST_OFFSET"))
	case readsHeader && b.hasArguments(c, 1, 1, name+"(name)"):
		return eval.HeaderAs(b.expression(c.Arguments[0]), read)
	case name == lastOffset && b.hasArguments(c, 0, 0, name+"()"):
		return eval.LastOffset
	case name == headerKeys && b.hasArguments(c, 0, 0, name+"()"):
		return eval.HeaderNames
	}
	return nil
}

// suggest returns a question and a space, if one of the known words is close to typed.
func suggest(typed string, known []string) string {
	const close, longest = 2, 60
	if len(typed) > longest {
		return ""
	}
	distance := func(word string) int { return levenshtein.ComputeDistance(typed, word) }
	if nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) }); distance(nearest) <= close {
		return fmt.Sprintf("did you mean %s? ", nearest)
	}
	return ""
}

func (b *binder) hasArguments(c *syntax.Call, least, most int, usage string) bool {
	n := len(c.Arguments)
	fits := least <= n && (n <= most || most < 0)
	if !fits {
		b.fail(c.Errorf("expected %s but found %d arguments", usage, n))
	}
	return fits
}

func (b *binder) constantArguments(c *syntax.Call) []*value.Value {
	return bindAll(c.Arguments, func(e syntax.Expr) *value.Value {
		if b.useOf(e) != 0 {
			return nil
		}
		v, _ := b.constant(e)
		return &v
	})
}

func (b *binder) failInCall(c *syntax.Call, err error) {
	if argument, ok := errors.AsType[*function.ArgumentError](err); ok && argument.Index < len(c.Arguments) {
		b.fail(c.Arguments[argument.Index].Where().Errorf("%v", argument.Err))
	} else if err != nil {
		b.fail(c.Errorf("%v", err))
	}
}

func (b *binder) cast(c *syntax.Cast) eval.Expr {
	convert, err := function.Cast(c.Type.Text)
	if err != nil {
		b.fail(c.Type.Errorf("%v", err))
	}
	return eval.Convert(b.operand(c.Operand), convert)
}
