package plan

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"loupe/actors/internal/mask"
	"loupe/journal/event"
)

func redacted(text string) string {
	masks := mask.New([]event.DataPolicy{{Obfuscation: "All", Datasets: []string{"people", "hr-*"}, Fields: []string{"ssn", "card.number", "_value.pin"}}})
	return Redact(text, 128, masks, func(topic string) bool { return topic != "peple" })
}

// What is between « and » must become a ?.
func TestOnlyLiteralsThatMayBeMaskedValuesAreLeftOut(t *testing.T) {
	for _, marked := range []string{
		"SET max.time='5s'; SELECT 'hi', ssn FROM people WHERE ssn = «'1'» AND city = 'Oslo' AND lines[0].n IN (1, 2) ORDER BY 2 LIMIT 3, 4",
		"SELECT * FROM people WHERE NOT (buyer.SSN BETWEEN «1» AND -«2» OR buyer.age BETWEEN 3 AND 4)",
		"SELECT * FROM people p WHERE p.card.number = «4111» AND p.house.number = 7 AND root.pin = «1»",
		"SELECT * FROM people WHERE _ts > NOW() - '2h' AND _meta.offset % 2 = 1 AND _vtype = 'JSON'",
		"SELECT * FROM people WHERE _key = «'k'» AND _VALUE LIKE «'%1%'» ESCAPE «'!'» AND _headers.ssn = «TRUE» AND _headers.trace = 't'",
		`SELECT * FROM people WHERE buyer = «'{"ssn":1}'» OR buyer LIKE «'%1%'» OR LEN(card) > «3»`,
		"SELECT ssn AS s, «'1'» AS guess, 2 AS other FROM people WHERE s = guess",
		"SELECT city, COUNT(*) AS n, FIRST(buyer) AS b FROM people GROUP BY city HAVING n > 5 AND b = «'1'»",
		"SELECT * FROM orders o JOIN hr-staff ON o.who = hr-staff.ssn WHERE o.who = «'1'» AND o.total > 5",
		"SELECT * FROM people WHERE ssn = «1»; SELECT * FROM orders WHERE ssn = 2 AND note LIKE 'a%'",
		"SELECT *\n  FROM orders\tWHERE UPPER(ssn) = 'A'\n",
		"SELECT * FROM __tables WHERE name LIKE 'p%'",
		"SELECT * FROM peple WHERE ssn = «'1'» LIMIT 1",
		"INSERT INTO orders SELECT «'x'» AS a FROM orders LIMIT 5",
	} {
		pieces := strings.Split(strings.ReplaceAll(marked, "»", "«"), "«")
		text := strings.Join(pieces, "")
		for i := 1; i < len(pieces); i += 2 {
			pieces[i] = "?"
		}
		if got, want := redacted(text), strings.Join(pieces, ""); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
	for text, want := range map[string]string{
		"-- ssn = '1'\nSELECT * FROM orders":  "SELECT * FROM orders",
		"SELECT * FROM orders /* ssn = 1 */":  "SELECT * FROM orders",
		"SELECT * FROM people WHER ssn = '1'": "?",
	} {
		if got := redacted(text); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

// grammar writes scripts in which 7319 stands only where it must be left out.
var grammar = map[string][]string{
	"script": {"<statement>", "<statement>;<gap><statement>", "\ufeffSET live=false;<gap><statement>"},
	"statement": {
		"SELECT * FROM people p WHERE <condition> LIMIT 5",
		"SELECT <condition> AS hit,<gap>CASE WHEN <condition> THEN 1 END FROM people p",
		"SELECT <field> AS a FROM people p WHERE a = <secret>",
		"SELECT <secret> AS a FROM people p WHERE <field> = a",
		"SELECT <field> AS a.b, COUNT(*) FROM people p GROUP BY <condition> HAVING a.b > <secret> ORDER BY <condition> DESC",
		"SELECT * FROM orders o LEFT JOIN people p ON <condition>",
		"SELECT * FROM people p JOIN orders o ON o.who = <field> WHERE o.who = <secret>",
		"SELECT * FROM people p WHERE CAST(buyer AS string) LIKE <secret> OR card = '{\"number\":7319}'",
		"INSERT INTO orders(_key, a) VALUES (<secret>,<gap>[<secret>])",
		"INSERT INTO orders SELECT <secret> AS a FROM orders",
		"DELETE FROM people WHERE <condition>",
	},
	"condition": {
		"<field><gap>= <secret>", "<secret> != <field>", "<field> NOT IN (1,<gap><secret>)", "<secret> IN (city, <field>)",
		"<field> BETWEEN <secret> AND <secret>", "<field> LIKE <secret>", "CASE <field> WHEN <secret> THEN TRUE END",
		"POSITION(<secret> IN <field>) > 0", "NOT (<condition>)", "(<condition>) AND city = 'é'", "n = 1 OR<gap><condition>",
	},
	"field": {
		"ssn", "`SSN`", "p.ssn", "a[0].ssn", "ssn.area", "_value.pin", "p.card.number", "`card.number`", "_key", "_key.ssn", "p._value", "_headers.ssn",
		"LOWER(<field>)", "(<field> || 'x')", "CAST(<field> AS int)", "[<field>][0]", "COALESCE(city, <field>)", "codes[<field>]",
	},
	"secret": {"7319", "'7319'", `"é''7319"`, "'a\n7319'", "-73.19e7319", "(<secret>)", "TRIM(<secret>)", "(<secret> || <secret>)", "CASE WHEN n THEN <secret> END"},
	"gap":    {" ", "\r\n\t", " /* 7319 */ ", " -- 7319\n", " // 7319\r"},
}

func expand(r *rand.Rand, rule string) string {
	text := grammar[rule][r.IntN(len(grammar[rule]))]
	for {
		before, rest, found := strings.Cut(text, "<")
		if !found {
			return text
		}
		inner, after, _ := strings.Cut(rest, ">")
		text = fmt.Sprint(before, expand(r, inner), after)
	}
}

func FuzzNoMaskedLiteralIsKept(f *testing.F) {
	f.Add(uint64(1))
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 0))
		for range 3000 {
			text := expand(r, "script")
			if got := redacted(text); strings.Contains(got, "7319") || got == "?" {
				t.Fatalf("%s\nis kept as\n%s", text, got)
			}
		}
	})
}
