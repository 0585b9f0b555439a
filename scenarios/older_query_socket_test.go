package scenarios

import (
	"net/url"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

func TestOlderQuerySocketTakesItsTokenOnlyFromItsAddress(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 2)
	server, admin := kafka.serve(everyRole)
	path := "/api/ws/v1/sql/execute?stats=0&sql=" + url.QueryEscape("SELECT * FROM "+topic) + "&token="
	nobody := server.Anonymous()

	Equal(t, "the frames", typesOf(nobody.Dial(path+admin.Token).Drain()), "METADATA RECORD RECORD END")
	fails(t, admin.Dial(path), "ERROR", "no token")
	fails(t, nobody.Dial(path+"wrong"), "ERROR", "token")
	nora := server.Login("nora", Password)
	fails(t, nobody.Dial(path+nora.Token), "ERROR", "QueryTopic")
	kept := server.Output() + admin.Get("/api/v1/journal").Body
	Equal(t, "whether a token was kept", strings.Contains(kept, admin.Token) || strings.Contains(kept, nora.Token), false)
}
