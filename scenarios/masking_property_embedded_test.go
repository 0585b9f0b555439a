//go:build !real

package scenarios

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// twinRecords makes records as they are stored, and as they should be shown.
type twinRecords struct{ *rand.Rand }

func (r twinRecords) oneOf(choices ...string) string { return choices[r.IntN(len(choices))] }

var twinWords = []string{"ab", "abc", "abcd", "zab", "Ann Lee", "a b c d", "xyzzy", "é日本語"}

// twinMasks is what each field's policy should do, written without the product's code.
var twinMasks = map[string]func([]rune) string{
	"card": func(s []rune) string {
		if len(strings.ReplaceAll(string(s[:max(len(s)-2, 0)]), " ", "")) == 0 {
			return "*****"
		}
		return "*****" + string(s[len(s)-2:])
	},
	"pin": func([]rune) string { return "*****" },
}

func (r twinRecords) value(depth int, mask string) (stored, shown string) {
	switch kind := r.IntN(10); {
	case depth == 0 || depth < 3 && kind < 3:
		return r.members(depth, mask, "{", "}")
	case depth < 3 && kind == 3:
		return r.members(depth, mask, "[", "]")
	case kind == 4:
		return "null", "null"
	}
	text := r.oneOf(twinWords...)
	if stored = `"` + text + `"`; r.IntN(4) == 0 {
		text = strconv.Itoa(r.IntN(2000))
		stored = text
	} else if r.IntN(20) == 0 {
		stored = strings.Replace(stored, "a", `\u0061`, 1)
	}
	if mask == "" {
		return stored, stored
	}
	return stored, `"` + twinMasks[mask]([]rune(text)) + `"`
}

func (r twinRecords) members(depth int, mask, opening, closing string) (stored, shown string) {
	var all, masked []string
	for range 4 - depth + r.IntN(2) {
		label, inner := "", mask
		if opening == "{" {
			name := r.oneOf("a", "b", "card", "Card", "pin")
			if label = `"` + name + `":`; len(name) > 1 && mask != "pin" {
				inner = strings.ToLower(name)
			}
		}
		stored, shown := r.value(depth+1, inner)
		all, masked = append(all, label+stored), append(masked, label+shown)
	}
	return opening + strings.Join(all, ",") + closing, opening + strings.Join(masked, ",") + closing
}

func (r twinRecords) query() string {
	field := func() string {
		return r.oneOf("a", "b", "card", "Card", "pin", "a.b", "a.card", "card.a", "b.pin", "a[0]", "b[1].card", "_value")
	}
	condition := func() string {
		text := r.oneOf(append(twinWords, "*****", "*****cd", "**", "b", "12", `":"`, "d")...)
		return field() + r.oneOf(" = '"+text+"'", " LIKE '%"+text+"%'", " LIKE '%"+text+"%'", " > '"+text+"'", " > 900", " IS NOT NULL", " IN ('abc', '"+text+"')")
	}
	where := " WHERE " + condition() + r.oneOf("", "", " OR "+condition(), " AND "+condition())
	return r.oneOf(
		"SELECT * FROM {t}"+where,
		fmt.Sprintf("SELECT %s AS x, LEN(%s) AS y, _meta.__valuesize AS z FROM {t}%s", field(), field(), where),
		fmt.Sprintf("SELECT %s AS x, COUNT(*) AS n FROM {t}%s GROUP BY x", field(), where),
		fmt.Sprintf("SELECT _meta.offset FROM {t}%s ORDER BY %s, _meta.offset LIMIT 5", where, field()),
		fmt.Sprintf("SELECT COUNT(*) AS n FROM {t} l JOIN {t} r ON l.%s = r.%s", field(), field()),
	)
}

func TestQueryOnMaskedTopicEqualsOneOnMaskedRecords(t *testing.T) {
	random, kafka := twinRecords{rand.New(rand.NewPCG(7, 1))}, newCluster(t)
	stored, shown := make([]string, 120), make([]string, 120)
	for i := range stored {
		stored[i], shown[i] = random.value(0, "")
	}
	masked, twin := kafka.topicHolding(stored...), kafka.topicHolding(shown...)
	_, admin := kafka.serve()
	protect(admin, masked, "Last-2", "card")
	protect(admin, masked, "All", "pin")
	const queries = 250
	withRows := 0
	for range queries {
		sql := random.query()
		rows := func(topic string) []string {
			return slices.Sorted(slices.Values(answers(t, admin, "%s", strings.ReplaceAll(sql, "{t}", topic))))
		}
		want := rows(twin)
		if Equal(t, sql, rows(masked), want); len(want) > 0 {
			withRows++
		}
	}
	Equal(t, "that most queries give rows", withRows > queries/2, true)
}
