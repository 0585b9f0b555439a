//go:build !real

package scenarios

import (
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

func TestBrokersThatLagDoNotSupplyTheStartOfTheNextChange(t *testing.T) {
	acl := aclBody("Topic", "orders", "", "User:ann", "Allow", "Read")
	for kind, c := range map[string]struct {
		read                       kmsg.Key
		path, first, method, again string
		event, field, before       string
	}{
		"quota": {
			kmsg.DescribeClientQuotas, "/api/quotas/users/ann", `{"producer_byte_rate":1}`, put, `{"producer_byte_rate":2}`,
			"quota.updated", "limits", `{"producer_byte_rate":"1"}`,
		},
		"ACL": {kmsg.DescribeACLs, "/api/acl", acl, del, acl, "acl.deleted", "principal", `"User:ann"`},
		"default config": {
			kmsg.DescribeConfigs, "/api/configs/brokers", `{"log.retention.ms":604800001}`, del, `["log.retention.ms"]`,
			"broker.configs_removed", `configs.log\.retention\.ms`, `"604800001"`,
		},
	} {
		t.Run(kind, func(t *testing.T) {
			kafka := newCluster(t)
			admin := Serve(t, "brokers: "+kafka.brokers[0]+"\npollInterval: 1h").Admin()
			Eventually(t, "the baselines", func() bool { return len(admin.Journal("type=cluster.surveyed")) == 3 })
			admin.Do(put, c.path, c.first).Expect(200)

			var stale atomic.Int64
			stale.Store(2 * 3) // answers: two from each broker
			kafka.intercept(c.read, func(request kmsg.Request) kmsg.Response {
				if stale.Add(-1) < 0 {
					return nil
				}
				response := request.ResponseKind()
				if configs, ok := response.(*kmsg.DescribeConfigsResponse); ok {
					configs.Resources = []kmsg.DescribeConfigsResponseResource{{ResourceType: kmsg.ConfigResourceTypeBroker}}
				}
				return response
			})
			admin.Do(c.method, c.path, c.again).Expect(200)
			Equal(t, "what the change started from",
				admin.Get("/api/v1/journal?type="+c.event).Pick("events.#.[user,data.before."+c.field+"]"), `[["admin",`+c.before+`]]`)
		})
	}
}
