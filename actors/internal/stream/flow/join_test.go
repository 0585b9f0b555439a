package flow

import (
	"fmt"
	"testing"

	"loupe/actors/internal/stream"
	"loupe/journal/event"
)

func TestATableLoadsBeforeItsStreamIsJoined(t *testing.T) {
	for _, c := range []struct {
		name, with, on string
		partitions     int32
		shuffles       int
	}{
		{"co-partitioned", "SELECT TABLE * FROM t", "s._key", 3, 0},
		{"other counts", "SELECT TABLE * FROM t", "s._key", 2, 2},
		{"by a field", "SELECT TABLE * FROM t", "s.id", 3, 2},
		{"grouped in place", "SELECT TABLE MAX(v) AS v FROM t GROUP BY _key", "s._key", 3, 0},
		{"grouped after a shuffle", "SELECT TABLE MAX(v) AS v FROM t GROUP BY id", "s.id", 5, 3},
		{"its own table", "SELECT TABLE w AS v FROM s", "s._key", 3, 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := newDriver(t, fmt.Sprintf("WITH d AS (%s); INSERT INTO out SELECT STREAM d.v FROM s LEFT JOIN d ON %s = d._key", c.with, c.on), partitions("t", c.partitions))
			var want []string
			for i := range 30 {
				d.put("s", fmt.Sprintf(`k%d {"id":"k%[1]d","w":%[1]d}`, i))
				if want = append(want, fmt.Sprintf(`k%d {"v":%[1]d}`, i)); d.topics["t"] != nil {
					d.put("t", fmt.Sprintf(`k%d {"id":"k%[1]d","v":99}`, i), fmt.Sprintf(`k%d {"id":"k%[1]d","v":%[1]d}`, i))
				}
			}
			d.run().wantRecords("out", want...)
			d.wantShuffles(c.shuffles)
		})
	}
}

func TestTwoTopicsThatAreEachOthersTableDoNotWaitForEver(t *testing.T) {
	d := newDriver(t, "INSERT INTO ab SELECT STREAM b.n FROM a JOIN b; INSERT INTO ba SELECT STREAM a.n FROM b JOIN a")
	d.put("a", `k {"n":1}`).put("b", `k {"n":2}`).run().wantRecords("ab", `k {"n":2}`)
	d.wantRecords("ba", `k {"n":1}`)
}

func TestAStreamJoinsATableAsValuesCompare(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT STREAM t.v FROM s JOIN t ON s.id = t._key; INSERT INTO every SELECT STREAM t.v FROM s LEFT JOIN t ON s.id = t._key")
	d.put("t", `1 {"v":"one"}`, `1.0 {"v":"point"}`, `2 {"v":"two"}`, `2 -`)
	d.put("s", `text {"id":"1.0"}`, `number {"id":1}`, `gone {"id":2}`, `none {}`, `tombstone -`).run()
	pairs := []string{`text {"v":"point"}`, `number {"v":"one"}`, `number {"v":"point"}`}
	d.wantRecords("out", pairs...)
	d.wantRecords("every", append(pairs, `gone {"v":null}`, `none {"v":null}`)...)
	d.wantDropped(stream.Tally{Keyless: 1, Tombstones: 2})
	d.put("t", `1 -`).run().put("s", `number {"id":1}`).run().wantRecords("out", `number {"v":"point"}`)
}

func TestTwoTables(t *testing.T) {
	for kind, want := range map[string][]string{
		"INNER": {`k {"l":1,"r":2}`, `k -`, ``},
		"LEFT":  {`k {"l":1,"r":2}`, `k -`, ``},
		"OUTER": {`k {"l":1,"r":2}`, `k {"l":null,"r":2}`, `k -`},
	} {
		for _, count := range []int32{3, 2} {
			d := newDriver(t, "INSERT INTO out SELECT TABLE a.n AS l, b.n AS r FROM a "+kind+" JOIN b", partitions("b", count))
			d.put("a", `k {"n":1}`).put("b", `k {"n":2}`).run().wantTable("out", want[0])
			d.written["out"] = nil
			d.put("a", `k -`).run().wantRecords("out", want[1])
			if d.put("b", `k -`).run(); want[2] != "" {
				d.wantRecords("out", want[2])
			}
			d.wantRecords("out")
			d.put("a", `1 {"n":1}`, `1.0 {"n":2}`).put("b", `1 {"n":3}`, `1.0 {"n":4}`).run().wantTable("out", `1 {"l":1,"r":3}`, `1.0 {"l":2,"r":4}`)
		}
	}
}

