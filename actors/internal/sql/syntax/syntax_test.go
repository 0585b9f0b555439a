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
	case *Call, *Cast, *Case, *Array, *Access:
		return list(Head(e), Parts(e)...)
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
	"a || 1 + 2 == f(b, [])[0].c":        `(= (||() false a ([+] 1 2)) (()[]."c" (F() false b (*syntax.Array)) 0))`,
	"count(*) > Count(DISTINCT end)":     "(> (COUNT() false 1) (COUNT() true end))",
	"POSITION('a' IN b)":                 `(POSITION() false "a" b)`,
	"cast(a AS Decimal(9, 2))":           "(CAST decimal(9,2) a)",
	"CASE a WHEN 1 THEN end ELSE 3 END":  "(CASE true true a 3 1 end)",
}

func TestExpressionsGroupAsInSQL(t *testing.T) {
	for text, want := range trees {
		s, err := Parse("SELECT * FROM t WHERE "+text, nesting)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := show(s.Statements[0].(*Select).Filter); got != want {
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
		} else if got := s.Statements[0].(*Select).From.Topic.Text; got != want {
			t.Errorf("%s: got topic %q", text, got)
		}
	}
}

var mistakes = map[string]string{
	"":                                 "1:1-1:1 expected SELECT, INSERT, CREATE, DELETE, TRUNCATE, SHOW, DESCRIBE or SET but found the end of the statement",
	"\ufeffSELEC *":                    `1:1-1:6 expected SELECT, INSERT, CREATE, DELETE, TRUNCATE, SHOW, DESCRIBE or SET but found "SELEC"`,
	"SELECT é FORM t":                  `1:10-1:14 expected a comma or FROM but found "FORM"`,
	"SELECT a,\r\nFROM t":              `2:1-2:5 expected a field or a value but found "FROM"`,
	"SELECT * FROM 't'":                `1:15-1:18 expected a topic but found the string "t"`,
	"SELECT * FROM WHERE a":            `1:15-1:20 expected a topic but found "WHERE"`,
	"SELECT * FROM t WHER a":           `1:17-1:21 expected JOIN, WHERE, GROUP BY, ORDER BY, LIMIT or the end of the statement but found "WHER"`,
	"SELECT * FROM t WHERE a = b = c":  `1:29-1:30 expected AND, OR, GROUP BY, ORDER BY, LIMIT or the end of the statement but found "="`,
	"SELECT * FROM t WHERE a NOT 1":    `1:29-1:30 expected LIKE, IN or BETWEEN but found "1"`,
	"SELECT * FROM t LIMIT -1":         `1:23-1:24 expected a whole number of rows but found "-"`,
	"SELECT * FROM t LIMIT 1.5":        `1:23-1:26 expected a whole number of rows but found "1.5"`,
	"SELECT 'a":                        "1:8-1:10 expected a closing '",
	"SELECT /*/":                       "1:8-1:11 expected */ to close this comment",
	"SELECT a.b ? 1":                   "1:12-1:13 unexpected character '?'",
	"SELECT '\xff'":                    "1:8-1:11 the quoted text is not valid UTF-8",
	"SELECT 2fa":                       `1:8-1:11 "2fa" is not a number; a name that begins with a digit needs backticks`,
	"SELECT (((((((((1":                "1:16-1:17 the statement nests more than 8 levels deep (limits.nesting)",
	"USE other; SELECT * FROM t":       `1:5-1:10 expected kafka but found "other"`,
	"set a=1 SELECT * FROM t":          `1:9-1:15 expected the end of the statement but found "SELECT"`,
	"SELECT * FROM t\nLIIT 1000":       `2:1-2:5 expected JOIN, WHERE, GROUP BY, ORDER BY, LIMIT or the end of the statement but found "LIIT"`,
	"SELECT SUM(*) FROM t":             `1:12-1:13 expected a field or a value but found "*"`,
	"SELECT f(a b) FROM t":             `1:12-1:13 expected a comma or ) but found "b"`,
	"SELECT CASE WHEN a THEN b FROM t": `1:27-1:31 expected WHEN, ELSE or END but found "FROM"`,
	"SELECT STREAM * FROM t":           "1:8-1:14 SELECT STREAM is not supported in a query, only in a processor",
	"SELECT * FROM t right join u":     "1:17-1:22 a right join is not supported in a query, only in a processor",
	"SELECT * FROM t JOIN u JOIN v":    "1:24-1:28 a join of more than two topics is not supported",
	"SELECT a IN (SELECT b) FROM t":    "1:14-1:20 a subquery is not supported",
	"SELECT a LIKE b ESCAPE '' FROM t": `1:24-1:26 expected one character in quotes but found the string ""`,
	"INSERT INTO t VALUES (1)":         `1:15-1:21 expected a list of columns or SELECT but found "VALUES"`,
	"INSERT INTO t(a) VALUES (1, 2)":   "1:25-1:31 expected 1 values, one for each column, but found 2",
	"DELETE FROM t _offset < 5":        `1:15-1:22 expected WHERE or the end of the statement but found "_offset"`,
	"CREATE TABLE t(a) FORMAT(a, b)":   `1:17-1:18 expected a type but found ")"`,
	"SHOW ME":                          `1:6-1:8 expected TABLES, VIRTUAL TABLES or FUNCTIONS but found "ME"`,
}

var kept = map[string]string{
	"SELECT * FROM t WHERE a = 1; TRUNCATE t":                                                    "SELECT * FROM t WHERE a = ?; TRUNCATE t",
	"SELECT * FROM t -- why\nWHERE a = 'b'":                                                      "SELECT * FROM t -- why\nWHERE a = 'b'",
	"SET _vtype='JSON'; INSERT INTO t-1(_key, a.b) /* 'old' */ VALUES ('k', [-1.5, TRUE, NULL])": "SET _vtype='JSON'; INSERT INTO t-1(_key, a.b) VALUES (?, [-?, ?, NULL])",
	"DELETE FROM t WHERE _key = \"k\"; CREATE TABLE IF NOT EXISTS u PROPERTIES(partitions=3)":    "DELETE FROM t WHERE _key = ?; CREATE TABLE IF NOT EXISTS u PROPERTIES(partitions=3)",
}

func TestScriptThatWritesIsKeptWithoutContent(t *testing.T) {
	for text, want := range kept {
		if s, err := Parse(text, nesting); err != nil || s.Text != want {
			t.Errorf("%s: got %+v, error %v", text, s, err)
		}
	}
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
	for _, opening := range []string{"(", "NOT ", "- ", "a[", "a IN ((", "f(", "[", "CASE ", "CAST(", "CASE WHEN "} {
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
	for text := range kept {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse(text, nesting)
		end := 0
		for _, token := range Tokens(text, nesting) {
			if token.Start < end || token.End > len(text) {
				t.Fatalf("token %+v is out of place", token)
			}
			end = token.End
		}
		if err == nil {
			if len(s.Statements) == 0 || s.Statements[0].Where().From.Line < 1 {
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
