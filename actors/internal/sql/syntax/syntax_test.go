package syntax

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"loupe/actors/message"
)

const nesting = 8

// show writes a tree with every grouping explicit.
func show(e Expr) string {
	list := func(head any, operands ...Expr) string {
		parts := []string{fmt.Sprint(head)}
		for _, operand := range operands {
			parts = append(parts, show(operand))
		}
		return "(" + strings.Join(parts, " ") + ")"
	}
	switch e := e.(type) {
	case *Literal:
		return string(e.Value.AppendJSON(nil))
	case *Path:
		var steps []string
		for _, step := range e.Steps {
			if step.Index != nil {
				step.Text = "[" + show(step.Index) + "]"
			}
			steps = append(steps, step.Text)
		}
		return strings.Join(steps, "/")
	case *Logical:
		return list(e.Operator, e.Operands...)
	case *Not:
		return list("NOT", e.Operand)
	case *Comparison:
		return list(e.Operator, e.Left, e.Right)
	case *Arithmetic:
		return list(e.Operators, e.Operands...)
	case *Like:
		return list("LIKE", e.Operand, e.Pattern)
	case *In:
		return list("IN "+show(e.Operand), e.List...)
	case *Between:
		return list("BETWEEN", e.Operand, e.Low, e.High)
	case *IsNull:
		return list("ISNULL", e.Operand)
	}
	panic(fmt.Sprintf("unexpected node %T", e))
}

var trees = map[string]string{
	"a OR b and NOT c = 1 OR d":          "(OR a (AND b (NOT (= c 1))) d)",
	"1 - 2 + 3 * -x % -4 <> (5 - 6)":     "(!= ([- +] 1 2 ([* %] 3 ([-] 0 x) -4)) ([-] 5 6))",
	"a NOT BETWEEN 1 AND 2 AND b":        "(AND (NOT (BETWEEN a 1 2)) b)",
	"a not in (1, 'x') OR b IS NOT NULL": `(OR (NOT (IN a 1 "x")) (NOT (ISNULL b)))`,
	`a LIKE "it's ""so"" \"`:             `(LIKE a "it's \"so\" \\")`,
	"a IN (007, .5, 5., 1.50E+3, '')":    `(IN a 7 0.5 5 1.50E+3 "")`,
	"`a.b`.from[i + 1].`x``y`[0]":        "a.b/from/[([+] i 1)]/x`y/[0]",
	"order.key = user AND größe = TRUE":  "(AND (= order/key user) (= größe true))",
	"a -- one\n+ /* two\n */ b // three": "([+] a b)",
}

func TestExpressionsGroupAsInSQL(t *testing.T) {
	for text, want := range trees {
		s, err := Parse("SELECT * FROM t WHERE "+text, nesting)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := show(s.Where); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestTopicNamesNeedNoQuotes(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT * FROM shop-orders.v2;":               "shop-orders.v2",
		"select * from 2030--logs limit 1, 2":         "2030--logs",
		"SELECT stream, table * 2 FROM /**/ `limit`":  "limit",
		"\ufeffUSE `kafka`;\nSELECT o.* FROM _t AS o": "_t",
	} {
		s, err := Parse(text, nesting)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if s.From.Topic.Text != want {
			t.Errorf("%s: got topic %q", text, s.From.Topic.Text)
		}
	}
}

var mistakes = map[string]string{
	"":                                  "1:1-1:1 expected SELECT but found the end of the statement",
	"\ufeffSELEC *":                     `1:1-1:6 expected SELECT but found "SELEC"`,
	"SELECT é FORM t":                   `1:10-1:14 expected a comma or FROM but found "FORM"`,
	"SELECT a,\r\nFROM t":               `2:1-2:5 expected a field or a value but found "FROM"`,
	"SELECT * FROM 't'":                 `1:15-1:18 expected a topic but found the string "t"`,
	"SELECT * FROM WHERE a":             `1:15-1:20 expected a topic but found "WHERE"`,
	"SELECT * FROM t WHER a":            `1:17-1:21 expected AS, WHERE, LIMIT or the end of the statement but found "WHER"`,
	"SELECT * FROM t WHERE a = b = c":   `1:29-1:30 expected AND, OR, LIMIT or the end of the statement but found "="`,
	"SELECT * FROM t WHERE a NOT 1":     `1:29-1:30 expected LIKE, IN or BETWEEN but found "1"`,
	"SELECT * FROM t LIMIT -1":          `1:23-1:24 expected a whole number of rows but found "-"`,
	"SELECT * FROM t LIMIT 1.5":         `1:23-1:26 expected a whole number of rows but found "1.5"`,
	"SELECT 'a":                         "1:8-1:10 expected a closing '",
	"SELECT /*/":                        "1:8-1:11 expected */ to close this comment",
	"SELECT a.b ? 1":                    "1:12-1:13 unexpected character '?'",
	"SELECT '\xff'":                     "1:8-1:11 the quoted text is not valid UTF-8",
	"SELECT 2fa":                        `1:8-1:11 "2fa" is not a number; a name that begins with a digit needs backticks`,
	"SELECT (((((((((1":                 "1:16-1:17 the statement nests more than 8 levels deep (limits.nesting)",
	"USE other; SELECT * FROM t":        `1:5-1:10 expected kafka but found "other"`,
	"set a=1; SELECT * FROM t":          "1:1-1:4 SET is not supported",
	"SELECT * FROM t; SELECT 1":         "1:18-1:24 a second statement is not supported",
	"SELECT COUNT(*) FROM t":            `1:8-1:13 the function "COUNT" is not supported`,
	"SELECT DISTINCT a FROM t":          "1:8-1:16 DISTINCT is not supported",
	"SELECT STREAM * FROM t":            "1:8-1:14 SELECT STREAM is not supported",
	"SELECT * FROM t left join u":       "1:17-1:21 JOIN is not supported",
	"SELECT * FROM t WHERE a ORDER BY":  "1:25-1:30 ORDER BY is not supported",
	"SELECT a IN (SELECT b) FROM t":     "1:14-1:20 a subquery is not supported",
	"SELECT a LIKE b ESCAPE 'c' FROM t": "1:17-1:23 ESCAPE is not supported",
}

func TestErrorsSayWhereAndWhat(t *testing.T) {
	for text, want := range mistakes {
		_, err := Parse(text, nesting)
		e, ok := errors.AsType[*message.SQLError](err)
		if !ok {
			t.Errorf("%q: got error %v", text, err)
		} else if got := fmt.Sprintf("%d:%d-%d:%d %s", e.From.Line, e.From.Column, e.To.Line, e.To.Column, e.Text); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestEveryKindOfNestingIsLimited(t *testing.T) {
	for _, opening := range []string{"(", "NOT ", "- ", "a[", "a IN (("} {
		_, err := Parse("SELECT "+strings.Repeat(opening, 1000), nesting)
		if err == nil || !strings.Contains(err.Error(), "limits.nesting") {
			t.Errorf("%s: got error %v", opening, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range trees {
		f.Add("SELECT a.b[0] AS c, _meta.* FROM t WHERE " + text)
	}
	for text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse(text, nesting)
		if err == nil {
			if s.From.Topic.Text == "" || s.Where != nil && s.Where.Where().From.Line < 1 {
				t.Fatalf("incomplete tree %+v", s)
			}
			return
		}
		e, ok := errors.AsType[*message.SQLError](err)
		if !ok || e.From.Line < 1 || e.From.Column < 1 || e.To.Line < e.From.Line || e.To.Line > 1+strings.Count(text, "\n") {
			t.Fatalf("got error %#v", err)
		}
	})
}
