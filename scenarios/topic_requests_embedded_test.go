//go:build !real

package scenarios

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

func TestCrashDuringAnApprovalIsSettledWithTheTopic(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve(everyRole)
	nora := server.Login("nora", Password)
	applied, lost := requestTopic(nora, creation("applied")), requestTopic(nora, creation("lost"))
	calls := kafka.swallow(kmsg.CreateTopics)
	for _, request := range []string{applied, lost} {
		go func() { _, _ = admin.Try(post, request+"/approve", "") }()
	}
	Becomes(t, "the calls", calls.Load, 2)
	server.Kill()
	Check(t, kafka.fake.CreateTopic("applied", 1, nil))

	restarted := server.Restart().Admin()
	restarted.Do(post, applied+"/reject", `{"reason":"too late"}`).Refused(409, "approved by admin")
	tells(t, restarted, "topic/lost", "topic.change_requested by admin", "topic.change_failed by admin")
	Equal(t, "the other request", restarted.Get(lost).Pick("status"), `"pending"`)
	Equal(t, "calls to Kafka", calls.Load(), 2)
}
