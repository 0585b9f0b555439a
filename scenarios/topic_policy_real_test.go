//go:build real

package scenarios

import (
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// The embedded cluster goes on listing a broker that is stopped.
func TestStoppingABrokerLocksThePolicyAndStartingItUnlocksIt(t *testing.T) {
	kafka := newClusterToBreak(t)
	_, admin := kafka.serve()
	topic := unique("locked")
	admin.Do(put, policyRoute, policyOfReplication(3)).Expect(200)

	kafka.stopBroker(2)
	Becomes(t, "the brokers that each survivor lists", func() (listed []int) { // Loupe may ask either
		for _, broker := range kafka.client.SeedBrokers() {
			if response, err := kafka.metadata(topic).RequestWith(t.Context(), broker); err == nil {
				listed = append(listed, len(response.Brokers))
			}
		}
		return listed
	}, []int{2, 2})
	Eventually(t, "the lock", func() bool { return strings.Contains(admin.Get(policyRoute).Value("reason").Str, "locked") })
	admin.Do(post, "/api/topics", creation(topic)).Refused(422, "live brokers is 2")

	kafka.startBroker(2)
	shows(t, admin, policyRoute, "isApplicable", "true")
	admin.Do(post, "/api/topics", creation(topic)).Expect(201)
}
