//go:build real

package scenarios

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// A statement is written once for both engines. Where they differ, it holds «Loupe's¦SQLite's».
var dialects = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)

func either(loupe, sqlite string) string { return "«" + loupe + "¦" + sqlite + "»" }
func forLoupe(sql string) string         { return dialects.ReplaceAllString(sql, "$1") }
func forSQLite(sql string) string        { return dialects.ReplaceAllString(sql, "$2") }

// sqlKind keeps an expression to what means the same in both: text never meets a number, and
// nothing overflows or is rounded.
type sqlKind string

const (
	wholeKind   sqlKind = "I"
	decimalKind sqlKind = "D"
	bigKind     sqlKind = "L"
	textKind    sqlKind = "T"
	truthKind   sqlKind = "B"
)

var (
	sqlKinds     = []sqlKind{wholeKind, decimalKind, bigKind, textKind, truthKind}
	fieldsOfKind = map[sqlKind][]string{
		wholeKind:   {"n", "qty", "who.n", "lines[0].n", "_partition", "_offset"},
		decimalKind: {"price", "weight"},
		bigKind:     {"big"},
		textKind:    {"name", "note", "status", "who.name", "who.city", "attrs.city", "tags[0]", "tags[2]", "lines[1].name", "_key", "_headers.city", "nowhere"},
		truthKind:   {"ok"},
	}

	// In a form, $I is an expression of that kind, $i is a field or a literal, and $X is of the form's own kind.
	placeholder  = regexp.MustCompile(`\$\w`)
	formsOfEvery = []string{
		"COALESCE($X, $X, $x)", "IFNULL($X, $x)", "NULLIF($X, $x)", "IIF($B, $X, $X)", "«GREATEST¦MAX»($X, $X)", "«LEAST¦MIN»($X, $x)",
		"CASE WHEN $B THEN $X WHEN $B THEN $x END", "CASE WHEN $B THEN $X ELSE $X END", "CASE $i WHEN $i THEN $X WHEN $i THEN $x ELSE $x END",
	}
	formsOfKind = map[sqlKind][]string{
		wholeKind: {
			"($I + $I)", "($I - $i - $i)", "($i + $I * $i)", "($I % $I)", "($L % 1000)", "(- $I)", "ABS($I)", "SIGN($D)",
			"LENGTH($T)", "INSTR($T, $t)", "CAST($D AS bigint)",
		},
		decimalKind: {"($D + $I)", "($D - $D)", "($D * $d)", "($I / «4¦4.0»)", "($D / «-2¦-2.0»)", "($D / 0)", "ABS($D)", "ROUND($D)", "CEIL($D)", "FLOOR($D)"},
		bigKind:     {"($L % 4611686018427387904 - $I)", "($L % 4611686018427387904 + $I)"},
		textKind: {
			"($T || $t)", "LOWER($T)", "UPPER(REPLACE($T, 'é', 'e'))", "TRIM($T, ' a')", "LTRIM($T, 'Oo')", "RTRIM($T, 'aé')", "REPLACE($T, 'a', $t)",
			"SUBSTR($T, «1¦2», 2)", "«SUBSTRING¦SUBSTR»($T, «1, 3¦2, 2»)", "SUBSTR($T, «2¦3»)", "«LEFT¦SUBSTR»($T, «¦1, »2)", "CAST($I AS text)", "CAST($L AS text)",
		},
		truthKind: {"($B AND $B)", "($B OR $B)", "(NOT $B)", "($B OR $B AND NOT $B)", "(($B) IS NULL)"},
	}
)

// sqlWriter makes random expressions over the sides in scope.
type sqlWriter struct {
	dice
	sides []string // "a." and "b." in a join, else ""
}

func (w sqlWriter) on(sides ...string) sqlWriter { return sqlWriter{w.dice, sides} }

func (w sqlWriter) kind() sqlKind {
	return pick(w.dice, wholeKind, wholeKind, decimalKind, bigKind, textKind, textKind, textKind, truthKind)
}

func (w sqlWriter) column(path string) string {
	side, spelt := pick(w.dice, w.sides...), path
	if newer, ok := map[string]string{"_partition": "_meta.partition", "_offset": "_meta.offset", "_ts": "_meta.timestamp"}[path]; ok && w.oneIn(2) {
		spelt = newer
	} else if path[0] != '_' && w.oneIn(8) {
		spelt = "_value." + path
	}
	return either(side+spelt, side+`"`+path+`"`)
}

func (w sqlWriter) field(kind sqlKind) string { return w.column(pick(w.dice, fieldsOfKind[kind]...)) }

func (w sqlWriter) literal(kind sqlKind) string {
	switch {
	case w.oneIn(25):
		return "NULL"
	case kind == wholeKind:
		return sqlLiteral(w.small())
	case kind == decimalKind:
		return sqlLiteral(w.quarters())
	case kind == bigKind:
		return sqlLiteral(pick(w.dice, randomBigs...))
	case kind == truthKind:
		return sqlLiteral(w.oneIn(2))
	case w.oneIn(8):
		return sqlLiteral(pick(w.dice, randomStatuses...))
	}
	return sqlLiteral(w.word())
}

func (w sqlWriter) leaf(kind sqlKind) string {
	if w.oneIn(3) {
		return w.literal(kind)
	}
	return w.field(kind)
}

