package scenarios

import (
	"net/url"
	"testing"

	. "loupe/scenarios/harness"
)

func TestWindowedKeysAreDeclaredWrittenAndQueried(t *testing.T) {
	kafka, registry := newCluster(t), newRegistry(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve(registry.config())
	admin.Do(post, declaring(topic, "LONG", url.QueryEscape("TW[LONG]")), "").Refused(400, "only a key")
	admin.Do(post, declaring(topic, url.QueryEscape("sw[avro]"), "LONG")+"&register=true&keySchema="+url.QueryEscape(visitAvro), "").Expect(200)
	Equal(t, "the formats", admin.Get("/api/topics/"+topic).Pick(bothTypes), `["SW[AVRO]","LONG"]`)

	answers(t, admin, "INSERT INTO `%s` (_key.value.page, _key.window.start, _key.window.`end`, _value) VALUES ('a', 1000, '1970-01-01T00:00:02Z', 7), ('b', 3000, 4000, 8)", topic)
	Equal(t, "the rows", answers(t, admin, "SELECT _key AS k FROM `%s` WHERE _key.value.page = 'a' AND _key.window.end = 2000", topic),
		[]string{`{"k":{"value":{"page":"a"},"window":{"start":1000,"end":2000}}}`})
}
