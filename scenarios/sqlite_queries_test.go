//go:build real

package scenarios

import (
	"fmt"
	"strings"
)

// randomQuery reads the tables {left} and {right}.
type randomQuery struct {
	shape   string
	sql     string
	ordered bool // so fully that only one sequence of rows is right
	// anyRows, unless zero, is a LIMIT without an order. SQLite gives all the rows that it may choose from.
	anyRows int
	answer  []string // SQLite's rows
}

// queryShapes counts the four shapes below, each with and without a join.
const queryShapes = 8

func (d dice) query() randomQuery {
	w, from, q := sqlWriter{d, []string{""}}, "{left}", randomQuery{}
	if d.oneIn(4) {
		w = w.on("a.", "b.")
		from, q.shape = w.join(), "joined "
	}
	from = " FROM " + from + w.where()
	var order []string
	switch d.IntN(8) {
	case 0, 1:
		q.shape += "groups"
		q.sql, order = w.groups(from)
	case 2:
		items := w.items(1 + d.IntN(2))
		q.shape += "distinct rows"
		q.sql, order = "SELECT DISTINCT "+selectList(items)+from, w.byEveryColumn(len(items))
	case 3, 4:
		q.shape += "newest rows"
		q.sql, q.ordered = "SELECT "+selectList(w.rowItems())+from+" ORDER BY "+strings.Join(w.newest(), ", ")+w.limit(), true
		return q
	default:
		q.shape += "rows"
		q.sql, order = "SELECT "+selectList(w.rowItems())+from, w.thenByPlace(w.varying(w.kind(), 1)+w.direction(), "c1"+w.direction())
	}
	if q.ordered = d.oneIn(2); q.ordered {
		q.sql += " ORDER BY " + strings.Join(order, ", ") + pick(d, "", w.limit())
	} else if d.oneIn(5) {
		q.anyRows = 1 + d.IntN(30)
		q.sql += either(fmt.Sprint(" LIMIT ", q.anyRows), "")
	}
	return q
}

func selectList(items []string) string {
	named := make([]string, len(items))
	for i, item := range items {
		named[i] = fmt.Sprintf("%s AS c%d", item, i+1)
	}
	return strings.Join(named, ", ")
}

func (w sqlWriter) items(count int) (items []string) {
	for range count {
		items = append(items, w.varying(w.kind(), w.IntN(3)))
	}
	return items
}

// rowItems may end in a quotient that is rounded, since nothing is computed from it.
func (w sqlWriter) rowItems() []string {
	last := pick(w.dice, w.column("_offset"), w.column("_offset"), "CAST("+w.column("_ts")+" AS bigint)", w.fill("$I«¦ * 1.0» / $d", "", 1))
	return append(w.items(1+w.IntN(3)), last)
}

func (w sqlWriter) where() string {
	var conditions []string
	for range pick(w.dice, 0, 1, 1, 1, 1, 2, 2, 3) {
		one := w.on(pick(w.dice, w.sides...))
		conditions = append(conditions, pick(w.dice,
			one.place(), one.predicate(0), one.predicate(0), "("+one.predicate(0)+" OR "+one.predicate(0)+")", w.expression(truthKind, 2)))
	}
	if conditions == nil {
		return ""
	}
	return " WHERE " + strings.Join(conditions, " AND ")
}

func (w sqlWriter) join() string {
	join := "{left} a " + pick(w.dice, "JOIN", "INNER JOIN", "LEFT JOIN", "LEFT OUTER JOIN") + " {right} b"
	if w.oneIn(10) {
		return join + either("", " ON a._key = b._key")
	}
	pair := func(operator string) string {
		kind, first := w.kind(), w.IntN(2)
		other := kind
		if kind == wholeKind && w.oneIn(3) {
			other = decimalKind
		}
		return w.on(w.sides[first]).varying(kind, w.IntN(2)) + operator + w.on(w.sides[1-first]).varying(other, 0)
	}
	return join + " ON " + pair(pick(w.dice, " = ", " = ", w.comparison())) +
		pick(w.dice, "", "", " AND "+pair(" = "), " OR "+pair(" = "), " AND "+w.on("a.").predicate(0), " AND "+w.on("b.").predicate(0))
}

func (w sqlWriter) aggregate() string {
	if w.oneIn(3) {
		return pick(w.dice, "MIN(", "MAX(") + w.varying(w.kind(), 1) + ")"
	}
	return w.numericAggregate()
}

func (w sqlWriter) numericAggregate() string {
	return w.fill(pick(w.dice,
		"COUNT(*)", "COUNT($X)", "COUNT(DISTINCT $X)", "SUM($I)", "SUM($D)", "SUM(DISTINCT $D)", "AVG($I)", "AVG($D)", "(MAX($D) - MIN($I))", "COALESCE(SUM($I), 0)",
	), w.kind(), 1)
}

func (w sqlWriter) groups(from string) (sql string, order []string) {
	items := w.items(w.IntN(3))
	var keys []string
	for i, item := range items {
		keys = append(keys, pick(w.dice, item, fmt.Sprint(i+1), fmt.Sprint("c", i+1)))
	}
	for range 1 + w.IntN(3) {
		items = append(items, w.aggregate())
	}
	if sql = "SELECT " + selectList(items) + from; keys != nil {
		sql += " GROUP BY " + strings.Join(keys, ", ")
		sql += pick(w.dice, "", "", " HAVING "+w.numericAggregate()+w.comparison()+w.literal(wholeKind), " HAVING c1 IS NOT NULL AND COUNT(*) > 1")
	}
	if w.oneIn(2) {
		order = []string{w.numericAggregate() + w.direction()}
	}
	return sql, append(order, w.byEveryColumn(len(items))...)
}

func (w sqlWriter) direction() string {
	return pick(w.dice, "", " ASC", " DESC", " DESC") + pick(w.dice, "", "", " NULLS FIRST", " NULLS LAST")
}

func (w sqlWriter) byEveryColumn(count int) (order []string) {
	for _, i := range w.Perm(count) {
		order = append(order, fmt.Sprint(pick(w.dice, "", "c"), i+1)+w.direction())
	}
	return order
}

// thenByPlace leaves no ties.
func (w sqlWriter) thenByPlace(order ...string) []string {
	for _, side := range w.sides {
		order = append(order, w.on(side).column("_partition")+w.direction(), w.on(side).column("_offset")+w.direction())
	}
	return order
}

// newest is an order that lets a topic be read from its end.
func (w sqlWriter) newest() []string {
	first := w.on(w.sides[0]).column(pick(w.dice, "_ts", "_offset")) + " DESC"
	if len(w.sides) == 1 && w.oneIn(2) {
		return []string{first + either("", ", _offset DESC, _partition")} // as Loupe breaks ties
	}
	return w.thenByPlace(first)
}

func (w sqlWriter) limit() string {
	count, skip := pick(w.dice, w.IntN(6), 1+w.IntN(20), 1+w.IntN(80)), w.IntN(12)
	return " LIMIT " + pick(w.dice, fmt.Sprint(count), fmt.Sprint(count), fmt.Sprint(skip, ", ", count), fmt.Sprint(count, " OFFSET ", skip))
}
