package scenarios

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

func TestRawReadGivesALineForEachMessage(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(2)
	kafka.produceValues(topic, []byte{72, 200, 0}, []byte("a\r\nb\\n"), nil, []byte{}, []byte(`{"a": "\""}`))
	kafka.transaction(topic, "aborted")(kgo.TryAbort)
	kafka.fill(topic, 1, 50)
	server, admin := kafka.serve(everyRole, "limits: {queryRows: 10}")
	rita := server.Anonymous().With("X-CM-Well-Token", server.Login("rita", Password).Token)
	read := func(query string) []string {
		return strings.Split(strings.TrimSuffix(rita.Get("/_kafka/"+topic+query).Expect(200).Body, "\n"), "\n")
	}
	Equal(t, "bytes", read("/0?max-length=4"), []string{"72,200,0", "97,13,10,98,92,110", "null", ""})
	Equal(t, "text", read("/0?format=text"), []string{"H\\xc8\x00", `a\r\nb\\n`, `\N`, "", `{"a": "\""}`})
	Equal(t, "a stretch", read("/1?offset=47&max-length=2&format=TEXT"), []string{`{"n":47}`, `{"n":48}`})
	Equal(t, "more than the row cap", len(read("/1")), 50)
	Equal(t, "from the end", rita.Get("/_kafka/"+topic+"/1?offset=50").Expect(200).Body, "")

	admin.Do(post, "/api/metadata/topics/"+topic+"?keyType=STRING&valueType=JSON", "").Expect(200)
	declared := read("/0")
	Equal(t, "declared JSON", []string{declared[2], declared[4]}, []string{"null", `{"a":"\""}`})
	if !strings.HasPrefix(declared[0], `{"_offset":0,"_error":`) || !strings.HasSuffix(declared[0], `"_bytes":"SMgA"}`) {
		t.Errorf("a record that is not JSON gave %s", declared[0])
	}

	rita.Get("/_kafka/"+topic+"/2").Refused(404, "no partition 2")
	rita.Get("/_kafka/absent/0").Refused(404, "absent")
	for query, cause := range map[string]string{"offset=51": "past the end", "offset=-1": "offset", "max-length=0": "max-length", "format=xml": "format", "maxlength=1": "maxlength"} {
		rita.Get("/_kafka/"+topic+"/1?"+query).Refused(422, cause)
	}
	server.Login("nora", Password).Get("/_kafka/"+topic+"/0").Refused(403, "QueryTopic")
	rita.Get("/_kafka/__consumer_offsets/0").Refused(403, "ManageKafkaSettings")
	admin.AwaitSweeps(1)
	Equal(t, "groups on the topic", admin.Get("/api/consumers/"+topic).Body, "[]")
}

func TestRawReadThatIsCutShortDoesNotLookWhole(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.bulky()
	server, admin := kafka.serve()
	request, err := http.NewRequestWithContext(t.Context(), get, server.URL+"/_kafka/"+topic+"/0", nil)
	Check(t, err)
	request.Header.Set("X-CM-Well-Token", admin.Token)
	response, err := http.DefaultClient.Do(request)
	Check(t, err)
	defer func() { _ = response.Body.Close() }()
	Equal(t, "cancelling it", admin.Do(del, "/api/sql/queries/1", "").Body, "true")
	body, err := io.ReadAll(response.Body)
	if err == nil || !strings.HasSuffix("\n"+string(body), "\n\\error: cancelled\n") {
		t.Errorf("it ended with %q and the error %v", body[max(0, len(body)-40):], err)
	}
}