func (w sqlWriter) expression(kind sqlKind, depth int) string {
	switch {
	case kind == truthKind && (depth <= 0 || w.oneIn(2)):
		return "(" + w.predicate(depth-1) + ")"
	case depth <= 0 || w.oneIn(4):
		return w.leaf(kind)
	case w.oneIn(4):
		return w.fill(pick(w.dice, formsOfEvery...), kind, depth-1)
	}
	return w.fill(pick(w.dice, formsOfKind[kind]...), kind, depth-1)
}

func (w sqlWriter) fill(form string, own sqlKind, depth int) string {
	return placeholder.ReplaceAllStringFunc(form, func(found string) string {
		letter := strings.ToUpper(found[1:])
		kind := sqlKind(strings.Replace(letter, "X", string(own), 1))
		if letter != found[1:] {
			return w.leaf(kind)
		}
		return w.expression(kind, depth)
	})
}

// varying is an expression that reads the record, as a key of GROUP BY or ORDER BY must.
func (w sqlWriter) varying(kind sqlKind, depth int) string {
	for {
		if e := w.expression(kind, depth); strings.Contains(e, `"»`) {
			return e
		}
	}
}

func (w sqlWriter) comparison() string {
	return pick(w.dice, " = ", " = ", " != ", " <> ", " < ", " <= ", " > ", " >= ")
}
func (w sqlWriter) not() string { return pick(w.dice, "", "", "", " NOT") }

// test compares an operand with what other gives.
func (w sqlWriter) test(operand string, other func() string) string {
	switch w.IntN(8) {
	case 0, 1:
		return fmt.Sprintf("%s%s IN (%s, %s, %s)", operand, w.not(), other(), other(), other())
	case 2:
		return fmt.Sprintf("%s%s BETWEEN %s AND %s", operand, w.not(), other(), other())
	case 3:
		return other() + w.comparison() + operand
	}
	return operand + w.comparison() + other()
}

// predicate leans towards the shapes that have a shortcut.
func (w sqlWriter) predicate(depth int) string {
	kind := w.kind()
	switch w.IntN(14) {
	case 0, 1:
		return w.field(textKind) + " = " + w.literal(textKind)
	case 2, 3:
		return w.like(w.varying(textKind, depth-1))
	case 4:
		return w.field(pick(w.dice, wholeKind, bigKind)) + " LIKE " + pick(w.dice, "'%1%'", "'-%'", "'%7'", "'_'")
	case 5:
		return pick(w.dice, w.field(kind), w.field(kind), w.column("_value"), w.column("who")) + pick(w.dice, " IS NULL", " IS NOT NULL")
	case 6:
		return w.place()
	case 7:
		return w.test(pick(w.dice, "«SIZEOF¦»("+w.column("tags")+")", "«¦CAST»("+w.column("_headers.attempt")+"«¦ AS int»)"), func() string { return w.literal(wholeKind) })
	case 8:
		return pick(w.dice, w.field(truthKind), w.fill("$I"+w.comparison()+"$D", kind, depth))
	case 9, 10:
		return w.test(w.field(kind), func() string { return w.literal(kind) })
	}
	return w.test(w.varying(kind, depth), func() string { return w.leaf(kind) })
}

// like makes its pattern from a piece of a word.
func (w sqlWriter) like(operand string) string {
	word, escape := []rune(pick(w.dice, w.word(), w.word(), w.word(), pick(w.dice, randomStatuses...))), pick(w.dice, "", "", "", "!", `\`)
	if escape != "" {
		word = []rune(pick(w.dice, "50%", "a_b", "a!b", `back\slash`, string(word)))
	}
	from := w.IntN(len(word)/2 + 1)
	to := len(word) - w.IntN((len(word)-from)/2+1)
	pattern := ""
	if from > 0 || w.oneIn(2) {
		pattern = "%"
	}
	for _, r := range word[from:to] {
		if w.oneIn(8) {
			pattern += pick(w.dice, "_", "%")
		} else if strings.ContainsRune("%_"+escape, r) {
			pattern += escape + string(r)
		} else {
			pattern += string(r)
		}
	}
	if to < len(word) || w.oneIn(2) {
		pattern += "%"
	}
	if escape != "" {
		escape = " ESCAPE " + sqlLiteral(escape)
	}
	return operand + w.not() + " LIKE " + sqlLiteral(pattern) + escape
}

// place is a condition that may narrow the fetch.
func (w sqlWriter) place() string {
	switch w.IntN(5) {
	case 0:
		return w.test(w.column("_partition"), func() string { return fmt.Sprint(w.IntN(5)) })
	case 1:
		return w.test(w.column("_offset"), func() string { return fmt.Sprint(w.IntN(100)-5, pick(w.dice, "", "", "", ".0", ".5")) })
	case 2:
		return w.test(w.on(w.sides[0]).column("_offset"), func() string {
			return fmt.Sprint(either("LAST_OFFSET()", strings.Replace(w.sides[0], "b", "a", 1)+"last_offset"), " - ", w.IntN(30))
		})
	case 3:
		return fmt.Sprintf("(%s%s(%s))", w.place(), pick(w.dice, " AND ", " OR ", " OR ", " AND NOT "), w.place())
	}
	return w.test(w.column("_ts"), func() string {
		at := randomEpoch.Add(time.Duration(w.IntN(randomSeconds+5))*time.Second + pick(w.dice, -time.Millisecond, 0, 0, time.Millisecond))
		return pick(w.dice, fmt.Sprint(at.UnixMilli()), either(sqlLiteral(at.Format(time.RFC3339Nano)), fmt.Sprint(at.UnixMilli())))
	})
}
