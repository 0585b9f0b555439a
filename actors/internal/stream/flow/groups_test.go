package flow

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"loupe/actors/internal/stream"
	"loupe/journal/event"
)

func TestGroupsOfAStream(t *testing.T) {
	records := []string{`a@1000 {"c":"x","n":1}`, `b@2000 {"c":"x","n":2}`, `a@61000 {"c":"y","n":4}`, `a -`, `- {"n":8}`}
	for _, c := range []struct {
		clauses  string
		shuffles int
		keyless  int64
		want     []string
	}{
		{"GROUP BY c", 1, 1, []string{`x {"s":3}`, `y {"s":4}`}},
		{"GROUP BY _key", 0, 1, []string{`a {"s":5}`, `b {"s":2}`}},
		{"", 1, 0, []string{`- {"s":15}`}},
		{"WHERE n > 1 GROUP BY c, _key", 1, 0, []string{`{"c":"x","_key":"b"} {"s":2}`, `{"c":"y","_key":"a"} {"s":4}`, `{"c":null,"_key":null} {"s":8}`}},
		{"WINDOW BY TUMBLE 1m GROUP BY _key", 0, 1, []string{
			`{"value":"a","window":{"start":0}} {"s":1}`, `{"value":"b","window":{"start":0}} {"s":2}`, `{"value":"a","window":{"start":60000}} {"s":4}`,
		}},
		{"WINDOW BY SESSION 5s GRACE BY 1h GROUP BY c", 1, 1, []string{
			`{"value":"x","window":{"start":1000,"end":2000}} {"s":3}`, `{"value":"y","window":{"start":61000,"end":61000}} {"s":4}`,
		}},
	} {
		t.Run(c.clauses, func(t *testing.T) {
			d := newDriver(t, "INSERT INTO out SELECT STREAM SUM(n) AS s FROM src "+c.clauses).put("src", records...).run()
			d.wantTable("out", c.want...)
			d.wantShuffles(c.shuffles)
			d.wantDropped(stream.Tally{Keyless: c.keyless, Tombstones: 1})
		})
	}
}

func TestLateRecordsAreCounted(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT STREAM COUNT(*) AS n FROM src EVENTTIME BY at WINDOW BY TUMBLE 1s GRACE BY 1s GROUP BY c")
	d.put("src", `a {"c":"x","at":500}`, `a {"c":"x","at":1900}`, `a {"c":"x","at":600}`, `a {"c":"x","at":2000}`, `a {"c":"x","at":700}`).run()
	d.wantTable("out", `{"value":"x","window":{"start":0}} {"n":2}`, `{"value":"x","window":{"start":1000}} {"n":1}`, `{"value":"x","window":{"start":2000}} {"n":1}`)
	d.wantDropped(stream.Tally{Late: 1})
}

func TestHavingDeletesOnlyWhatItHasShown(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT STREAM SUM(n) AS s FROM src GROUP BY c HAVING SUM(n) > 5")
	for _, step := range [][]string{{"1"}, {"1"}, {"9", `x {"s":11}`}, {"-9", "x -"}, {"1"}} {
		d.put("src", `a {"c":"x","n":`+step[0]+`}`).run().wantRecords("out", step[1:]...)
	}
}

func TestAResultThatCannotBeWrittenNamesItsTargetAndWindow(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT STREAM MAX(c) AS _value FROM src WINDOW BY TUMBLE 1m GROUP BY _key",
		on("out", func(t *event.ProcessorTopic) { t.Value.Type = "LONG" }))
	d.put("src", `a {"c":"secret"}`).wantFailure(false, `topic "out"`, "1970-01-01T00:01:00.000Z")
}

func TestATableWithNewKeysIsBroughtTogether(t *testing.T) {
	d := newDriver(t, "WITH w AS (SELECT STREAM id AS _key, c FROM src); INSERT INTO out SELECT TABLE COUNT(*) AS n FROM w GROUP BY c")
	for _, key := range []string{"a", "b", "c", "d", "e"} {
		d.put("src", key+` {"id":"one","c":"`+key+`"}`).run().wantTable("out", key+` {"n":1}`)
	}
}

// Rows move between groups, leave by WHERE and are deleted, and a second GROUP BY reads the first.
func TestGroupsOfATableEqualAFreshCount(t *testing.T) {
	d := newDriver(t, `WITH sums AS (SELECT TABLE SUM(n) AS s FROM src WHERE n > 0 GROUP BY c);
		INSERT INTO out SELECT TABLE * FROM sums; INSERT INTO spread SELECT TABLE COUNT(*) AS n FROM sums GROUP BY s`)
	random, rows := rand.New(rand.NewPCG(3, 4)), map[int][2]int{}
	for range 20 {
		for range 15 {
			key, row := random.IntN(12), [2]int{random.IntN(5), random.IntN(4)}
			if rows[key] = row; random.IntN(5) == 0 {
				delete(rows, key)
				d.put("src", fmt.Sprintf("k%d -", key))
			} else {
				d.put("src", fmt.Sprintf(`k%d {"c":%d,"n":%d}`, key, row[0], row[1]))
			}
		}
		sums, counts := map[int]int{}, map[int]int{}
		for _, row := range rows {
			sums[row[0]] += row[1]
		}
		var want, spread []string
		for c, sum := range sums {
			if sum > 0 {
				want = append(want, fmt.Sprintf(`%d {"s":%d}`, c, sum))
				counts[sum]++
			}
		}
		for sum, n := range counts {
			spread = append(spread, fmt.Sprintf(`%d {"n":%d}`, sum, n))
		}
		d.run().wantTable("out", want...)
		d.wantTable("spread", spread...)
	}
}

func TestAMergedSessionOutlivesTheDeletionOfItsParts(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT STREAM c AS _key, COUNT(*) AS n FROM src WINDOW BY SESSION 5s GROUP BY c",
		on("out", func(t *event.ProcessorTopic) { t.Key.Type = "STRING" }))
	d.put("src", `a@1000 {"c":"x"}`, `a@9000 {"c":"x"}`).run().put("src", `a@5000 {"c":"x"}`).run().wantTable("out", `x {"n":3}`)
}
