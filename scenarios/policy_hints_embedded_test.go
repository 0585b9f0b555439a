//go:build !real

package scenarios

import (
	"fmt"
	"testing"

	. "loupe/scenarios/harness"
)

func TestPolicyHintsAreForThoseWhoCreateOrRequest(t *testing.T) {
	server, admin := newCluster(t).serve()
	policy := admin.Do(put, policyRoute, `{"config":{"partitions":{"min":2,"max":6},"replication":{"min":1},
		"retention":{"size":{"max":9007199254740993},"time":{"default":1000,"max":-1}}},"naming":{"pattern":"team-.+","description":"a team's"}}`).Expect(200).Body
	holding := func(permission string) *Client {
		return member(t, server, fmt.Sprintf(`{"namespaces":[{"wildcards":["team-*"],"permissions":[%q]}]}`, permission))
	}
	for _, permission := range []string{"CreateTopic", "RequestTopicCreation"} {
		user := holding(permission)
		Equal(t, "the hints for "+permission, user.Get(policyRoute+"/hints").Expect(200).Body, policy)
		user.Get(policyRoute).Refused(403, "ViewKafkaSettings")
	}
	holding("ShowTopic").Get(policyRoute+"/hints").Refused(403, "RequestTopicCreation")
}
