//go:build real

package scenarios

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// The pools are small, so that conditions hold, groups fill and joins match.
var (
	// Some words are also the name of a field, a part of another word, or JSON's own. The only
	// letter that SQLite cannot change the case of is é.
	randomWords = []string{
		"", "a", "Oslo", "oslo", "Oslo East", "name", "city", "PAID", "null", "true", "12", "12.0", "it's", `say "hi"`, `"name":"Oslo"`,
		`back\slash`, `\u0061`, "a/b", "50%", "a_b", "a!b", "two\nlines", "tab\t", " a ", "café", "日本語", "😀 a",
	}
	randomStatuses = []string{"NEW", "PAID", "UNPAID"}
	randomBigs     = []int64{math.MinInt64, math.MinInt64 + 1, -1<<53 - 1, 0, 7, 1 << 53, 1<<53 + 1, 73314510714175488, 73314510714175489, math.MaxInt64 - 1, math.MaxInt64}
	randomEpoch    = time.Date(2025, 1, 31, 9, 30, 0, 0, time.UTC)
)

func (d dice) word() string { return pick(d, randomWords...) }
func (d dice) small() int64 { return d.Int64N(16) - 4 }

// plainWord needs no escape in JSON, where one backslash turns off the search of a record's bytes.
func (d dice) plainWord() string {
	for {
		if word := d.word(); !strings.ContainsAny(word, "\"\\\n\t") {
			return word
		}
	}
}

// quarters gives a decimal that a float holds exactly, as it does their sums and products.
func (d dice) quarters() float64 { return float64(d.IntN(80)-20) / 4 }

type document = map[string]any

// sparse leaves some fields out, and makes some null.
func (d dice) sparse(fields document) document {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if d.oneIn(8) {
			delete(fields, name)
		} else if d.oneIn(10) {
			fields[name] = nil
		}
	}
	return fields
}

func (d dice) document() document {
	word := pick(d, d.word, d.plainWord)
	tags, lines := []any{}, []any{}
	for range d.IntN(4) {
		tags = append(tags, word())
	}
	for range d.IntN(3) {
		lines = append(lines, d.sparse(document{"name": word(), "n": d.small()}))
	}
	doc := d.sparse(document{
		"n": d.small(), "big": pick(d, randomBigs...), "price": d.quarters(), "weight": d.quarters(), "name": word(), "ok": d.oneIn(2),
		"who":   d.sparse(document{"name": word(), "city": word(), "n": d.small()}),
		"attrs": document{pick(d, "city", "city", "Oslo"): word()}, "lines": lines,
	})
	// Protobuf cannot tell these from absent when they are zero or empty, so they are always there.
	doc["qty"], doc["note"], doc["status"], doc["tags"] = d.Int64N(4), word(), pick(d, randomStatuses...), tags
	return doc
}

// randomRecord is a record before it has a topic or a format.
type randomRecord struct {
	kgo.Record
	doc        document // nil for a tombstone
	lastOffset int64
}

// records fills partitions of the given sizes. Time mostly rises, with ties, and with records far out of place.
func (d dice) records(sizes ...int64) (records []randomRecord) {
	for partition, size := range sizes {
		for offset := range size {
			r := randomRecord{Record: kgo.Record{Partition: int32(partition), Offset: offset}, lastOffset: size - 1}
			second := offset*randomSeconds/size + d.Int64N(3)
			if d.oneIn(12) {
				second = d.Int64N(randomSeconds + 5)
			}
			r.Timestamp = randomEpoch.Add(time.Duration(second) * time.Second)
			if !d.oneIn(8) {
				r.Key = []byte(d.word())
			}
			for range d.IntN(3) {
				r.Headers = append(r.Headers, kgo.RecordHeader{Key: "city", Value: []byte(d.word())})
			}
			if d.oneIn(2) {
				r.Headers = append(r.Headers, kgo.RecordHeader{Key: "attempt", Value: fmt.Append(nil, d.small())})
			}
			if !d.oneIn(15) {
				r.doc = d.document()
			}
			records = append(records, r)
		}
	}
	return records
}

// randomSeconds is about how long the records span.
const randomSeconds = 100

// columns gives everything that a query can name, under its path.
func (r randomRecord) columns() document {
	columns := document{"_partition": r.Partition, "_offset": r.Offset, "_ts": r.Timestamp.UnixMilli(), "last_offset": r.lastOffset}
	if r.Key != nil {
		columns["_key"] = string(r.Key)
	}
	for _, header := range r.Headers {
		columns["_headers."+header.Key] = string(header.Value)
	}
	var flatten func(path string, v any)
	flatten = func(path string, v any) {
		switch v := v.(type) {
		case document:
			columns[path] = "an object"
			for name, field := range v {
				flatten(strings.TrimPrefix(path+"."+name, "_value."), field)
			}
		case []any:
			columns[path] = len(v)
			for i, element := range v {
				flatten(fmt.Sprintf("%s[%d]", path, i), element)
			}
		default:
			columns[path] = v
		}
	}
	if r.doc != nil {
		flatten("_value", r.doc)
	}
	return columns
}

// sqliteTable gives the statements that load records, with a column for each path.
func sqliteTable(name string, records []randomRecord) string {
	paths := []string{"_ts", "last_offset", "_headers.attempt", "_value", "who", "tags"}
	for _, kind := range sqlKinds {
		paths = append(paths, fieldsOfKind[kind]...)
	}
	var script strings.Builder
	fmt.Fprintf(&script, "CREATE TABLE %s (\"%s\");\n", name, strings.Join(paths, `", "`))
	for _, record := range records {
		columns, values := record.columns(), []string{}
		for _, path := range paths {
			values = append(values, sqlLiteral(columns[path]))
		}
		fmt.Fprintf(&script, "INSERT INTO %s VALUES (%s);\n", name, strings.Join(values, ", "))
	}
	return script.String()
}

func sqlLiteral(v any) string {
	switch v := v.(type) {
	case nil:
		return "NULL"
	case string:
		return "'" + strings.ReplaceAll(v, "'", "''") + "'"
	case float64:
		return fmt.Sprintf("%.2f", v)
	}
	return fmt.Sprint(v)
}
