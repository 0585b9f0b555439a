package scenarios

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

// latestRows gives what compaction would leave of a topic, as "key value", sorted.
func latestRows(c *Client, topic string) []string {
	rows := make(map[string]string)
	for _, record := range c.Query(fmt.Sprintf("SELECT _key AS k, _value AS v FROM `%s`", topic)).Values() {
		key, value := gjson.Get(record, "k").String(), gjson.Get(record, "v")
		if rows[key] = key + " " + value.Raw; value.Type == gjson.Null {
			delete(rows, key)
		}
	}
	return slices.Sorted(maps.Values(rows))
}

func TestProcessorsWriteSchemasDeadLettersAndTables(t *testing.T) {
	kafka, registry := newCluster(t), newRegistry(t)
	orders, customers := kafka.newTopic(1), kafka.newTopic(1)
	sold, tiers, dead := unique("sold"), unique("tiers"), unique("dead")
	kafka.produceLines(customers, 0, `{"id":1}|{"tier":"plus","credit":5}`, `{"id":2}|{"tier":"basic","credit":7}`, `{"id":3}|{"tier":"plus","credit":1}`)
	kafka.produceLines(orders, 0, `a|{"buyer":1,"lines":[{"sku":"mug","n":9007199254740993},{"sku":"jug","n":2}]}`,
		`b|{"buyer":`, `c|{"buyer":2,"lines":[{"sku":"rug","n":3}]}`)
	_, admin := kafka.serve(registry.config())
	declareValue(admin, orders, "JSON", "").Expect(200)
	names := strings.NewReplacer("ORDERS", "`"+orders+"`", "CUSTOMERS", "`"+customers+"`", "SOLD", "`"+sold+"`", "TIERS", "`"+tiers+"`", "DEAD", "'"+dead+"'")
	for name, sql := range map[string]string{
		"sold": `SET error.policy='dlq'; SET dead.letter.queue=DEAD; SET defaults.topic.value.avro.record='Sale';
			INSERT INTO SOLD STORE KEY AS STRING VALUE AS AVRO
			SELECT STREAM line.sku AS _key, CAST(line.n AS LONG) AS n, CAST(c.tier AS STRING) AS tier
			FROM ORDERS o JOIN CUSTOMERS c ON o.buyer = c._key.id LATERAL o.lines AS line`,
		"tiers": `INSERT INTO TIERS STORE VALUE AS PROTOBUF
			SELECT TABLE COUNT(*) AS members, SUM(CAST(credit AS LONG)) AS credit FROM CUSTOMERS GROUP BY tier`,
	} {
		admin.Do(post, streamsPath, processorBody(name, "", "%s", autocreating+names.Replace(sql))).Expect(200)
	}

	shows(t, admin, streamsPath+"/sold", "[counts.read,counts.written,counts.bad,lag]", "[6,3,1,0]")
	Becomes(t, "its counters", func() (got string) {
		all := admin.Metrics()
		for _, name := range []string{"read", "written", "bad"} {
			got += " " + all["loupe_processor_records_"+name+`_total{processor="sold",environment="default"}`]
		}
		return got
	}, " 6 3 1")
	shows(t, admin, streamsPath+"/tiers", "[counts.read,counts.written,lag]", "[3,2,0]")
	Becomes(t, "the sales", func() []string { return latestRows(admin, sold) },
		[]string{`jug {"n":2,"tier":"plus"}`, `mug {"n":9007199254740993,"tier":"plus"}`, `rug {"n":3,"tier":"basic"}`})
	Becomes(t, "the tiers", func() []string { return latestRows(admin, tiers) }, []string{`basic {"members":1,"credit":7}`, `plus {"members":2,"credit":6}`})
	Equal(t, "the dead letter", kafka.committedValues(dead, 1), []string{`{"buyer":`})
	Equal(t, "its origin", answers(t, admin, "SELECT _headers.`loupe.topic` AS t, _headers.`loupe.offset` AS o FROM `%s`", dead), []string{`{"t":"` + orders + `","o":"1"}`})
	for topic, declaration := range map[string]string{sold: `"Sale"`, tiers: "int64 members"} {
		schema, err := registry.client.SchemaByVersion(t.Context(), topic+"-value", -1)
		Check(t, err)
		Equal(t, schema.Schema.Schema+" has "+declaration, strings.Contains(schema.Schema.Schema, declaration), true)
		Equal(t, "the records name it", strings.HasPrefix(kafka.committedValues(topic, 1)[0], string(framed(schema.ID, nil))), true)
	}

	answers(t, admin, "INSERT INTO `%s` (_key, _value) VALUES ('{\"id\":2}', '{\"tier\":\"plus\",\"credit\":10}'), ('{\"id\":3}', NULL)", customers)
	Becomes(t, "the tiers after a move and a deletion", func() []string { return latestRows(admin, tiers) }, []string{`plus {"members":2,"credit":15}`})

	protect(admin, customers, "All", "_key.id", "tier")
	kafka.produceLines(customers, 0, `{"id":4}|{"tier":"plus"}`)
	shows(t, admin, streamsPath+"/tiers", "deploymentState", `"FAILED"`)
	admin.Do(post, streamsPath, processorBody("masked", "", autocreating+"INSERT INTO `%s` SELECT TABLE * FROM `%s`", unique("copy"), customers)).Refused(400, "masks the key")
}
