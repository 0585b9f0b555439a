//go:build real

package scenarios

import (
	"flag"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

var (
	sqliteSeed    = flag.Uint64("sqlite.seed", 1, "the seed of the records and queries that are checked against SQLite")
	sqliteQueries = flag.Int("sqlite.queries", 300, "how many queries are checked against SQLite")
)

func TestRandomQueriesGiveSQLitesAnswers(t *testing.T) {
	t.Parallel()
	d := newDice(*sqliteSeed, 0)
	left, right := d.records(130, 0, 75, 12), d.records(16, 9)
	queries := make([]randomQuery, 2**sqliteQueries)
	for i := range queries {
		queries[i] = d.query()
	}
	askSQLite(t, left, right, queries)
	// A shortcut goes wrong by losing rows, which a query that has none cannot show.
	queries = slices.DeleteFunc(queries, func(q randomQuery) bool { return len(q.answer) == 0 && !d.oneIn(4) })
	queries = queries[:min(len(queries), *sqliteQueries)]
	requireRows(t, queries)

	for turn, name := range slices.Sorted(maps.Keys(documentFormats)) {
		t.Run(name, func(t *testing.T) {
			kafka, registry, d := newCluster(t), newRegistry(t), newDice(*sqliteSeed, 1)
			load := func(records []randomRecord) string {
				topic := kafka.newTopic(records[len(records)-1].Partition+1, "retention.ms", "-1")
				kafka.produceInBatches(d, topic, records, documentFormats[name](registry, topic+"-value", d))
				return topic
			}
			topics := strings.NewReplacer("{left}", load(left), "{right}", load(right))
			admin := kafka.serveAtRest(registry)
			searchWholeValues(t, admin, topics.Replace("{left}"))
			wrong := 0
			for i, q := range queries {
				settings := []string{""}
				if i%len(documentFormats) == turn { // without shortcuts the formats differ only in decoding, so they take turns
					settings = append(settings, "SET shortcuts=false; ")
				}
				for _, options := range settings {
					sql := options + topics.Replace(forLoupe(q.sql))
					if fault := q.judge(admin.Query(sql)); fault != "" {
						t.Errorf("query %d of -sqlite.seed %d\nLoupe:  %s\nSQLite: %s\n%.1500s", i, *sqliteSeed, sql, forSQLite(q.sql), fault)
						wrong++
					}
				}
				if wrong >= 5 {
					t.Fatal("the other queries were not tried")
				}
			}
		})
	}
}

// searchWholeValues has only the plain path for a judge, since a value's text depends on its format.
func searchWholeValues(t *testing.T, c *Client, topic string) {
	t.Helper()
	found := 0
	for _, text := range slices.Concat(randomWords, randomStatuses, []string{"weight", `"qty":1`, "9007199254740993", "1.25"}) {
		sql := fmt.Sprintf("SELECT _partition, _offset FROM %s WHERE _value LIKE %s ORDER BY 1, 2", topic, sqlLiteral("%"+text+"%"))
		want := c.Query("SET shortcuts=false; " + sql).Values()
		Equal(t, sql, c.Query(sql).Values(), want)
		found += min(len(want), 1)
	}
	if found < len(randomWords)*3/4 {
		t.Errorf("only %d searches of whole values have rows", found)
	}
}

// serveAtRest starts a Loupe that sweeps seldom, which leaves the processor to the queries.
func (c *cluster) serveAtRest(r *registry) *Client {
	return Serve(c.t, "brokers: "+strings.Join(c.brokers, ",")+"\n"+r.config()).Admin()
}

// produceInBatches lets a fetch begin in the middle of a batch, and end at any of several.
func (c *cluster) produceInBatches(d dice, topic string, records []randomRecord, encode func(document) []byte) {
	var batch []*kgo.Record
	for i, r := range records {
		if r.Topic = topic; r.doc != nil {
			r.Value = encode(r.doc)
		}
		if batch = append(batch, &r.Record); d.oneIn(12) || i == len(records)-1 {
			c.produce(batch...)
			batch = nil
		}
	}
}

// askSQLite gives each query its answer.
func askSQLite(t *testing.T, left, right []randomRecord, queries []randomQuery) {
	t.Helper()
	const end = "end of the answer\n"
	tables := strings.NewReplacer("{left}", "l", "{right}", "r")
	script := []string{".mode json", "PRAGMA case_sensitive_like = ON;", sqliteTable("l", left), sqliteTable("r", right)}
	for _, q := range queries {
		script = append(script, tables.Replace(forSQLite(q.sql))+";", ".print "+end)
	}
	output, err := stack.SQLite(t.Context(), strings.Join(script, "\n"))
	Check(t, err)
	answers := strings.Split(strings.TrimSuffix(output, end), end)
	if len(answers) != len(queries) {
		t.Fatalf("SQLite gave %d answers to %d queries", len(answers), len(queries))
	}
	for i, answer := range answers {
		for _, row := range gjson.Parse(answer).Array() {
			queries[i].answer = append(queries[i].answer, plainRow(row))
		}
	}
}

// requireRows guards against queries that agree only because they find nothing.
func requireRows(t *testing.T, queries []randomQuery) {
	t.Helper()
	found, byShape := 0, make(map[string]int)
	for _, q := range queries {
		if len(q.answer) > 0 {
			found++
			byShape[q.shape]++
		}
	}
	t.Logf("%d of %d queries have rows: %v", found, len(queries), byShape)
	if found <= *sqliteQueries*3/4 || *sqliteQueries >= 300 && len(byShape) < queryShapes {
		t.Error("too few queries have rows, or none of some shape")
	}
}

// plainRow spells a row so that equal values look alike. SQLite's booleans are 1 and 0, and its
// quotients are floats. Whole numbers keep every digit.
func plainRow(row gjson.Result) string {
	var cells []string
	for name, cell := range row.ForEach {
		text := map[gjson.Type]string{gjson.Null: "null", gjson.False: "0", gjson.True: "1", gjson.String: strconv.Quote(cell.Str), gjson.JSON: cell.Raw}[cell.Type]
		if exact, ok := new(big.Rat).SetString(cell.Raw); ok && exact.IsInt() {
			text = exact.RatString()
		} else if ok {
			text = fmt.Sprintf("%.14g", cell.Num)
		}
		cells = append(cells, name.Str+"="+text)
	}
	return strings.Join(cells, " ")
}

// judge says what is wrong with Loupe's result, if anything.
func (q randomQuery) judge(result Result) (fault string) {
	if result.Error.Exists() || result.End.Get("skippedRecords").Int() > 0 {
		return "it ended with " + result.Error.Raw + result.End.Raw
	}
	got, want := []string(nil), q.answer
	for _, value := range result.Values() {
		got = append(got, plainRow(gjson.Parse(value)))
	}
	if !q.ordered {
		got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
	}
	if q.anyRows > 0 && len(got) == q.anyRows {
		for _, row := range got {
			i, found := slices.BinarySearch(want, row)
			if !found {
				return "SQLite has no such row, or fewer: " + row
			}
			want = want[i+1:]
		}
		return ""
	} else if q.anyRows > 0 && len(got) > q.anyRows {
		return fmt.Sprintf("it gave %d rows", len(got))
	} else if slices.Equal(got, want) {
		return ""
	}
	return "(-SQLite +Loupe):\n" + cmp.Diff(want, got)
}
