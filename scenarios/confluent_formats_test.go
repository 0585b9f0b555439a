//go:build real

package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

const (
	northKey = `{"region":"north","id":-9223372036854775808}`
	blankKey = `{"region":"","id":9007199254740993}`
	southKey = `{"region":"süd","id":9223372036854775807}`
	peerText = `"é \"日本\" \\ 😀\n"`
)

// peerRecords is how Loupe must show the records of each case in testdata/confluent/peer.py.
var peerRecords = map[string]map[string]string{
	"avro": {
		northKey: `{"id":-9223372036854775808,"note":` + peerText + `,"either":9223372036854775807,` +
			`"total":{"currency":"NOK","amount":-12345678901234567890123456.7891},"rate":-0.01,"placed":"2025-01-31T09:30:00.123Z",` +
			`"seen":"1969-12-31T23:59:59.999999Z","due":"1969-07-20","trace":"123e4567-e89b-12d3-a456-426614174000","blob":"AP/+","status":"PAID",` +
			`"counts":{"a":9007199254740993,"é":-1},"sizes":[-2147483648,2147483647],"ratio":0.1,"gift":true}`,
		blankKey: `{"id":9223372036854775807,"note":null,"either":null,"total":null,"rate":9999.99,"placed":"2025-01-31T09:30:00.123Z",` +
			`"seen":null,"due":"1969-07-20","trace":"123e4567-e89b-12d3-a456-426614174000","blob":"","status":"NEW",` +
			`"counts":{},"sizes":[],"ratio":"-Infinity","gift":false}`,
		southKey: `{"id":0,"note":"","either":"12","total":{"currency":"","amount":1.2800},"rate":9999.99,"placed":"2025-01-31T09:30:00.123Z",` +
			`"seen":null,"due":"1969-07-20","trace":"123e4567-e89b-12d3-a456-426614174000","blob":"","status":"NEW",` +
			`"counts":{},"sizes":[],"ratio":2.5,"gift":false}`,
	},
	"protobuf": {
		northKey: `{"id":-9223372036854775808,"serial":18446744073709551615,"note":` + peerText + `,` +
			`"total":{"currency":"NOK","cents":-9223372036854775808},"placed_at":"2025-01-31T09:30:00.123456789Z","blob":"AP/+","status":"PAID",` +
			`"card":"visa","voucher":null,"sizes":[-2147483648,2147483647],"parcels":[{"label":"a","kg":0.1},{"label":"","kg":0}],` +
			`"counts":{"a":18446744073709551615,"é":0},"ratio":0.1,"gift":true}`,
		blankKey: `{"id":9223372036854775807,"serial":0,"note":"","total":{"currency":"","cents":0},"placed_at":"1969-12-31T23:59:59.999Z",` +
			`"blob":"","status":7,"card":null,"voucher":0,"sizes":[],"parcels":[],"counts":{},"ratio":0,"gift":false}`,
		southKey: `{"id":0,"serial":0,"note":null,"total":null,"placed_at":null,` +
			`"blob":"","status":"NEW","card":null,"voucher":null,"sizes":[],"parcels":[],"counts":{},"ratio":0,"gift":null}`,
	},
	"nested-protobuf": {
		`{"code":4294967295}`: `{"label":` + peerText + `,"kg":1.5}`,
		`{"code":0}`:          `{"label":"","kg":0}`,
	},
	"json-schema": {
		northKey: `{"id":-9223372036854775808,"note":` + peerText + `,"total":{"currency":"NOK","amount":0.1},"sizes":[9007199254740993]}`,
		blankKey: `{"id":9223372036854775807,"note":null,"total":{},"sizes":[]}`,
	},
}

func TestConfluentsRecordsReadBackExactlyAndSoDoOursThere(t *testing.T) {
	t.Parallel()
	for name, want := range peerRecords {
		t.Run(name, func(t *testing.T) {
			peer := newConfluentPeer(t)
			topic := func() string { return peer.newTopic(peerPartitions) }
			prefixed, withHeaders, copied, copiedHeaders, typed, rebuilt := topic(), topic(), topic(), topic(), topic(), topic()
			peer.run("write", name, prefixed, withHeaders, copied, copiedHeaders, typed, rebuilt)
			Equal(t, "the records with a prefix", peer.shown(prefixed), want)
			Equal(t, "the records with ids in headers", peer.shown(withHeaders), want)

			type insert struct{ into, sql, like string }
			inserts := []insert{{copied, "SELECT * FROM " + prefixed, prefixed}, {copiedHeaders, "SELECT * FROM " + withHeaders, withHeaders}}
			if name != "nested-protobuf" { // Loupe encodes only a schema's first message
				var rows, fields []string
				for key, value := range want {
					rows = append(rows, fmt.Sprintf("(%s, %s)", sqlLiteral(key), sqlLiteral(value)))
					fields = append(eachField("_key", key), eachField("_value", value)...)
				}
				inserts = append(inserts,
					insert{typed, "(_key, _value) VALUES " + strings.Join(rows, ", "), prefixed},
					insert{rebuilt, "SELECT " + strings.Join(fields, ", ") + " FROM " + withHeaders, prefixed})
			}
			for _, i := range inserts {
				peer.sql("INSERT INTO " + i.into + " " + i.sql)
			}
			read := peer.read(name, prefixed, withHeaders, copied, copiedHeaders, typed, rebuilt)
			for _, i := range inserts {
				// A key must have the same bytes too, and the partition that librdkafka chose.
				Equal(t, "the records of "+i.sql, read[i.into], read[i.like])
				Equal(t, "their number", len(read[i.into]), len(want))
			}
		})
	}
}

