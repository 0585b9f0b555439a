//go:build !real

package scenarios

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

func TestOnlyAMissingAuthorizerGives400OnGet(t *testing.T) {
	t.Parallel()
	for code, want := range map[*kerr.Error]int{kerr.SecurityDisabled: 400, kerr.InvalidRequest: 422} {
		kafka := startCluster(t)
		kafka.intercept(kmsg.DescribeACLs, func(request kmsg.Request) kmsg.Response {
			response := request.ResponseKind().(*kmsg.DescribeACLsResponse)
			response.ErrorCode = code.Code
			return response
		})
		_, admin := kafka.serve()
		admin.Get("/api/acl").Refused(want, map[int]string{400: "no authorizer", 422: "INVALID_REQUEST"}[want])
	}
}

func TestAQuotaInDoubtHoldsNothingUpAndIsSettledByLooking(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve()
	calls := kafka.swallow(kmsg.AlterClientQuotas)
	go func() { _, _ = admin.Try(put, "/api/quotas/users/ann", `{"producer_byte_rate":1}`) }()
	Becomes(t, "the call", calls.Load, 1)
	admin.AwaitSweeps(1)
	admin.Do(put, "/api/acl", aclBody("Topic", "t", "", "User:ann", "Allow", "Read")).Expect(200)
	tells(t, admin, "quota/users/ann", "quota.change_requested by admin")
	server.Kill()

	tells(t, server.Restart().Admin(), "quota/users/ann", "quota.change_requested by admin", "quota.change_failed by admin")
	Equal(t, "calls to Kafka", calls.Load(), 1)
}

func TestADeadBrokerDoesNotHideTheOthersDisks(t *testing.T) {
	kafka := newCluster(t)
	kafka.fill(kafka.newTopic(1), 0, 10)
	_, admin := kafka.serve()
	kafka.stopBroker(1)
	brokers := admin.Get("/api/v1/kafka/brokers").Expect(200)
	Equal(t, "the brokers with records", brokers.Pick("#(usedBytes>100)#.id"), "[0,2]")
	Equal(t, "the dead one", brokers.Pick(`#(problem%"*Kafka at*")#.[id,usedBytes,logDirs]`), "[[1,null,null]]")
}
