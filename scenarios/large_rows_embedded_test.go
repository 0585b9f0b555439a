package scenarios

import (
	"fmt"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// Large rows are sent in pieces, whose edges fall inside characters and escapes.
func TestLargeRowsArriveWhole(t *testing.T) {
	kafka := newCluster(t)
	topic, text := kafka.newTopic(1), strings.Repeat(`é"😀\€<`, 45_000)
	kafka.produceValues(topic, []byte(text))
	_, admin := kafka.serve()
	sql := "SELECT _value AS a, _value AS b FROM " + topic
	want := fmt.Sprintf(`{"a":%q,"b":%[1]q}`, text)

	values := admin.Query(sql).Values()
	Equal(t, "the event stream has the row", len(values) == 1 && values[0] == want, true)

	socket := admin.Dial("/api/ws/v2/sql/execute")
	socket.Send(fmt.Sprintf(`{"token":%q,"sql":%q}`, admin.Token, sql))
	Equal(t, "the first frame", socket.NextNews().Get("type").Str, "METADATA")
	record := socket.NextNews().Get("data")
	Equal(t, "the WebSocket has the row", record.Get("value").Raw == want, true)
	Equal(t, "what follows it", record.Get("[rownum,metadata.offset]").Raw, "[0,0]")
}