// eachField selects an object's fields one by one, so that it has to be encoded anew.
func eachField(part, object string) (items []string) {
	for name := range gjson.Parse(object).ForEach {
		items = append(items, fmt.Sprintf("%s.`%s` AS %[1]s.`%[2]s`", part, name.Str))
	}
	return items
}

func TestConfluentsDeserialisersReadTheTablesThatLoupeCreates(t *testing.T) {
	t.Parallel()
	for format, c := range map[string]struct {
		reader string
		want   []string
	}{
		"avro": {"avro", []string{
			`{'id': 1}`,
			`{'id': -9223372036854775808, 'n': 2147483647, 'note': "é 'x' 😀", 'price': Decimal('-12345678901234567890.05'), 'ratio': 0.1, 'kg': 1.5, 'gift': True, ` +
				`'blob': b'\x00\xff\xfe', 'placed': datetime.datetime(2025, 1, 31, 9, 30, 0, 123000, tzinfo=datetime.timezone.utc), 'due': datetime.date(1969, 7, 20), ` +
				`'tags': ['a', ''], 'who': {'city': 'Oslo'}}`,
			`{'id': 2}`,
			`{'id': None, 'n': 0, 'note': None, 'price': None, 'ratio': None, 'kg': None, 'gift': None, 'blob': None, 'placed': None, 'due': None, 'tags': None, 'who': None}`,
		}},
		"protobuf": {"unknown-protobuf", []string{
			`id: 1`,
			// The bytes of price are -1234567890123456789005 in two's complement.
			`id: -9223372036854775808 n: 2147483647 note: "é \'x\' 😀" price { value: "\275\022\355\304\364\'\337\305\363" precision: 22 scale: 2 } ratio: 0.1 kg: 1.5 gift: true ` +
				`blob: "\000\377\376" placed { seconds: 1738315800 nanos: 123000000 } due { year: 1969 month: 7 day: 20 } tags: "a" tags: "" who { city: "Oslo" }`,
			`id: 2`,
			`n: 0`,
		}},
	} {
		t.Run(format, func(t *testing.T) {
			peer, table := newConfluentPeer(t), unique("table")
			peer.sql(fmt.Sprintf(`CREATE TABLE %s (_key.id long, id long, n int, note string, price decimal(22,2), ratio double, kg float, gift boolean,
				blob bytes, placed timestamp, due date, tags string[], who.city string) FORMAT(%s, %[2]s) PROPERTIES(partitions=2)`, table, format))
			peer.sql(`INSERT INTO ` + table + ` (_key.id, id, n, note, price, ratio, kg, gift, blob, placed, due, tags, who.city) VALUES
				(1, -9223372036854775808, 2147483647, 'é ''x'' 😀', -12345678901234567890.05, 0.1, 1.5, true, 'AP/+', '2025-01-31T09:30:00.123Z', '1969-07-20', ['a', ''], 'Oslo')`)
			peer.sql(`INSERT INTO ` + table + ` (_key.id, n) VALUES (2, 0)`)
			var got []string
			for _, record := range peer.read(c.reader, table)[table] {
				got = append(got, record.Key, record.Value)
			}
			Equal(t, "the keys and values", got, c.want)
		})
	}
}

func TestInsertPartitionsKeysAsJavaAndLibrdkafkaDo(t *testing.T) {
	c := newCluster(t)
	ours, java, librdkafka := c.newTopic(peerPartitions), c.newTopic(peerPartitions), c.newTopic(peerPartitions)
	var lines, rows []string
	for n := range 60 { // murmur2 treats each length of tail apart, and Java's bytes are signed
		key := fmt.Sprint(n, strings.Repeat("x", n%4), strings.Repeat("é", n%3))
		lines, rows = append(lines, key+"\tv\n"), append(rows, fmt.Sprintf("('%s', 'v')", key))
	}
	producer := kafka.Command(t.Context(), stack.ConsoleProducer, "--topic", java, "--reader-property", "parse.key=true")
	producer.Stdin = strings.NewReader(strings.Join(lines, ""))
	if output, err := producer.CombinedOutput(); err != nil {
		t.Fatalf("the console producer: %v\n%s", err, output)
	}
	c.kcat(strings.Join(lines, ""), "-P", "-t", librdkafka, "-K", "\t", "-X", "partitioner=murmur2")
	_, admin := c.serve()
	Equal(t, "the error", admin.Query("INSERT INTO "+ours+" (_key, _value) VALUES "+strings.Join(rows, ", ")).Error.Raw, "")

	partitions := func(topic string) map[string]string {
		byKey := make(map[string]string)
		for line := range strings.Lines(c.kcat("", "-C", "-e", "-t", topic, "-f", `%k %p\n`)) {
			key, partition, _ := strings.Cut(line, " ")
			byKey[key] = partition
		}
		return byKey
	}
	chosen := partitions(ours)
	Equal(t, "the number of keys", len(chosen), len(rows))
	Equal(t, "beside Java's partitions", chosen, partitions(java))
	Equal(t, "beside librdkafka's partitions", chosen, partitions(librdkafka))
}