func TestGroupsOfJoinedTablesRetract(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT TABLE SUM(a.n) AS s FROM a JOIN b GROUP BY b.c")
	d.put("a", `k {"n":1}`, `l {"n":2}`).put("b", `k {"c":"x"}`, `l {"c":"x"}`).run().wantTable("out", `x {"s":3}`)
	d.put("b", `k {"c":"y"}`).put("a", `l -`).run().wantTable("out", `y {"s":1}`)
}

func TestTwoStreams(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT STREAM a.n AS l, b.n AS r FROM a OUTER JOIN b ON a.id = b.id WITHIN 1s GRACE BY 10s")
	d.put("a", `p@1000 {"id":7,"n":1}`, `q@5000 {"id":7,"n":2}`, `none {"n":0}`).put("b", `r@2000 {"id":"7","n":3}`, `s@8000 {"id":7,"n":4}`).run()
	d.wantRecords("out", `p {"l":1,"r":3}`, `none {"l":0,"r":null}`)
	d.put("a", `t@60000 {"id":7,"n":5}`).run().wantRecords("out", `q {"l":2,"r":null}`, `s {"l":null,"r":4}`)
	d.put("b", `u@1000 {"id":7}`).run().wantDropped(stream.Tally{Late: 1})
}

func TestABadRecordIsNamedAfterAShuffle(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT STREAM t.v FROM s JOIN t ON s.id = t._key EVENTTIME BY s.at", partitions("s", 1))
	d.put("t", `k {"v":1}`).put("s", `a {"id":"k","at":1}`, `b {"id":"k"}`).wantFailure(false, `offset 1 in partition 0 of topic "s"`)
}

func jsonKeys(topic string) func(*event.ProcessorTopic) {
	return on(topic, func(t *event.ProcessorTopic) { t.Key.Type = "JSON" })
}

func TestAStreamJoinsATableByFieldsOfItsKey(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT STREAM t.v FROM s JOIN t ON s.id = t._key.id; "+
		"INSERT INTO exact SELECT STREAM t.v FROM s JOIN t ON s.id = t._key.id AND t._key.shop = s.shop", jsonKeys("t"))
	d.put("t", `{"id":1,"shop":"x"} {"v":"old"}`, `{"id":1,"shop":"x"} {"v":"x"}`, `{"id":1,"shop":"y"} {"v":"y"}`, `{"id":2,"shop":"x"} {"v":"other"}`)
	d.put("s", `k {"id":"1","shop":"y"}`).run().wantRecords("out", `k {"v":"x"}`, `k {"v":"y"}`)
	d.wantRecords("exact", `k {"v":"y"}`)
	d.put("t", `{"id":1,"shop":"y"} -`).run().put("s", `k {"id":1,"shop":"y"}`).run().wantRecords("out", `k {"v":"x"}`)
	d.wantRecords("exact")
}

func TestSeveralEqualitiesCompareAsOneDoes(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT STREAM b.n FROM a JOIN b ON a.id = b.id AND a.c = b.c WITHIN 1h")
	d.put("a", `k {"id":5,"c":"x"}`).put("b", `l {"id":"5","c":"x","n":1}`, `l {"id":5.0,"c":"x","n":2}`, `l {"id":5,"c":"y","n":3}`).run()
	d.wantRecords("out", `k {"n":1}`, `k {"n":2}`)
}

func TestTwoTablesMatchANumberToItsText(t *testing.T) {
	d := newDriver(t, "INSERT INTO out SELECT TABLE b.n FROM a JOIN b", jsonKeys("b"))
	for _, key := range []string{"-0.5", "18446744073709551616"} {
		d.put("a", key+" {}").put("b", key+` {"n":1}`).run().wantRecords("out", key+` {"n":1}`)
	}
}

func TestAWithMayFollowItsInsert(t *testing.T) {
	d := newDriver(t, "INSERT INTO out WITH l AS (SELECT STREAM * FROM s), r AS (SELECT TABLE * FROM t) SELECT STREAM r.v FROM l JOIN r")
	d.put("t", `k {"v":1}`).put("s", `k {}`).run().wantRecords("out", `k {"v":1}`)
}
