package scenarios

import (
	"slices"
	"sync"
	"testing"

	. "loupe/scenarios/harness"
)

const topicRequests = "/api/v1/topic-requests"

// requestTopic returns the route of a new request.
func requestTopic(c *Client, body string) string {
	return topicRequests + "/" + c.Do(post, topicRequests, body).Expect(201).Value("id").Str
}

func TestRequestedTopicIsCreatedOnceByAnotherUser(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve(everyRole)
	wanda, rita, nora := server.Login("wanda", Password), server.Login("rita", Password), server.Login("nora", Password)
	topic := unique("requested")
	body := `{"topicName":"` + topic + `","partitions":1,"replication":2,"configs":{"segment.ms":600000},"description":"Clicks"}`
	request := requestTopic(nora, body)
	rita.Do(post, topicRequests, body).Refused(409, "pending request")
	rita.Do(post, request+"/approve", "").Refused(403, "CreateTopic")
	wanda.Do(post, request+"/withdraw", "").Refused(403, "only nora")

	admin.Do(put, policyRoute, policyOfReplication(3)).Expect(200)
	nora.Do(post, topicRequests, `{"topicName":"thin","replication":1}`).Refused(422, "below the minimum")
	wanda.Do(post, request+"/approve", "").Refused(422, "below the minimum")
	admin.Do(put, policyRoute, policyOfReplication(2)).Expect(200)

	statuses := make([]int, 4)
	var approvals sync.WaitGroup
	for i := range statuses {
		approvals.Go(func() {
			answer, _ := wanda.Try(post, request+"/approve", "") // an error leaves no status
			statuses[i] = answer.Status
		})
	}
	approvals.Wait()
	slices.Sort(statuses)
	Equal(t, "approvals at once", statuses, []int{200, 409, 409, 409})
	Equal(t, "the topic", kafka.witnessTopic(topic), &layout{1, 2, map[string]string{"segment.ms": "600000"}})
	Equal(t, "its description", nora.Get("/api/topics/"+topic).Pick("description"), `"Clicks"`)
	tells(t, admin, "topic/"+topic, "topic.change_requested by wanda", "topic.created by wanda")
	tells(t, nora, "proposal/"+nora.Get(request).Value("id").Str, "proposal.submitted by nora", "proposal.approved by wanda")
	nora.Do(post, topicRequests, body).Refused(409, "already exists")

	own := requestTopic(wanda, creation(unique("own")))
	wanda.Do(post, own+"/approve", "").Refused(403, "another user")
	admin.Do(post, own+"/reject", `{"reason":" "}`).Refused(400, "needs a reason")
	admin.Do(post, own+"/reject", `{"reason":"Use clicks"}`).Expect(200)
	admin.Do(post, own+"/approve", "").Refused(409, "rejected by admin")
	rita.Do(post, requestTopic(rita, creation(unique("whim")))+"/withdraw", "").Expect(200)
	rita.Get(topicRequests+"/none").Refused(404, "does not exist")
	rita.Get(topicRequests+"?status=open").Refused(422, "pending")

	server.Kill()
	admin = server.Restart().Admin()
	Equal(t, "the requests", admin.Get(topicRequests).Pick("#.[status,requestedBy,decidedBy,reason]"),
		`[["withdrawn","rita","rita"],["rejected","wanda","admin","Use clicks"],["approved","nora","wanda"]]`)
	Equal(t, "those approved", admin.Get(topicRequests+"?status=Approved").Pick("#.topicName"), `["`+topic+`"]`)
}
