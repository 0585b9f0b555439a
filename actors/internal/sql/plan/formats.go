package plan

import (
	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/syntax"
)

// takeFormats applies the pseudo-conditions _ktype = x and _vtype = x, and returns the real ones.
func (b *binder) takeFormats(conditions []syntax.Expr) []syntax.Expr {
	formats := map[string]*serde.Format{"_ktype": &b.key.Format, "_vtype": &b.value.Format}
	var filters []syntax.Expr
	for _, condition := range conditions {
		if c, ok := condition.(*syntax.Comparison); ok && c.Operator == "=" && formats[bareName(c.Left)] != nil {
			b.setFormat(formats[bareName(c.Left)], c)
		} else {
			filters = append(filters, condition)
		}
	}
	return filters
}

func (b *binder) setFormat(target *serde.Format, c *syntax.Comparison) {
	name := bareName(c.Right)
	if literal, ok := c.Right.(*syntax.Literal); ok {
		name = literal.Value.Text()
	}
	format, err := serde.ParseFormat(name)
	switch {
	case err != nil, format != serde.JSON && format != serde.String:
		b.fail(c.Right.Where().Errorf("this format is not supported; expected JSON or STRING"))
	case *target != serde.Detect && *target != format:
		b.fail(c.Errorf("%s is already %s", bareName(c.Left), *target))
	default:
		*target = format
	}
}

// bareName returns the name that e consists of, or "".
func bareName(e syntax.Expr) string {
	if path, ok := e.(*syntax.Path); ok && len(path.Steps) == 1 {
		return path.Steps[0].Text
	}
	return ""
}
