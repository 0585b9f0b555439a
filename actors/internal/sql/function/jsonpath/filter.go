package jsonpath

import (
	"regexp"
	"slices"
	"unicode/utf8"

	"loupe/actors/internal/serde/value"
)

type (
	condition func(w *walk, current value.Value) bool
	// operand gives a missing value for what the standard calls Nothing.
	operand func(w *walk, current value.Value) value.Value
)

var literalSyntax = regexp.MustCompile(`^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?)`)

// Longer operators come before those that they begin with.
var comparisons = []struct {
	operator string
	holds    func(a, b value.Value) bool
}{
	{"==", equal},
	{"!=", func(a, b value.Value) bool { return !equal(a, b) }},
	{"<=", func(a, b value.Value) bool { return less(a, b) || equal(a, b) }},
	{">=", func(a, b value.Value) bool { return less(b, a) || equal(a, b) }},
	{"<", less},
	{">", func(a, b value.Value) bool { return less(b, a) }},
}

func equal(a, b value.Value) bool { return a.Kind() == b.Kind() && value.Order(a, b) == 0 }

func less(a, b value.Value) bool {
	return a.Kind() == b.Kind() && (a.Kind() == value.KindNumber || a.Kind() == value.KindText) && value.Order(a, b) < 0
}

func (p *parser) or() condition  { return p.joined("||", true, p.and) }
func (p *parser) and() condition { return p.joined("&&", false, p.term) }

// joined reads terms between operators. The first term that gives decisive settles the answer.
func (p *parser) joined(operator string, decisive bool, term func() condition) condition {
	terms := []condition{term()}
	for p.take(operator) {
		terms = append(terms, term())
	}
	return func(w *walk, current value.Value) bool {
		return decisive == slices.ContainsFunc(terms, func(holds condition) bool {
			return w.spend(value.Null()) && holds(w, current) == decisive
		})
	}
}

func (p *parser) term() condition {
	switch {
	case p.take("!"):
		holds := p.term()
		return func(w *walk, current value.Value) bool { return !holds(w, current) }
	case p.take("("):
		holds := p.or()
		p.expect(")")
		return holds
	case p.take("match("):
		return p.regex(`^(?:`, `)$`)
	case p.take("search("):
		return p.regex("", "")
	}
	left, q := p.operandOrQuery()
	for _, c := range comparisons {
		if p.take(c.operator) {
			p.requireSingular(q)
			right := p.operand()
			return func(w *walk, current value.Value) bool {
				a, b := left(w, current), right(w, current)
				return w.spend(a) && w.spend(b) && c.holds(a, b)
			}
		}
	}
	if q == nil {
		p.fail("a comparison")
	}
	return func(w *walk, current value.Value) bool { return len(q.run(w, current)) > 0 }
}

func (p *parser) regex(prefix, suffix string) condition {
	subject := p.operand()
	p.expect(",")
	pattern, found := p.text()
	re, err := regexp.Compile(prefix + pattern + suffix)
	if !found || err != nil {
		p.fail("a valid regular expression in quotes")
	}
	p.expect(")")
	return func(w *walk, current value.Value) bool {
		v := subject(w, current)
		return v.Kind() == value.KindText && w.spend(v) && re.MatchString(v.Text())
	}
}

func (p *parser) operand() operand {
	o, q := p.operandOrQuery()
	p.requireSingular(q)
	return o
}

func (p *parser) requireSingular(q *query) {
	if q != nil && !q.singular {
		p.fail("a path of only names and indexes to compare")
	}
}

// operandOrQuery also returns the query, if the operand is one.
func (p *parser) operandOrQuery() (operand, *query) {
	if q := p.subquery(); q != nil {
		return q.only, q
	}
	switch {
	case p.take("length("):
		subject := p.operand()
		p.expect(")")
		return func(w *walk, current value.Value) value.Value { return length(w, subject(w, current)) }, nil
	case p.take("count("):
		q := p.queryArgument()
		return func(w *walk, current value.Value) value.Value { return value.Int(int64(len(q.run(w, current)))) }, nil
	case p.take("value("):
		return p.queryArgument().only, nil
	}
	var literal value.Value
	if text, found := p.text(); found {
		literal = value.Text(text)
	} else if token := p.match(literalSyntax); token != "" {
		literal = value.FromJSON(token)
	} else {
		p.fail("a value or a path")
	}
	return func(*walk, value.Value) value.Value { return literal }, nil
}

// subquery returns nil if there is none.
func (p *parser) subquery() *query {
	if fromRoot := p.take("$"); fromRoot || p.take("@") {
		return new(p.query(fromRoot))
	}
	return nil
}

func (p *parser) queryArgument() query {
	q := p.subquery()
	if q == nil {
		p.fail("a path")
		return query{}
	}
	p.expect(")")
	return *q
}

func (q query) only(w *walk, current value.Value) value.Value {
	if found := q.run(w, current); len(found) == 1 {
		return found[0]
	}
	return value.Value{}
}

func length(w *walk, v value.Value) value.Value {
	switch {
	case v.Kind() == value.KindText && w.spend(v):
		return value.Int(int64(utf8.RuneCountInString(v.Text())))
	case v.Kind() == value.KindArray || v.Kind() == value.KindObject:
		return value.Int(int64(len(w.children(v))))
	}
	return value.Value{}
}
