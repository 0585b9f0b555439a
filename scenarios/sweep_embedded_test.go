//go:build !real

package scenarios

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	. "loupe/scenarios/harness"
)

func TestIdleClusterWritesNothing(t *testing.T) {
	kafka := newCluster(t)
	topic := kafka.newTopic(2)
	kafka.fill(topic, 0, 5)
	kafka.commit("resting", topic, 2)
	_, admin := kafka.serve()
	tells(t, admin, "group/resting", "group.discovered by loupe")
	head := admin.Metrics()["loupe_journal_seq"]
	admin.Get("/api/topics").Expect(200)
	admin.AwaitSweeps(20) // longer than the status window
	Equal(t, "the journal's head", admin.Metrics()["loupe_journal_seq"], head)
}

func TestGroupOfAnUnknownTypeIsListed(t *testing.T) {
	kafka := newCluster(t)
	coordinator := kafka.fake.CoordinatorFor("novel")
	kafka.intercept(kmsg.ListGroups, func(request kmsg.Request) kmsg.Response {
		response := request.ResponseKind().(*kmsg.ListGroupsResponse)
		if kafka.fake.CurrentNode() == coordinator {
			response.Groups = []kmsg.ListGroupsResponseGroup{{Group: "novel", GroupType: "Telepathy", ProtocolType: "telepathy", GroupState: "Stable"}}
		}
		return response
	})
	_, admin := kafka.serve()
	Equal(t, "the group", admin.Get("/api/consumers").Pick("#.[id,type,state,active,consumersCount,maxLag,stale]"), `[["novel","telepathy","Stable",true,null,null,false]]`)
}

func TestBrokersFromBeforeBatchedGroupCallsWork(t *testing.T) {
	t.Parallel()
	kafka := startCluster(t, kfake.MaxVersions(kversion.V2_7_0()))
	topic := kafka.newTopic(1)
	kafka.fill(topic, 0, 10)
	for i := range 5 {
		kafka.commit(fmt.Sprint("old-", i), topic, int64(i))
	}
	_, admin := kafka.serve()
	Equal(t, "the lags", admin.Get("/api/consumers").Pick("#.totalLag"), "[10,9,8,7,6]")
	Equal(t, "the rows", len(admin.Query("SELECT * FROM "+topic).Records), 10)
	_, err := kafka.admin.DeleteGroups(t.Context(), "old-0", "old-1")
	Check(t, err)
	shows(t, admin, "/api/consumers", "#.totalLag", "[8,7,6]")
	admin.Do(del, "/api/topics/"+topic, "").Expect(200)
}

func TestSweepsRequestsFollowBrokersOnly(t *testing.T) {
	kafka := newCluster(t)
	grow := func(partitions int32, groups int) {
		topic := kafka.newTopic(partitions)
		kafka.spread(topic)
		for range groups {
			kafka.commit(unique("group"), topic, 0)
		}
	}
	grow(30, 30)
	_, admin := kafka.serve()
	requests := func() string {
		admin.AwaitSweeps(1)
		return admin.Metrics()[`loupe_sweep_requests{environment="default"}`]
	}
	few := requests()
	grow(300, 60)
	Equal(t, "the requests of a bigger sweep", requests(), few)
}
