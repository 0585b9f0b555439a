//go:build !real

package scenarios

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

func TestCrashBetweenRequestAndOutcomeIsSettledByLooking(t *testing.T) {
	t.Parallel()
	for name, crash := range map[string]struct {
		meanwhile func(*cluster)
		story     []string
	}{
		"applied":     {func(c *cluster) { Check(c.t, c.fake.CreateTopic("doubtful", 1, nil)) }, []string{"topic.created by admin"}},
		"not applied": {func(*cluster) {}, []string{"topic.change_failed by admin"}},
		"overtaken":   {func(c *cluster) { Check(c.t, c.fake.CreateTopic("doubtful", 7, nil)) }, []string{"topic.change_unknown by admin", "topic.created by external"}},
	} {
		t.Run(name, func(t *testing.T) {
			kafka := newCluster(t)
			server, admin := kafka.serve()
			calls := kafka.swallow(kmsg.CreateTopics)
			go func() { _, _ = admin.Try(post, "/api/topics", creation("doubtful")) }()
			Becomes(t, "the call", calls.Load, 1)
			server.Kill()
			crash.meanwhile(kafka)

			restarted := server.Restart().Admin()
			tells(t, restarted, "topic/doubtful", append([]string{"topic.change_requested by admin"}, crash.story...)...)
			events := restarted.Journal("stream=topic/doubtful")
			Equal(t, "the outcome", events[1].Get("[request,data.inferred]").Raw, "["+events[0].Get("request").Raw+",true]")
			Equal(t, "calls to Kafka", calls.Load(), 1)
		})
	}
}

func TestTimeOutIsSettledByLookingAndNeverRepeated(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	_, admin := kafka.serve("timeout: 2s")

	// The broker does the work and then says that it timed out.
	kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.CreateTopics}, Err: kerr.RequestTimedOut})
	admin.Do(post, "/api/topics", creation("slow")).Expect(201)
	Equal(t, "the outcome", admin.Journal("stream=topic/slow")[1].Get("[type,data.inferred]").Raw, `["topic.created",true]`)

	calls := kafka.swallow(kmsg.DeleteTopics)
	admin.Do(del, "/api/topics/"+topic, "").Refused(504, "may still take effect")
	tells(t, admin, "topic/"+topic, "topic.baselined by loupe", "topic.change_requested by admin", "topic.change_failed by admin")
	Equal(t, "calls to Kafka", calls.Load(), 1)
}

func TestSIGTERMLetsAChangeFinish(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve()
	arrived, proceed := make(chan struct{}), make(chan struct{})
	kafka.fake.ControlKey(kmsg.CreateTopics.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		kafka.fake.DropControl()
		close(arrived)
		kafka.fake.SleepControl(func() { <-proceed })
		return nil, nil, false
	})
	status := make(chan int, 1)
	go func() {
		response, _ := admin.Try(post, "/api/topics", creation("last"))
		status <- response.Status
	}()
	<-arrived
	server.AskToStop()
	server.Printed("shutting down")
	close(proceed)
	Equal(t, "the status and the exit code", []int{<-status, server.ExitCode()}, []int{201, 0})
	Equal(t, "the outcome", server.Restart().Admin().Journal("stream=topic/last")[1].Get("[type,data.inferred]").Raw, `["topic.created"]`)
}

func TestUnsettledTruncationDoesNotBlockItsTopicForGood(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 9)
	_, admin := kafka.serve()
	kafka.intercept(kmsg.DeleteRecords, func(request kmsg.Request) kmsg.Response {
		kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListOffsets}, Err: kerr.NotLeaderForPartition, Count: -1})
		return request.ResponseKind()
	})
	admin.Do(del, "/api/topics/"+topic+"/0/5", "").Refused(504, "may still take effect")
	admin.Do(del, "/api/topics/"+topic, "").Expect(200)
	tells(t, admin, "topic/"+topic,
		"topic.baselined by loupe", "topic.change_requested by admin", "topic.change_unknown by admin", "topic.change_requested by admin", "topic.deleted by admin")
}

func TestSIGTERMAnswersAChangeThatKafkaSitsOn(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve("timeout: 1m")
	calls, answer := kafka.swallow(kmsg.CreateTopics), make(chan Response, 1)
	go func() {
		response, _ := admin.Try(post, "/api/topics", creation("last"))
		answer <- response
	}()
	Becomes(t, "the call", calls.Load, 1)
	server.Terminate()
	if response := <-answer; response.Status != 503 || !strings.Contains(response.Body, "the journal will show") {
		t.Errorf("got %d %s", response.Status, response.Body)
	}
	tells(t, server.Restart().Admin(), "topic/last", "topic.change_requested by admin", "topic.change_failed by admin")
}
